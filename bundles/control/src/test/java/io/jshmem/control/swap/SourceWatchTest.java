package io.jshmem.control.swap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.control.Fakes;
import io.jshmem.internal.Host;
import io.jshmem.runtime.config.Setting;
import io.jshmem.runtime.config.Sources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(20)
final class SourceWatchTest {
  private static final long UNCHANGED = 300_000_000;

  private final Path file;
  private final Host host;
  private final List<Setting> first;
  private final Map<String, String> configuration = new HashMap<>();
  private long now;

  /** How far the clock moves each time it is read. */
  private long drift;

  private long saves;

  SourceWatchTest(@TempDir Path folder) throws IOException {
    file = folder.resolve("job.cfg");
    save("spml = shm");
    host = Fakes.stub(Host.class, Map.of("configFiles", List.of(file)));
    first = Sources.gather(host, Map.of());
  }

  @Test
  void anEditIsReportedOnceAfterTheLastSaveHasSettled() throws IOException {
    SourceWatch watch = watch();
    assertThat(isReportedAfter(UNCHANGED, watch)).isFalse();
    save("spml = t");
    assertThat(isReportedAfter(UNCHANGED - 1, watch)).isFalse();
    save("spml = tcp");
    assertThat(isReportedAfter(UNCHANGED - 1, watch)).isFalse();
    assertThat(isReportedAfter(1, watch)).isTrue();
    assertThat(isReportedAfter(UNCHANGED, watch)).isFalse();
  }

  @Test
  void aFileThatIsEmptyOrMissingIsStillBeingSaved() throws IOException {
    SourceWatch watch = watch();
    save("");
    assertThat(isReportedAfter(100 * UNCHANGED, watch)).isFalse();
    Files.delete(file);
    assertThat(isReportedAfter(100 * UNCHANGED, watch)).isFalse();
    save("spml = tcp");
    assertThat(isReportedAfter(UNCHANGED, watch)).isTrue();
  }

  @Test
  void aNewConfigurationIsReportedAtOnce() {
    SourceWatch watch = watch();
    configuration.put("spml", "tcp");
    assertThat(watch.hasNewEdit()).isTrue();
  }

  @Test
  void anEditWhileTheJobFormedIsNotMissed() throws IOException {
    save("spml = tcp");
    assertThat(isReportedAfter(UNCHANGED, watch())).isTrue();
  }

  @Test
  void aReadWaitsForTheFileToSettleAndCountsAsItsReport() throws IOException {
    SourceWatch watch = watch();
    save("spml = tcp");
    drift = UNCHANGED / 4;
    assertThat(watch.read()).map(Setting::text).contains("tcp");
    assertThat(isReportedAfter(UNCHANGED, watch)).isFalse();
  }

  @Test
  void aReadRefusesAFileThatHasBecomeEmpty() throws IOException {
    SourceWatch watch = watch();
    save("");
    drift = UNCHANGED;
    assertThatThrownBy(watch::read).hasMessageContaining("is empty or missing");
  }

  private SourceWatch watch() {
    Function<Object[], ?> copy = _ -> Map.copyOf(configuration);
    return new SourceWatch(
        host,
        Fakes.stub(ComponentContainer.class, Map.of("configuration", copy)),
        first,
        () -> now += drift);
  }

  /** Polls now, and again after some time. */
  private boolean isReportedAfter(long nanos, SourceWatch watch) {
    boolean atOnce = watch.hasNewEdit();
    now += nanos;
    return atOnce || watch.hasNewEdit();
  }

  private void save(String text) throws IOException {
    Files.setLastModifiedTime(Files.writeString(file, text), FileTime.fromMillis(++saves * 1000));
  }
}
