package io.jshmem.management;

import io.jshmem.internal.AdminMailbox;
import io.jshmem.runtime.wait.WaitEngine;
import io.jshmem.spi.Job;
import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * Offers a PE's counters once something in the JVM has started JMX, as a console does when it
 * attaches. Starting it here would cost every job a tenth of a second.
 */
public final class Counters implements CountersMXBean, AutoCloseable {
  private final Job job;
  private final WaitEngine waits;
  private final StatusSource source;
  private final AdminMailbox.JobIdentity identity;
  private @Nullable ObjectName registered;
  private boolean isTriedOrClosed;

  Counters(Job job, WaitEngine waits, StatusSource source, AdminMailbox.JobIdentity identity) {
    this.job = job;
    this.waits = waits;
    this.source = source;
    this.identity = identity;
  }

  synchronized void registerIfJmxRuns() {
    if (!isTriedOrClosed && !MBeanServerFactory.findMBeanServer(null).isEmpty()) {
      isTriedOrClosed = true;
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
        job.log(System.Logger.Level.WARNING, "cannot offer the counters in JMX: " + e);
      }
    }
  }

  @Override
  public synchronized void close() throws JMException {
    isTriedOrClosed = true;
    if (registered != null) {
      ManagementFactory.getPlatformMBeanServer().unregisterMBean(registered);
    }
  }

  @Override
  public String getTransport() {
    return source.transports().bestInUse();
  }

  @Override
  public long getSwaps() {
    return source.reconfigurations().swaps();
  }

  @Override
  public long getFailovers() {
    return source.transports().failovers();
  }

  @Override
  public long getPuts() {
    return source.traffic().puts();
  }

  @Override
  public long getBytesPut() {
    return source.traffic().bytesPut();
  }

  @Override
  public long getGets() {
    return source.traffic().gets();
  }

  @Override
  public long getBytesGot() {
    return source.traffic().bytesGot();
  }

  @Override
  public long getAtomics() {
    return source.traffic().atomics();
  }

  @Override
  public int getWaitingThreads() {
    return waits.waiterCount();
  }
}
