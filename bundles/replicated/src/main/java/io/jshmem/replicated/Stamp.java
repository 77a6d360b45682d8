package io.jshmem.replicated;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.Comparator;

/**
 * What identifies a state of the objects, in a store. Of two files of one store, the one with the
 * higher generation, and then version, is the later.
 *
 * @param store a random number that all files of one store have
 * @param generation rises when a job starts and when a member fails, because a PE that is not there
 *     may have written changes that no other has
 * @param version rises with each change, and is 0 before the first
 * @param lastId that of the object that was created last
 * @param lastToken no fencing token that was given out is above it
 */
public record Stamp(long store, long generation, long version, long lastId, long lastToken) {
  public static final Stamp NONE = new Stamp(0, 0, 0, 0, 0);

  public static final Comparator<Stamp> BY_AGE =
      Comparator.comparingLong(Stamp::generation).thenComparingLong(Stamp::version);

  public static Stamp read(Decoder in) {
    return new Stamp(in.getLong(), in.getLong(), in.getLong(), in.getLong(), in.getLong());
  }

  public Encoder write(Encoder out) {
    return out.putLong(store)
        .putLong(generation)
        .putLong(version)
        .putLong(lastId)
        .putLong(lastToken);
  }

  /** Returns whether both are of a store, and not of the same. */
  public boolean isForeignTo(Stamp other) {
    return store != 0 && other.store != 0 && store != other.store;
  }
}
