package io.jshmem.micrometer;

import io.jshmem.Shmem;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/**
 * Registers each of {@link Shmem#metrics} as a meter: {@code heap-used} becomes {@code
 * jshmem.heap.used}. A metric that is not being counted at that moment gets no meter, and one that
 * is no longer counted reads as NaN.
 */
public final class ShmemMetrics implements MeterBinder {
  /** These only grow, so a monitoring system may show their rate. */
  private static final Set<String> TOTALS =
      Set.of(
          "puts",
          "bytes-put",
          "gets",
          "bytes-got",
          "atomics",
          "swaps",
          "failovers",
          "lock-waits",
          "lock-wait-nanos",
          "log-entries");

  private final Shmem shmem;

  /** Creates the binder. Meters hold the {@code Shmem} weakly, so it must be kept elsewhere. */
  public ShmemMetrics(Shmem shmem) {
    this.shmem = shmem;
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    for (String metric : shmem.metrics().keySet()) {
      String name = "jshmem." + metric.replace('-', '.');
      ToDoubleFunction<Shmem> value = pe -> read(pe, metric);
      if (TOTALS.contains(metric)) {
        FunctionCounter.builder(name, shmem, value).register(registry);
      } else {
        Gauge.builder(name, shmem, value).register(registry);
      }
    }
  }

  private static double read(Shmem shmem, String metric) {
    Long value = shmem.metrics().get(metric);
    return value == null ? Double.NaN : value.doubleValue();
  }
}
