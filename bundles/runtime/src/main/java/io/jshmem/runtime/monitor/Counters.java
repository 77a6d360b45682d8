package io.jshmem.runtime.monitor;

import io.jshmem.internal.AdminMailbox;
import io.jshmem.runtime.control.Reconfigurations;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.route.Traffic;
import io.jshmem.runtime.transport.Transports;
import java.lang.management.ManagementFactory;
import java.util.function.ToLongFunction;
import javax.management.JMException;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * Offers a PE's counters once something in the JVM has started JMX, as a console does when it
 * attaches. Starting it here would cost every job a tenth of a second.
 */
public final class Counters implements CountersMXBean, AutoCloseable {
  private final LocalPe pe;
  private final Transports transports;
  private final Reconfigurations control;
  private final AdminMailbox.JobIdentity identity;
  private @Nullable ObjectName registered;
  private boolean settled;

  public Counters(
      LocalPe pe,
      Transports transports,
      Reconfigurations control,
      AdminMailbox.JobIdentity identity) {
    this.pe = pe;
    this.transports = transports;
    this.control = control;
    this.identity = identity;
  }

  public synchronized void look() {
    if (!settled && !MBeanServerFactory.findMBeanServer(null).isEmpty()) {
      settled = true;
      try {
        ObjectName name =
            new ObjectName(
                "io.jshmem:type=Pe,job="
                    + ObjectName.quote(identity.name())
                    + ",id="
                    + identity.id()
                    + ",pe="
                    + identity.pe());
        registered =
            ManagementFactory.getPlatformMBeanServer().registerMBean(this, name).getObjectName();
      } catch (JMException e) {
        pe.job().log(System.Logger.Level.WARNING, "cannot offer the counters in JMX: " + e);
      }
    }
  }

  @Override
  public synchronized void close() throws JMException {
    settled = true;
    if (registered != null) {
      ManagementFactory.getPlatformMBeanServer().unregisterMBean(registered);
    }
  }

  @Override
  public String getTransport() {
    return transports.bestInUse();
  }

  @Override
  public long getSwaps() {
    return control.swaps();
  }

  @Override
  public long getFailovers() {
    return transports.failovers();
  }

  @Override
  public long getPuts() {
    return total(Traffic.Counts::puts);
  }

  @Override
  public long getBytesPut() {
    return total(Traffic.Counts::bytesPut);
  }

  @Override
  public long getGets() {
    return total(Traffic.Counts::gets);
  }

  @Override
  public long getBytesGot() {
    return total(Traffic.Counts::bytesGot);
  }

  @Override
  public long getAtomics() {
    return total(Traffic.Counts::atomics);
  }

  @Override
  public int getWaitingThreads() {
    return pe.waits().waiterCount();
  }

  private long total(ToLongFunction<Traffic.Counts> count) {
    return pe.routes().all().map(peer -> peer.junction().traffic()).mapToLong(count).sum();
  }
}
