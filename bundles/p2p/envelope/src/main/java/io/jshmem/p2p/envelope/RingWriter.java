package io.jshmem.p2p.envelope;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.jshmem.spi.Window;
import io.jshmem.spi.support.Words;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Writes records into a peer's ring. Needs the lock. */
final class RingWriter {
  private static final VarHandle LONG = JAVA_LONG.varHandle();

  private static final int PREFETCH_CELLS = 64;

  private record Control(
      int type, int source, long key, long size, long id, long location, long flags) {}

  private final Window own;
  private final RingLayout layout;
  private final RemoteWriter peer;
  private final long ownRing;
  private final long ring;

  /** Where a cell is put together if the ring is not mapped, so that it travels as one put. */
  private final MemorySegment staging = Arena.ofAuto().allocate(RingLayout.CELL_BYTES, Long.BYTES);

  /**
   * The records without payload for which the ring had no room, kept so that a reply never blocks.
   */
  private final Queue<Control> waiting = new ArrayDeque<>();

  private long cells;
  private long payload;

  // The reader's progress as last seen, so that its cache line is fetched only when the ring seems
  // full.
  private long cellsRead;
  private long payloadRead;

  RingWriter(RingLayout layout, Window own, long ownRing, RemoteWriter peer, long ring) {
    this.own = own;
    this.ownRing = ownRing;
    this.layout = layout;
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
    long bytes = data.byteSize();
    if (bytes > RingLayout.INLINE_BYTES) {
      putPayload(data, 0, bytes);
    }
    MemorySegment mapped = peer.mapped();
    MemorySegment memory = Words.exact(mapped != null ? mapped : staging);
    long cell = mapped != null ? ring + RingLayout.cell(cells) : 0;
    if (bytes == Long.BYTES) {
      memory.set(JAVA_LONG_UNALIGNED, cell + RingLayout.INLINE, data.get(JAVA_LONG_UNALIGNED, 0));
    } else if (bytes > 0 && bytes <= RingLayout.INLINE_BYTES) {
      MemorySegment.copy(data, 0, memory, cell + RingLayout.INLINE, bytes);
    }
    publish(mapped, cell, source, RecordType.EAGER, key, bytes);
    if (mapped != null && cells % PREFETCH_CELLS == 0) {
      prefetchCells(mapped);
    }
    if (mapped != null && bytes > RingLayout.INLINE_BYTES) {
      prefetchPayload(mapped, bytes);
    }
  }

  /** Writes a chunk of a rendezvous payload, for which there must be room. */
  void chunk(long id, MemorySegment data, long offset, long bytes) {
    putPayload(data, offset, bytes);
    write(new Control(RecordType.DATA, 0, 0, bytes, id, 0, 0));
  }

  void control(int type, long key, long size, long id) {
    control(type, 0, key, size, id, 0, 0);
  }

  /** Writes a record without payload, now or as soon as there is room. */
  void control(int type, int source, long key, long size, long id, long location, long flags) {
    Control record = new Control(type, source, key, size, id, location, flags);
    if (hasRoom(0)) {
      write(record);
    } else {
      waiting.add(record);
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
    MemorySegment mapped = peer.mapped();
    MemorySegment memory = Words.exact(mapped != null ? mapped : staging);
    long cell = mapped != null ? ring + RingLayout.cell(cells) : 0;
    memory.set(JAVA_LONG_UNALIGNED, cell + RingLayout.ID, record.id);
    memory.set(JAVA_LONG_UNALIGNED, cell + RingLayout.LOCATION, record.location);
    memory.set(JAVA_LONG_UNALIGNED, cell + RingLayout.FLAGS, record.flags);
    publish(mapped, cell, record.source, record.type, record.key, record.size);
  }

  private void publish(
      @Nullable MemorySegment mapped, long cell, int source, int type, long key, long size) {
    MemorySegment memory = Words.exact(mapped != null ? mapped : staging);
    memory.set(JAVA_LONG_UNALIGNED, cell + RingLayout.KEY, key);
    memory.set(JAVA_LONG_UNALIGNED, cell + RingLayout.SIZE, size);
    long stamp = RingLayout.stamp(cells, source, type);
    if (mapped != null) {
      LONG.setRelease(memory, cell + RingLayout.STAMP, stamp);
    } else {
      long target = ring + RingLayout.cell(cells);
      peer.put(
          target + RingLayout.KEY, staging, RingLayout.KEY, RingLayout.CELL_BYTES - RingLayout.KEY);
      peer.publish(target + RingLayout.STAMP, stamp);
    }
    cells++;
    peer.wake();
  }

  /**
   * Writes to the next free cells, so that this core owns their cache lines. These misses overlap,
   * whereas each message would wait for its own at the fence with which it ends.
   */
  private void prefetchCells(MemorySegment mapped) {
    if (cells + 2 * PREFETCH_CELLS - cellsRead > RingLayout.CELLS) {
      refresh(0);
    }
    for (long number = cells + PREFETCH_CELLS;
        number < Math.min(cells + 2 * PREFETCH_CELLS, cellsRead + RingLayout.CELLS);
        number++) {
      Words.exact(mapped)
          .set(JAVA_LONG_UNALIGNED, ring + RingLayout.cell(number) + RingLayout.KEY, 0);
    }
  }

  /** Does the same for a next payload of this size, while the receiver copies the last. */
  private void prefetchPayload(MemorySegment mapped, long bytes) {
    if (fits(bytes) || refresh(bytes)) {
      long start = ring + layout.payload(layout.payloadStart(payload, bytes));
      for (int line = 0; line < (int) bytes; line += (int) RingLayout.CELL_BYTES) {
        Words.exact(mapped).set(JAVA_LONG_UNALIGNED, start + line, 0);
      }
    }
  }

  private void putPayload(MemorySegment data, long offset, long bytes) {
    long start = layout.payloadStart(payload, bytes);
    peer.put(ring + layout.payload(start), data, offset, bytes);
    payload = RingLayout.payloadEnd(start, bytes);
  }

  private boolean fits(long bytes) {
    return cells - cellsRead < RingLayout.CELLS
        && layout.payloadStart(payload, bytes) + bytes - payloadRead <= layout.payloadBytes;
  }

  private boolean refresh(long bytes) {
    cellsRead = own.load(ownRing + RingLayout.CELLS_READ);
    payloadRead = own.load(ownRing + RingLayout.PAYLOAD_READ);
    return fits(bytes);
  }
}
