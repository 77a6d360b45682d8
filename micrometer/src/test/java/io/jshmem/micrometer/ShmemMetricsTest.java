package io.jshmem.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Shmem;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

final class ShmemMetricsTest {
  private final SortedMap<String, Long> metrics =
      new TreeMap<>(Map.of("heap-used", 64L, "lock-waits", 2L, "log-lag", 0L));
  private final Shmem shmem =
      (Shmem)
          Proxy.newProxyInstance(
              Shmem.class.getClassLoader(), new Class<?>[] {Shmem.class}, (_, _, _) -> metrics);
  private final MeterRegistry registry = new SimpleMeterRegistry();

  @Test
  void metersFollowTheMetrics() {
    new ShmemMetrics(shmem).bindTo(registry);
    metrics.putAll(Map.of("heap-used", 32L, "lock-waits", 5L));
    assertThat(registry.get("jshmem.heap.used").gauge().value()).isEqualTo(32);
    assertThat(registry.get("jshmem.lock.waits").functionCounter().count()).isEqualTo(5);
  }

  @Test
  void whatIsNotCountedNeverReadsAsZero() {
    new ShmemMetrics(shmem).bindTo(registry);
    metrics.remove("log-lag");
    assertThat(registry.find("jshmem.puts").meter()).isNull();
    assertThat(registry.get("jshmem.log.lag").gauge().value()).isNaN();
  }
}
