package io.jshmem.p2p.envelope;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Window;
import io.jshmem.spi.support.Words;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * Reads the records that a peer writes, one at a time. Under the office's lock, except for {@link
 * #stamp}.
 */
final class RingReader {
  private static final VarHandle LONG = JAVA_LONG.varHandle();

  private final MemorySegment ring;
  private final RingLayout layout;
  private final Window own;
  private final long ownRing;
  private final Outlet peer;
  private final long peerRing;
  private long cells;
  private long payload;
  private long cellsReported;
  private long payloadReported;

  RingReader(RingLayout layout, Window own, long ownRing, Outlet peer, long peerRing) {
    this.ring = requireNonNull(own.mapped()).asSlice(ownRing, layout.bytes());
    this.own = own;
    this.ownRing = ownRing;
    this.layout = layout;
    this.peer = peer;
    this.peerRing = peerRing;
  }

  /**
   * Returns the present record's stamp, or 0 if it has not come. Without the lock that is only a
   * hint.
   */
  long stamp() {
    long number = cells;
    long stamp =
        (long) LONG.getAcquire(Words.exact(ring), RingLayout.cell(number) + RingLayout.STAMP);
    return RingLayout.isStampOf(stamp, number) ? stamp : 0;
  }

  /** Returns a word of the present record. */
  long word(long field) {
    return Words.exact(ring).get(JAVA_LONG_UNALIGNED, RingLayout.cell(cells) + field);
  }

  /** Copies the present record's payload, which an EAGER may have in its cell. */
  void copy(int kind, long bytes, MemorySegment into, long offset) {
    if (kind == Kind.EAGER && bytes == Long.BYTES) {
      into.set(JAVA_LONG_UNALIGNED, offset, word(RingLayout.INLINE));
    } else if (bytes > 0) {
      long from =
          isInline(kind, bytes)
              ? RingLayout.cell(cells) + RingLayout.INLINE
              : layout.payload(layout.payloadStart(payload, bytes));
      own.get(ownRing + from, into, offset, bytes);
    }
  }

  /** Moves past the present record. Room is reported in batches, each far smaller than the ring. */
  void next(int kind, long size) {
    if (kind == Kind.DATA || (kind == Kind.EAGER && !isInline(kind, size))) {
      payload = RingLayout.payloadEnd(layout.payloadStart(payload, size), size);
    }
    cells++;
    if (cells - cellsReported >= RingLayout.CELLS / 4
        || payload - payloadReported >= RingLayout.CHUNK_BYTES) {
      report();
    }
  }

  private static boolean isInline(int kind, long bytes) {
    return kind == Kind.EAGER && bytes <= RingLayout.INLINE_BYTES;
  }

  private void report() {
    cellsReported = cells;
    payloadReported = payload;
    peer.publish(peerRing + RingLayout.PAYLOAD_READ, payload);
    peer.publish(peerRing + RingLayout.CELLS_READ, cells);
    peer.wake();
  }
}
