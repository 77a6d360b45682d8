package io.jshmem.p2p.envelope;

import io.jshmem.spi.Window;

/**
 * Reads the records that a peer writes, one at a time. Under the office's lock, except for {@link
 * #hasRecord}.
 */
final class RingReader {
  private final Window own;
  private final Window peer;
  private final long ring;
  private final long peerRing;
  private long cells;
  private long payload;
  private long cellsReported;
  private long payloadReported;

  RingReader(Window own, long ring, Window peer, long peerRing) {
    this.own = own;
    this.ring = ring;
    this.peer = peer;
    this.peerRing = peerRing;
  }

  /** Without the lock the answer is only a hint. */
  boolean hasRecord() {
    long number = cells;
    return RingLayout.isStampOf(
        own.load(ring + RingLayout.cell(number) + RingLayout.STAMP), number);
  }

  /** Returns a word of the present record. */
  long word(long field) {
    return own.load(ring + RingLayout.cell(cells) + field);
  }

  /** Returns the offset of an EAGER record's payload in this PE's region. Call it once. */
  long takeEager(long bytes) {
    return bytes > RingLayout.INLINE_BYTES
        ? takePayload(bytes)
        : ring + RingLayout.cell(cells) + RingLayout.INLINE;
  }

  /** Returns the offset of a DATA record's payload in this PE's region. Call it once. */
  long takePayload(long bytes) {
    long start = RingLayout.payloadStart(payload, bytes);
    payload = RingLayout.payloadEnd(start, bytes);
    return ring + RingLayout.payload(start);
  }

  /** Moves on to the next record. Room is reported in batches, each far smaller than the ring. */
  void next() {
    cells++;
    if (cells - cellsReported >= RingLayout.CELLS / 4
        || payload - payloadReported >= RingLayout.CHUNK_BYTES) {
      report();
    }
  }

  private void report() {
    cellsReported = cells;
    payloadReported = payload;
    peer.publish(peerRing + RingLayout.PAYLOAD_READ, payload);
    peer.publish(peerRing + RingLayout.CELLS_READ, cells);
    peer.wake();
  }
}
