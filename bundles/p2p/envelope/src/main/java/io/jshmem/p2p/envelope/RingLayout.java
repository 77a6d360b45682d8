package io.jshmem.p2p.envelope;

/**
 * What a PE keeps for each peer that it talks to: a ring of records that the peer writes, a ring of
 * their payloads, and how far the peer has read in the opposite direction. Each word has one
 * writer.
 */
final class RingLayout {
  /** The token of the owner's {@link BufferExchange}, by which a peer in the same JVM finds it. */
  static final long TOKEN = 0;

  /** How often the owner has taken back memory whose offset it had given to the peer. */
  static final long REVOCATIONS = 8;

  // Written by the peer: how much it has read of what the owner wrote to it.
  static final long CELLS_READ = 128;
  static final long PAYLOAD_READ = 136;

  // A cell is one cache line. Its stamp is written last, and holds the record's number, source and
  // type.
  static final long STAMP = 0;
  static final long KEY = 8;
  static final long SIZE = 16;
  static final long ID = 24;
  static final long LOCATION = 32;
  static final long FLAGS = 40;
  // An eager payload of up to 40 bytes takes the place of the last three words and the padding.
  static final long INLINE = 24;
  static final long INLINE_BYTES = 40;
  static final int CELLS = 512;
  static final long CELL_BYTES = 64;

  static final long CHUNK_BYTES = 64 * 1024;

  private static final long FIRST_CELL = 256;
  private static final long PAYLOAD = FIRST_CELL + CELLS * CELL_BYTES;

  /** The total size of a PE's payload rings, unless that leaves each with under four chunks. */
  private static final long PAYLOAD_BUDGET = 8 << 20;

  final long payloadBytes;

  /**
   * A payload ring is faster if it is larger than the reader's private cache, because the writer
   * then need not take lines away from that cache.
   */
  RingLayout(int pes) {
    payloadBytes = Math.clamp(Long.highestOneBit(PAYLOAD_BUDGET / pes), 4 * CHUNK_BYTES, 2 << 20);
  }

  long bytes() {
    return PAYLOAD + payloadBytes;
  }

  static long cell(long number) {
    return FIRST_CELL + (number & (CELLS - 1)) * CELL_BYTES;
  }

  static long stamp(long number, int source, int type) {
    return (number + 1) << 32 | (long) source << 8 | type;
  }

  static boolean isStampOf(long stamp, long number) {
    return (int) (stamp >>> 32) == (int) (number + 1);
  }

  static int source(long stamp) {
    return (int) stamp >>> 8;
  }

  static int type(long stamp) {
    return (int) stamp & 0xff;
  }

  /**
   * Returns where a payload starts, given where the last one ended. A payload never wraps around.
   */
  long payloadStart(long position, long bytes) {
    long room = payloadBytes - (position & (payloadBytes - 1));
    return bytes <= room ? position : position + room;
  }

  static long payloadEnd(long start, long bytes) {
    return start + ((bytes + CELL_BYTES - 1) & -CELL_BYTES);
  }

  long payload(long position) {
    return PAYLOAD + (position & (payloadBytes - 1));
  }
}
