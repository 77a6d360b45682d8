package io.jshmem.control.swap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.ShmemException;
import io.jshmem.control.Cause;
import io.jshmem.control.Fakes;
import io.jshmem.internal.Host;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.config.Settings;
import io.jshmem.runtime.config.Sources;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.select.Framework;
import io.jshmem.spi.Component;
import io.jshmem.spi.Parameter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class LiveSettingsTest {
  private static final Parameter<String> SPML = Parameter.text("spml", "", "");

  private final Map<String, String> configuration = new HashMap<>(Map.of("spml", "first"));
  private final List<Object> logged = new ArrayList<>();
  private final Host host = Fakes.stub(Host.class, Map.of("log", Fakes.recordInto(logged, 1)));

  /** Each framework has the components "first" and "second", in that order of priority. */
  private final Catalog catalog =
      new Catalog(
          Framework.ALL.stream()
              .<Component>flatMap(
                  framework ->
                      Stream.of(
                          Fakes.stub(framework.type(), Map.of("name", "first", "priority", 2)),
                          Fakes.stub(framework.type(), Map.of("name", "second", "priority", 1))))
              .toList());

  private final LiveSettings live =
      new LiveSettings(
          new ConfiguredJob(new Settings(Sources.gather(host, configuration)), host),
          Framework.ALL.stream().collect(Collectors.toMap(Framework::name, _ -> "first")),
          Fakes.stub(
              ComponentContainer.class,
              Map.of("configuration", (Function<Object[], ?>) _ -> Map.copyOf(configuration))));

  @Test
  void aChangeHoldsOnlyOnceItIsAdopted() {
    LiveSettings.Proposal proposal =
        live.propose(Cause.SET, Map.of("spml", "second"), _ -> catalog);
    assertThat(live.job().get(SPML)).isEqualTo("first");
    live.adopt(proposal);
    assertThat(live.job().get(SPML)).isEqualTo("second");
  }

  @Test
  void anEmptyValueUndoesOnlyThatSetting() {
    set("spml", "second");
    set("monitor.count-mapped", "true");
    set("spml", "");
    assertThat(live.job().get(SPML)).isEqualTo("first");
    assertThat(live.job().get(Parameters.COUNT_MAPPED)).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
        spml                 | secnod | unknown component 'secnod'
        smpl                 | ``     | unknown parameter 'smpl'
        memheap.size         | 1g     | memheap.size (a set on the running job) is read when the job starts
        lock.second.priority | 99     | lock cannot change from first to second while the job runs
        scoll                | second | scoll cannot change from first to second while the job runs
        """)
  void aChangeThatCannotHoldIsRefusedWithTheReason(String name, String value, String reason) {
    assertThatThrownBy(() -> set(name, value)).hasMessageContaining(reason);
  }

  @Test
  void aFixedSettingMayBeSetToWhatComesToTheSame() {
    set("memheap.size", "262144k");
    set("lock.second.priority", "0");
    assertThat(live.job().settings().set())
        .containsOnlyKeys("memheap.size", "lock.second.priority");
  }

  @Test
  void aRoundThatCannotBeRefusedChecksNothing() {
    Catalog empty = new Catalog(List.of());
    assertThat(live.propose(Cause.BUNDLES, Map.of(), _ -> empty).job().get(SPML))
        .isEqualTo("first");
    assertThatThrownBy(() -> live.propose(Cause.SET, Map.of(), _ -> empty))
        .isInstanceOf(ShmemException.class);
  }

  @Test
  void onlyARoundForTheSourcesReadsAnEdit() {
    configuration.put("spml", "second");
    set("monitor.count-mapped", "true");
    assertThat(live.job().get(SPML)).isEqualTo("first");
    assertThat(live.hasEditedSources()).isTrue();
    assertThat(live.propose(Cause.SOURCES, Map.of(), _ -> catalog).job().get(SPML))
        .isEqualTo("second");
  }

  @Test
  void anEditThatASetOverridesIsLoggedOnce() {
    set("spml", "first");
    configuration.put("spml", "second");
    live.adopt(live.propose(Cause.SOURCES, Map.of(), _ -> catalog));
    live.adopt(live.propose(Cause.SOURCES, Map.of(), _ -> catalog));
    assertThat(live.job().get(SPML)).isEqualTo("first");
    assertThat(logged)
        .singleElement()
        .asString()
        .contains(
            "the edit of spml", "has no effect, because a set on the running job overrides it");
  }

  private void set(String name, String value) {
    live.adopt(live.propose(Cause.SET, Map.of(name, value), _ -> catalog));
  }
}
