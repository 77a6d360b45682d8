package io.jshmem.p2p.envelope;

import io.jshmem.spi.Window;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;

/** Writes records into a peer's ring. Under the office's lock. */
final class RingWriter {
  private record Control(
      int kind, int source, long key, long size, long id, long extra, long secondExtra) {}

  private final Window own;
  private final Window peer;
  private final long ownRing;
  private final long ring;

  /** The records without payload for which the ring had no room, so that answering never blocks. */
  private final Queue<Control> waiting = new ArrayDeque<>();

  private long cells;
  private long payload;

  // The reader's progress as last seen, so that its cache line is fetched only when the ring seems
  // full.
  private long cellsRead;
  private long payloadRead;

  RingWriter(Window own, long ownRing, Window peer, long ring) {
    this.own = own;
    this.ownRing = ownRing;
    this.peer = peer;
    this.ring = ring;
  }

  /** Returns whether a record fits now, with so many bytes in the payload ring. */
  boolean hasRoom(long bytes) {
    return waiting.isEmpty() && (fits(bytes) || refresh(bytes));
  }

  /**
   * Writes a message with its payload, for which there must be room. If the copy throws, nothing is
   * sent.
   */
  void eager(int source, long key, MemorySegment data) {
    long cell = ring + RingLayout.cell(cells);
    long bytes = data.byteSize();
    if (bytes > RingLayout.INLINE_BYTES) {
      putPayload(data, 0, bytes);
    } else {
      peer.put(cell + RingLayout.INLINE, data, 0, bytes);
    }
    peer.store(cell + RingLayout.KEY, key);
    peer.store(cell + RingLayout.SIZE, bytes);
    publish(cell, source, Kind.EAGER);
  }

  /** Writes a chunk of a pulled message, for which there must be room. */
  void chunk(long id, MemorySegment data, long offset, long bytes) {
    putPayload(data, offset, bytes);
    write(new Control(Kind.DATA, 0, 0, bytes, id, 0, 0));
  }

  void control(int kind, long key, long size, long id) {
    control(kind, 0, key, size, id, 0, 0);
  }

  /** Writes a record without payload, now or as soon as there is room. */
  void control(int kind, int source, long key, long size, long id, long extra, long secondExtra) {
    if (hasRoom(0)) {
      write(kind, source, key, size, id, extra, secondExtra);
    } else {
      waiting.add(new Control(kind, source, key, size, id, extra, secondExtra));
    }
  }

  boolean isFlushed() {
    return waiting.isEmpty();
  }

  /** Writes waiting records, and returns whether it wrote any. */
  boolean flush() {
    long before = cells;
    while (!waiting.isEmpty() && (fits(0) || refresh(0))) {
      write(waiting.remove());
    }
    return cells != before;
  }

  private void write(Control record) {
    write(
        record.kind,
        record.source,
        record.key,
        record.size,
        record.id,
        record.extra,
        record.secondExtra);
  }

  private void write(
      int kind, int source, long key, long size, long id, long extra, long secondExtra) {
    long cell = ring + RingLayout.cell(cells);
    peer.store(cell + RingLayout.KEY, key);
    peer.store(cell + RingLayout.SIZE, size);
    peer.store(cell + RingLayout.ID, id);
    peer.store(cell + RingLayout.EXTRA, extra);
    peer.store(cell + RingLayout.SECOND_EXTRA, secondExtra);
    publish(cell, source, kind);
  }

  private void publish(long cell, int source, int kind) {
    peer.publish(cell + RingLayout.STAMP, RingLayout.stamp(cells++, source, kind));
    peer.wake();
  }

  private void putPayload(MemorySegment data, long offset, long bytes) {
    long start = RingLayout.payloadStart(payload, bytes);
    peer.put(ring + RingLayout.payload(start), data, offset, bytes);
    payload = RingLayout.payloadEnd(start, bytes);
  }

  private boolean fits(long bytes) {
    return cells - cellsRead < RingLayout.CELLS
        && RingLayout.payloadStart(payload, bytes) + bytes - payloadRead
            <= RingLayout.PAYLOAD_BYTES;
  }

  private boolean refresh(long bytes) {
    cellsRead = own.load(ownRing + RingLayout.CELLS_READ);
    payloadRead = own.load(ownRing + RingLayout.PAYLOAD_READ);
    return fits(bytes);
  }
}
