package io.jshmem.consensus.raft;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.zip.CRC32C;

/**
 * A point in a history of the log.
 *
 * @param index that of the last entry, or -1 before the first snapshot
 * @param checksum of all entries so far, which tells histories apart
 * @param fork the index of the last entry that {@linkplain RaftEntry#forks forked} the history, or
 *     0
 */
record Position(long index, long checksum, long fork) {
  static Position read(Decoder in) {
    return new Position(in.getLong(), in.getLong(), in.getLong());
  }

  Encoder write(Encoder out) {
    return out.putLong(index).putLong(checksum).putLong(fork);
  }

  Position after(RaftEntry entry) {
    CRC32C crc = new CRC32C();
    crc.update(entry.command());
    long mixed = (checksum + (crc.getValue() << 8) + entry.flags() + 1) * 0x9E3779B97F4A7C15L;
    return new Position(index + 1, mixed ^ (mixed >>> 29), entry.forks() ? index + 1 : fork);
  }

  /** Returns whether this is further on, and not on a history that a recovery has dropped. */
  boolean isAheadOf(Position other) {
    return index > other.index && fork >= other.fork;
  }

  /** Returns whether this includes entries that a recovery has dropped from the other history. */
  boolean hasDivergedFrom(Position other) {
    return fork < other.fork && index >= other.fork;
  }
}
