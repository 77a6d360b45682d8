package io.jshmem.management;

import io.jshmem.internal.AdminMailbox;
import io.jshmem.spi.Job;
import java.lang.management.ManagementFactory;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import org.jspecify.annotations.Nullable;

/**
 * Offers a PE's counters once something in the JVM has started JMX, as a console does when it
 * attaches. Starting it here would cost every job a tenth of a second.
 */
public final class Counters implements DynamicMBean, AutoCloseable {
  private static final Pattern WORD = Pattern.compile("(?:^|-)(.)");

  private final Job job;
  private final Supplier<String> transport;
  private final Supplier<? extends Map<String, Long>> metrics;
  private final AdminMailbox.JobIdentity identity;
  private @Nullable ObjectName registered;
  private boolean isTriedOrClosed;

  Counters(
      Job job,
      Supplier<String> transport,
      Supplier<? extends Map<String, Long>> metrics,
      AdminMailbox.JobIdentity identity) {
    this.job = job;
    this.transport = transport;
    this.metrics = metrics;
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
        // A PE that has just closed has no metrics, and needs none.
        if (!(e.getCause() instanceof IllegalStateException)) {
          job.log(System.Logger.Level.WARNING, "cannot offer the counters in JMX: " + e);
        }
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
  public Object getAttribute(String name) throws AttributeNotFoundException {
    Object value = attributes().get(name);
    if (value == null) {
      throw new AttributeNotFoundException(name + " is not being counted");
    }
    return value;
  }

  @Override
  public AttributeList getAttributes(String[] names) {
    Map<String, Object> all = attributes();
    return new AttributeList(
        Stream.of(names)
            .filter(all::containsKey)
            .map(name -> new Attribute(name, all.get(name)))
            .toList());
  }

  @Override
  public MBeanInfo getMBeanInfo() {
    MBeanAttributeInfo[] infos =
        attributes().entrySet().stream()
            .map(
                each ->
                    new MBeanAttributeInfo(
                        each.getKey(),
                        each.getValue().getClass().getName(),
                        each.getKey(),
                        true,
                        false,
                        false))
            .toArray(MBeanAttributeInfo[]::new);
    return new MBeanInfo(Counters.class.getName(), "A PE's metrics", infos, null, null, null);
  }

  @Override
  public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
    throw new AttributeNotFoundException(attribute.getName() + " cannot be set");
  }

  @Override
  public AttributeList setAttributes(AttributeList attributes) {
    return new AttributeList();
  }

  @Override
  public Object invoke(String action, Object[] arguments, String[] signature)
      throws ReflectionException {
    throw new ReflectionException(new NoSuchMethodException(action));
  }

  /** The metric bytes-put is the attribute BytesPut. */
  private Map<String, Object> attributes() {
    Map<String, Object> attributes = new TreeMap<>(Map.of("Transport", transport.get()));
    metrics
        .get()
        .forEach(
            (name, value) ->
                attributes.put(
                    WORD.matcher(name).replaceAll(word -> word.group(1).toUpperCase(Locale.ROOT)),
                    value));
    return attributes;
  }
}
