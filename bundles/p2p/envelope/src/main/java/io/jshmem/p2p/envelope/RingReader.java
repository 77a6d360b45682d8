package io.jshmem.p2p.envelope;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Window;
import io.jshmem.spi.support.Words;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * Reads the records that a peer writes, one at a time. Needs the lock, except for {@link #stamp}.
 */
final class RingReader {
  private static final VarHandle LONG = JAVA_LONG.varHandle();

  private final MemorySegment ring;
  private final RingLayout layout;
  private final Window own;
  private final long ownRing;
  private final RemoteWriter peer;
  private final long peerRing;
  private long cells;
  private long payload;
  private long cellsReported;
  private long payloadReported;

  RingReader(RingLayout layout, Window own, long ownRing, RemoteWriter peer, long peerRing) {
    this.ring = requireNonNull(own.mapped()).asSlice(ownRing, layout.bytes());
    this.own = own;
    this.ownRing = ownRing;
    this.layout = layout;
    this.peer = peer;
    this.peerRing = peerRing;
  }

  /**
   * Returns the current record's stamp, or 0 if it has not come. Without the lock that is only a
   * hint.
   */
  long stamp() {
    long number = cells;
    long stamp =
        (long) LONG.getAcquire(Words.exact(ring), RingLayout.cell(number) + RingLayout.STAMP);
    return RingLayout.isStampOf(stamp, number) ? stamp : 0;
  }

  /** Returns a word of the current record. */
  long word(long field) {
    return Words.exact(ring).get(JAVA_LONG_UNALIGNED, RingLayout.cell(cells) + field);
  }

  /** Copies the current record's payload, from its cell or from the payload ring. */
  void copy(int type, long bytes, MemorySegment into, long offset) {
    if (type == RecordType.EAGER && bytes == Long.BYTES) {
      into.set(JAVA_LONG_UNALIGNED, offset, word(RingLayout.INLINE));
    } else if (bytes > 0) {
      long from =
          isInline(type, bytes)
              ? RingLayout.cell(cells) + RingLayout.INLINE
              : layout.payload(layout.payloadStart(payload, bytes));
      own.get(ownRing + from, into, offset, bytes);
    }
  }

  /** Moves past the current record. The writer is told of the free room in batches. */
  void next(int type, long size) {
    if (type == RecordType.DATA || (type == RecordType.EAGER && !isInline(type, size))) {
      payload = RingLayout.payloadEnd(layout.payloadStart(payload, size), size);
    }
    cells++;
    if (cells - cellsReported >= RingLayout.CELLS / 4
        || payload - payloadReported >= RingLayout.CHUNK_BYTES) {
      report();
    }
  }

  private static boolean isInline(int type, long bytes) {
    return type == RecordType.EAGER && bytes <= RingLayout.INLINE_BYTES;
  }

  private void report() {
    cellsReported = cells;
    payloadReported = payload;
    peer.publish(peerRing + RingLayout.PAYLOAD_READ, payload);
    peer.publish(peerRing + RingLayout.CELLS_READ, cells);
    peer.wake();
  }
}
