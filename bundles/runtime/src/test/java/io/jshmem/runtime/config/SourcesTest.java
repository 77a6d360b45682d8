package io.jshmem.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.internal.Host;
import io.jshmem.runtime.TestJobs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which source wins, and what a job's settings must say. */
final class SourcesTest {
  @Test
  void eachSourceOverridesThoseBelowIt(@TempDir Path folder) throws IOException {
    Path first = Files.writeString(folder.resolve("first.cfg"), "job.name=first");
    Path second = Files.writeString(folder.resolve("second.cfg"), "job.name=second");
    Host host =
        new Host() {
          @Override
          public Map<String, String> identity() {
            return Map.of("job.name", "launcher");
          }

          @Override
          public List<Path> configFiles() {
            return List.of(first, second);
          }

          @Override
          public Map<String, String> defaults() {
            return Map.of("job.name", "default");
          }
        };
    System.setProperty("jshmem.Job.Name", "property");
    try {
      Settings settings = new Settings(Sources.gather(host, Map.of("job.name", "admin")));
      assertThat(settings.get(Parameters.JOB_NAME)).isEqualTo("launcher");
      assertThat(settings.overridden(Parameters.JOB_NAME))
          .extracting(Setting::text)
          .containsExactly("property", "first", "second", "admin", "default");
    } finally {
      System.clearProperty("jshmem.Job.Name");
    }
  }

  @Test
  void aLaterSetOnTheRunningJobReplacesTheEarlierOne() {
    Settings start = new Settings(List.of(Setting.of("job.size", "2", "a file")));
    Settings changed = start.overriddenBy(Map.of("job.size", "3"));
    assertThat(changed.get(Parameters.JOB_SIZE)).isEqualTo(3);
    assertThat(changed.overriddenBy(Map.of()).get(Parameters.JOB_SIZE)).isEqualTo(2);
  }

  @Test
  void theContainersOwnPropertiesAreNoSettings() {
    assertThat(
            Sources.ofConfiguration(
                Map.of(
                    "service.pid", "x", "component.id", 7, "a.target", "", "component.path", "/c")))
        .extracting(Setting::name)
        .containsExactly("component.path");
  }

  @Test
  void theSpecificationsVariablesSetTheHeapAndTheLog() {
    Settings settings =
        environment(
            Map.of("SHMEM_SYMMETRIC_SIZE", "20kk", "SHMEM_DEBUG", "0", "JSHMEM_HOME", "/x"));
    assertThat(settings.get(Parameters.HEAP_SIZE)).isEqualTo(20 << 10);
    assertThat(settings.get(Parameters.DEBUG)).isTrue();
  }

  @Test
  void jshmemsOwnVariableOverridesTheSpecifications() {
    assertThat(
            environment(Map.of("SHMEM_SYMMETRIC_SIZE", "1m", "JSHMEM_MEMHEAP_SIZE", "2m"))
                .get(Parameters.HEAP_SIZE))
        .isEqualTo(2 << 20);
  }

  @Test
  void aMisspeltVariableIsCorrectedAsAVariable() {
    assertThatThrownBy(() -> environment(Map.of("JSHMEM_MEMHEAP_SIZ", "1")))
        .hasMessageContaining("the nearest are JSHMEM_MEMHEAP_SIZE");
  }

  @Test
  void theSecretIsNeverShownReadOrSet() {
    ConfiguredJob job = TestJobs.of("job.secret=hunter2");
    assertThat(job.settings().shown(Parameters.JOB_SECRET)).isEqualTo("********");
    assertThat(job.settings().toString()).doesNotContain("hunter2");
    assertThatThrownBy(() -> job.get(Parameters.JOB_SECRET)).hasMessageContaining("derive a key");
    assertThatThrownBy(() -> Sources.checkSet(Map.of(" Job.Secret", "x")))
        .hasMessageContaining("cannot change");
  }

  @Test
  void aKeyDependsOnTheSecretTheJobAndThePurpose() {
    byte[] key = TestJobs.of("job.secret=s", "job.name=ab").deriveKey("c");
    assertThat(key)
        .isEqualTo(TestJobs.of("job.secret=s", "job.name=ab", "job.pe=1").deriveKey("c"))
        .isNotEqualTo(TestJobs.of("job.secret=t", "job.name=ab").deriveKey("c"))
        .isNotEqualTo(TestJobs.of("job.secret=s", "job.name=ab").deriveKey("d"))
        .isNotEqualTo(TestJobs.of("job.secret=s", "job.name=a").deriveKey("bc"));
  }

  @ParameterizedTest
  @CsvSource({
    "job.size=2 job.pe=2, PEs count from 0",
    "job.size=2 job.name=a, job.pe is not set",
    "job.size=2 job.pe=1, job.name is not set"
  })
  void aPeMustSayWhichOfWhichJobItIs(String settings, String message) {
    assertThatThrownBy(TestJobs.of(settings.split(" ", -1))::requireIdentity)
        .hasMessageContaining(message);
  }

  @Test
  void onlyTransportsTheMonitorAndSelectionsChangeInARunningJob() {
    assertThat(List.of("spml", "spml.tcp.ports", "monitor.count-mapped", "atomic.basic.priority"))
        .allMatch(Parameters::isLive);
    assertThat(List.of("memheap.size", "job.name", "directory", "atomic.swappable"))
        .noneMatch(Parameters::isLive);
  }

  private static Settings environment(Map<String, String> variables) {
    Settings settings = new Settings(Sources.ofEnvironment(variables));
    settings.requireValid(Parameters.ALL);
    return settings;
  }
}
