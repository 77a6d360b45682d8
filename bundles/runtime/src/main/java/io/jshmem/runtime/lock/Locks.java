package io.jshmem.runtime.lock;

import io.jshmem.runtime.failure.ShutOuts;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.spi.Line;
import io.jshmem.spi.LockComponent;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** Makes a PE's locks. Thread-safe. */
public final class Locks {
  /** How many fencing tokens a range has. Its first token is a multiple of this, and not 0. */
  public static final long TOKEN_RANGE = 1L << 24;

  private final LocalPe pe;
  private final LockComponent component;
  private final Function<Site, Line> lines;

  private Locks(LocalPe pe, LockComponent component, Function<Site, Line> lines) {
    this.pe = pe;
    this.component = component;
    this.lines = lines;
  }

  /**
   * For a job that any death aborts.
   *
   * @param tokenRanges blocks, and returns the first token of a range above all earlier ones
   */
  public static Locks plain(LocalPe pe, LockComponent component, LongSupplier tokenRanges) {
    return new Locks(pe, component, component::open);
  }

  /** For a job that goes on after a death. */
  public static Locks recoverable(
      LocalPe pe,
      LockComponent component,
      LongSupplier tokenRanges,
      ShutOuts shutOuts,
      Majority majority) {
    return new Locks(pe, component, site -> new GuardedLine(site, component, shutOuts));
  }

  /** Returns the size of one lock. */
  public long bytes() {
    return Site.ownBytes(pe.job()) + component.bytes(pe.job().size());
  }

  /** Returns this PE's end of a lock that all PEs have allocated together. Its home never moves. */
  public JobLock collective(String title, long offset, int home, Consumer<JobLock> freeing) {
    return new JobLock(new Site(pe, title, offset, home, false), this, freeing);
  }

  /** Returns this PE's end of a named lock, whose bytes are at this offset on every PE. */
  public JobLock named(String title, long offset, LockHome home, Consumer<JobLock> freeing) {
    return new JobLock(new Site(pe, title, offset, home.current().pe(), true), this, freeing);
  }

  Line lineAt(Site site) {
    return lines.apply(site);
  }
}
