package io.jshmem.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.StartupException;
import io.jshmem.internal.Host;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Settings;
import io.jshmem.runtime.config.Sources;
import io.jshmem.runtime.select.SelectedComponents;
import io.jshmem.spi.AtomicComponent;
import io.jshmem.spi.BootstrapComponent;
import io.jshmem.spi.ConsensusComponent;
import io.jshmem.spi.LockComponent;
import io.jshmem.spi.MemheapComponent;
import io.jshmem.spi.P2pComponent;
import io.jshmem.spi.ScollComponent;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class SharedSettingsTest {
  @Test
  void pesMayDifferInTheirOwnSettingsAndInHowTheyWriteAValue() {
    assertThatNoException()
        .isThrownBy(
            () ->
                SharedSettings.require(
                    List.of(
                        info("queue", Map.of("memheap.path", "/one")),
                        info(
                            "queue",
                            Map.of(
                                "memheap.path",
                                "/other",
                                "memheap.size",
                                "262144k",
                                "job.pe",
                                "1",
                                "spml",
                                "tcp")))));
  }

  @Test
  void aDifferenceIsNamedWithBothValuesAndTheirOrigins() {
    Map<String, String> usual = info("queue", Map.of());
    assertThatThrownBy(
            () ->
                SharedSettings.require(
                    List.of(usual, usual, info("queue", Map.of("memheap.size", "1k")))))
        .isInstanceOf(StartupException.class)
        .hasMessage(
            "PE 2 has memheap.size=1024 (Configuration Admin (io.jshmem)) but PE 0 has memheap.size=268435456 (default); every PE must have the same");
  }

  @ParameterizedTest
  @CsvSource({
    "memheap.private-size, 2m",
    "memheap.named-size, 1m",
    "job.on-failure, continue",
    "job.network, trusted",
    "atomic.swappable, true",
    "memheap.path, /store"
  })
  void whatShapesTheRegionsOrTheProtocolsMustBeTheSame(String name, String value) {
    assertThatThrownBy(
            () ->
                SharedSettings.require(
                    List.of(info("queue", Map.of()), info("queue", Map.of(name, value)))))
        .hasMessageStartingWith("PE 1 has " + name + "=");
  }

  @Test
  void theComponentsMustBeTheSame() {
    assertThatThrownBy(
            () ->
                SharedSettings.require(List.of(info("queue", Map.of()), info("ticket", Map.of()))))
        .hasMessageContaining("PE 1 has lock=ticket (by priority) but PE 0 has lock=queue");
  }

  @Test
  void theSecretIsComparedButNeitherSentNorShown() {
    Map<String, String> own = info("queue", Map.of("job.secret", "hunter2"));
    assertThat(own.toString()).doesNotContain("hunter2");
    assertThatThrownBy(
            () ->
                SharedSettings.requireSame(
                    3, own, 1, info("queue", Map.of("job.secret", "hunter3"))))
        .hasMessage("PE 1 has another job.secret than PE 3");
  }

  @Test
  void aPeThatRejoinsMustHaveTheAtomicComponentThatTheJobHasSwappedTo() {
    Map<String, String> atStart = info("queue", Map.of());
    assertThatThrownBy(
            () ->
                SharedSettings.requireSame(
                    0, SharedSettings.withAtomic(atStart, "basic"), 1, atStart))
        .hasMessageContaining("but PE 0 has atomic=basic");
  }

  private static Map<String, String> info(String lock, Map<String, String> settings) {
    AtomicComponent atomic = named(AtomicComponent.class, "any");
    return SharedSettings.info(
        new ConfiguredJob(new Settings(Sources.ofConfiguration(settings)), new Host() {}),
        new SelectedComponents(
            named(BootstrapComponent.class, "any"),
            named(ConsensusComponent.class, "any"),
            named(MemheapComponent.class, "any"),
            List.of(),
            atomic,
            List.of(atomic),
            named(LockComponent.class, lock),
            named(ScollComponent.class, "any"),
            named(P2pComponent.class, "any")));
  }

  private static <C> C named(Class<C> type, String name) {
    return type.cast(
        Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (_, _, _) -> name));
  }
}
