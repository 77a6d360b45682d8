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

/**
 * Notices edits of the config files and of Configuration Admin's properties. A file counts once it
 * has been left alone for a while, and never while it is empty or missing: editors save in steps.
 * For the {@link RoundWorker}.
 */
final class SourceWatch {
  private static final long SETTLE_NANOS = 300_000_000;

  private record Stamp(Path file, long modified, long bytes) {}

  private record State(List<Stamp> files, Map<String, ?> configuration) {}

  private final Host host;
  private final Installation installation;
  private State seen;
  private long seenSince = System.nanoTime();
  private State handled;
  private List<Path> filled;

  SourceWatch(Host host, Installation installation, List<Setting> first) {
    this.host = host;
    this.installation = installation;
    this.seen = state();
    this.filled = filledFiles();
    // An edit while the job was forming would otherwise pass for the state that it started from.
    this.handled = isSourceOf(first) ? seen : new State(List.of(), Map.of("stale", true));
  }

  /** Returns whether there is an edit, saved whole, that no round has read. Once for each. */
  boolean hasNews() {
    boolean news = isSettled() && !seen.equals(handled);
    if (news) {
      handled = seen;
    }
    return news;
  }

  /**
   * Reads every source. Another PE has seen the edit settle, so this one may have to wait for that.
   */
  List<Setting> read() {
    for (long start = System.nanoTime();
        !isSettled() && System.nanoTime() - start < 2 * SETTLE_NANOS; ) {
      LockSupport.parkNanos(SETTLE_NANOS / 10);
    }
    State read = seen;
    List<Setting> settings = Sources.gather(host, read.configuration);
    if (!isSettled()) {
      throw new ShmemException("a config file is empty or missing, or is still being saved");
    }
    // Not what the last look has seen: a configuration that came meanwhile is still news.
    handled = read;
    filled = filledFiles();
    return settings;
  }

  private boolean isSourceOf(List<Setting> settings) {
    try {
      return settings.equals(Sources.gather(host, seen.configuration));
    } catch (ShmemException e) {
      return false;
    }
  }

  private boolean isSettled() {
    State now = state();
    if (!now.files.equals(seen.files)) {
      seenSince = System.nanoTime();
    }
    seen = now;
    return (now.files.equals(handled.files) || System.nanoTime() - seenSince >= SETTLE_NANOS)
        && filledFiles().containsAll(filled);
  }

  private List<Path> filledFiles() {
    return seen.files.stream().filter(stamp -> stamp.bytes > 0).map(Stamp::file).toList();
  }

  private State state() {
    return new State(
        host.configFiles().stream()
            .map(file -> new Stamp(file, file.toFile().lastModified(), file.toFile().length()))
            .toList(),
        installation.configuration());
  }
}
