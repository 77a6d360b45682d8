package io.jshmem.names;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;

/**
 * The table's version, and the fencing tokens that derive from it. Of two journals, the one with
 * the higher version wins. Part of the state machine.
 */
final class Versions {
  /**
   * A range of fencing tokens spans this many bits. The wall clock's nanoseconds are shifted right
   * by as many.
   */
  private static final int TOKEN_BITS = 24;

  /** More changes than the voters can have committed without the other PEs hearing of them. */
  private static final long JUMP = 1 << 16;

  private boolean isStored;
  private long version;

  /** The next version is above this. */
  private long floor;

  /** The wall clock at the start of a job with a store, and else the last range of tokens. */
  private long clock;

  long current() {
    return version;
  }

  boolean isStored() {
    return isStored;
  }

  long next() {
    version = Math.max(version, floor) + 1;
    return version;
  }

  void load(long stored, long wallClockNanos) {
    isStored = true;
    version = stored;
    clock = wallClockNanos >> TOKEN_BITS;
  }

  /**
   * Returns the first token of a new range. With a store only the clock at the job's start counts,
   * so that no version can leap further than {@link #onFailure} does.
   */
  long nextTokens(long wallClockNanos) {
    if (isStored) {
      floor = Math.max(floor, clock);
      return next() << TOKEN_BITS;
    }
    clock = Math.max(clock + 1, wallClockNanos >> TOKEN_BITS);
    return clock << TOKEN_BITS;
  }

  /**
   * Raises the version, so that the survivors' journals win over one with entries that only evicted
   * voters had. A store in which nothing was ever created stays at 0, where missing files are no
   * loss.
   */
  void onFailure() {
    if (isStored) {
      floor = Math.max(Math.max(floor, version), clock) + JUMP;
      version = version == 0 ? 0 : floor;
    }
  }

  void write(Encoder out) {
    out.putBoolean(isStored).putLong(version).putLong(floor).putLong(clock);
  }

  void read(Decoder in) {
    isStored = in.getBoolean();
    version = in.getLong();
    floor = in.getLong();
    clock = in.getLong();
  }
}
