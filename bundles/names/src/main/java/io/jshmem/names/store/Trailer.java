package io.jshmem.names.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

/**
 * The end of a data file, which says how recent that file is; docs/store-format.md has the format.
 * It is less than a sector and is overwritten in place, so a write is whole and needs no room.
 */
final class Trailer {
  /** For how many of the preceding PEs it records the clock. */
  static final int WITNESSES = 8;

  static final int BYTES = 88 + WITNESSES * Long.BYTES + Integer.BYTES;

  private static final byte[] MAGIC = "jshmemDT".getBytes(UTF_8);
  private static final int CLOSED = 1;
  private static final int IN_DOUBT = 2;

  long id;

  /** The host's boot in which it was written. Within one boot no write is lost. */
  long boot;

  /** Tells the file from a copy of it. */
  long fileKey;

  // The journal's version lies between these, which differ only while it changes.
  long lowVersion;
  long highVersion;

  // A random number for each start of the job. They differ until every PE has recorded the new one.
  long run;
  long previousRun;

  /** Rises for as long as the file is in use. */
  long clock;

  int pe;

  /** Whether the job ended in order, so that the checksum holds. */
  boolean closed;

  // The journal's lost parts have one of these digests, which differ only while they change.
  int lostDigest;
  int nextLostDigest;

  /** Whether a salvage has begun, and has yet to record which parts are lost. */
  boolean inDoubt;

  int checksum;

  /** The last clock seen of each PE before this one, the nearest first. */
  final long[] peerClocks = new long[WITNESSES];

  static Optional<Trailer> read(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).position(MAGIC.length);
    Trailer trailer = new Trailer();
    trailer.id = in.getLong();
    trailer.boot = in.getLong();
    trailer.fileKey = in.getLong();
    trailer.lowVersion = in.getLong();
    trailer.highVersion = in.getLong();
    trailer.run = in.getLong();
    trailer.previousRun = in.getLong();
    trailer.clock = in.getLong();
    trailer.pe = in.getShort();
    int flags = in.getShort();
    trailer.closed = (flags & CLOSED) != 0;
    trailer.inDoubt = (flags & IN_DOUBT) != 0;
    trailer.checksum = in.getInt();
    trailer.lostDigest = in.getInt();
    trailer.nextLostDigest = in.getInt();
    in.asLongBuffer().get(trailer.peerClocks);
    return Optional.of(trailer).filter(_ -> Arrays.equals(trailer.encode(), bytes));
  }

  /** Returns a digest of serials, in which one is added or taken away by an exclusive or. */
  static int digest(Set<Long> serials) {
    return serials.stream()
        .mapToInt(serial -> Long.hashCode(serial * 0x9E3779B97F4A7C15L))
        .reduce(0, (first, second) -> first ^ second);
  }

  /** Records the journal's state, once that has stopped changing. */
  void describeJournal(long version, int digest) {
    lowVersion = version;
    highVersion = version;
    lostDigest = digest;
    nextLostDigest = digest;
  }

  byte[] encode() {
    int flags = (closed ? CLOSED : 0) | (inDoubt ? IN_DOUBT : 0);
    ByteBuffer out =
        ByteBuffer.allocate(BYTES)
            .order(ByteOrder.LITTLE_ENDIAN)
            .put(MAGIC)
            .putLong(id)
            .putLong(boot)
            .putLong(fileKey)
            .putLong(lowVersion)
            .putLong(highVersion)
            .putLong(run)
            .putLong(previousRun)
            .putLong(clock)
            .putShort((short) pe)
            .putShort((short) flags)
            .putInt(checksum)
            .putInt(lostDigest)
            .putInt(nextLostDigest);
    Arrays.stream(peerClocks).forEach(out::putLong);
    return out.putInt(JournalRecords.checksum(out.array(), 0, out.position())).array();
  }
}
