package io.jshmem.p2p.envelope;

import io.jshmem.Messages;

/**
 * A tag and the receiver's context number for a team, packed into the word by which messages match.
 */
final class MatchKey {
  private MatchKey() {}

  static long of(int context, int tag) {
    return (long) context << 32 | Integer.toUnsignedLong(tag);
  }

  static int context(long key) {
    return (int) (key >>> 32);
  }

  static int tag(long key) {
    return (int) key;
  }

  /** Returns whether one message could match receives with both of these keys. */
  static boolean overlap(long one, long other) {
    return one == other || withAnyTag(one) == other || one == withAnyTag(other);
  }

  static long withAnyTag(long key) {
    return key | Integer.toUnsignedLong(Messages.ANY_TAG);
  }
}
