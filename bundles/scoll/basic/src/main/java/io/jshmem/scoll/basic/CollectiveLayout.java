package io.jshmem.scoll.basic;

/** The words that a member keeps for one team. Each has one writer, so none needs an atomic. */
final class CollectiveLayout {
  /** How many collectives this member has entered; others read it only to learn who is missing. */
  static final long ENTERED = 0;

  /**
   * 1 + the number of a member that has thrown half-way through a collective, which makes the team
   * unusable. A member that learns of it sets its own word too.
   */
  static final long BROKEN = 8;

  // A slot takes one step of a round. Its first four words share a cache line.
  static final long STAMP = 0;
  static final long CALL = 8;
  static final long COUNT = 16;
  static final long VALUE = 24;
  static final long PAYLOAD = 32;
  private static final long SLOT_BYTES = 2048 + 128;
  static final long PAYLOAD_BYTES = 2048;

  private static final long SMALLEST_INBOX = 128 << 10;

  private static final long SLOTS = 128;

  private final long filled;
  private final long credit;
  private final long inbox;

  /** The inbox holds this many chunks of a large transfer, so that both sides copy at once. */
  final int chunks;

  final long chunkBytes;

  /**
   * An inbox that is larger than the reader's private cache is faster, so it takes what is spare.
   */
  private CollectiveLayout(int members, int steps, long spareBytes) {
    long perMember = Math.ceilDiv((long) Long.BYTES * members, 128) * 128;
    long inboxBytes = Long.highestOneBit(SMALLEST_INBOX + spareBytes);
    filled = slot(steps);
    credit = filled + perMember;
    inbox = credit + perMember;
    chunks = inboxBytes > SMALLEST_INBOX ? 8 : 4;
    chunkBytes = inboxBytes / chunks;
  }

  static CollectiveLayout flat(int members, long spareBytes) {
    return new CollectiveLayout(members, stepsAmong(members), spareBytes);
  }

  /** With at least two hosts and one that has two members, neither level has all the members. */
  static CollectiveLayout twoLevels(int members, long spareBytes) {
    return members < 3
        ? flat(members, spareBytes)
        : new CollectiveLayout(
            members, stepsAmong(members - 1) + stepsAmong(members - 2), spareBytes);
  }

  /** Returns how many slots recursive doubling needs. A tree of one more member needs as many. */
  static int stepsAmong(int members) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(members);
  }

  /**
   * Returns the first of a step's two slots, one for even rounds and one for odd. Two are enough,
   * because no member starts round n + 2 before all have finished round n.
   */
  static long slot(int step) {
    return SLOTS + 2 * SLOT_BYTES * step;
  }

  static long half(long round) {
    return (round & 1) * SLOT_BYTES;
  }

  /** Counts the chunks that a member has ever put into this one's inbox. */
  long filledBy(int member) {
    return filled + (long) Long.BYTES * member;
  }

  /** Counts the chunks that a member has ever allowed this one to put into its inbox. */
  long creditFrom(int member) {
    return credit + (long) Long.BYTES * member;
  }

  long chunk(long number) {
    return inbox + number % chunks * chunkBytes;
  }

  long bytes() {
    return inbox + chunks * chunkBytes;
  }
}
