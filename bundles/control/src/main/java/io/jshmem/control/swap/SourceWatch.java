package io.jshmem.control.swap;

import io.jshmem.ShmemException;
import io.jshmem.control.driver.RoundWorker;
import io.jshmem.internal.Host;
import io.jshmem.runtime.config.Setting;
import io.jshmem.runtime.config.Sources;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Notices edits of the config files and of Configuration Admin's properties. A file counts once it
 * has been left alone for a while, and never while it is empty or missing: editors save in steps.
 * For the {@link RoundWorker}.
 */
final class SourceWatch {
  private static final long UNCHANGED_NANOS = 300_000_000;

  private record Stamp(Path file, long modified, long bytes) {}

  private record State(List<Stamp> files, Map<String, ?> configuration) {}

  private final Host host;
  private final ComponentContainer container;
  private final LongSupplier clock;
  private State seen;
  private long seenSince;
  private State handled;
  private List<Path> nonEmpty;

  /** Takes the settings that the PE started with, and a clock of monotonic nanoseconds. */
  SourceWatch(Host host, ComponentContainer container, List<Setting> first, LongSupplier clock) {
    this.host = host;
    this.container = container;
    this.clock = clock;
    this.seen = state();
    this.seenSince = clock.getAsLong();
    this.nonEmpty = nonEmptyFiles();
    // If a source was edited while the job formed, the first check must report that edit.
    this.handled = isSourceOf(first) ? seen : new State(List.of(), Map.of("stale", true));
  }

  /** Returns true once for each edit that is completely saved and that no round has read. */
  boolean hasNewEdit() {
    boolean isNew = isFullySaved() && !seen.equals(handled);
    if (isNew) {
      handled = seen;
    }
    return isNew;
  }

  /**
   * Reads every source. Another PE may have seen the edit first, so this waits briefly for the
   * files to stop changing.
   */
  List<Setting> read() {
    for (long start = clock.getAsLong();
        !isFullySaved() && clock.getAsLong() - start < 2 * UNCHANGED_NANOS; ) {
      LockSupport.parkNanos(UNCHANGED_NANOS / 10);
    }
    State read = seen;
    List<Setting> settings = Sources.gather(host, read.configuration);
    if (!isFullySaved()) {
      throw new ShmemException("a config file is empty or missing, or is still being saved");
    }
    // Not the state of the last check: a configuration that has arrived since the read must still
    // be reported.
    handled = read;
    nonEmpty = nonEmptyFiles();
    return settings;
  }

  private boolean isSourceOf(List<Setting> settings) {
    try {
      return settings.equals(Sources.gather(host, seen.configuration));
    } catch (ShmemException e) {
      return false;
    }
  }

  private boolean isFullySaved() {
    State now = state();
    if (!now.files.equals(seen.files)) {
      seenSince = clock.getAsLong();
    }
    seen = now;
    return (now.files.equals(handled.files) || clock.getAsLong() - seenSince >= UNCHANGED_NANOS)
        && nonEmptyFiles().containsAll(nonEmpty);
  }

  private List<Path> nonEmptyFiles() {
    return seen.files.stream().filter(stamp -> stamp.bytes > 0).map(Stamp::file).toList();
  }

  private State state() {
    return new State(
        host.configFiles().stream()
            .map(file -> new Stamp(file, file.toFile().lastModified(), file.toFile().length()))
            .toList(),
        container.configuration());
  }
}
