package io.jshmem.spml.tcp;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The frames of a session that are not acknowledged yet, in a ring that grows up to a bound. It is
 * the send buffer too. Positions count the session's bytes, and never wrap.
 */
final class SendBuffer {
  private static final int LEAST_BYTES = 1 << 10;
  private static final int MOST_BYTES = 1 << 20;

  /** At first it holds just a sync, which is all that many sessions ever send. */
  private ByteBuffer ring = ByteBuffer.allocate(32).order(ByteOrder.LITTLE_ENDIAN);

  private MemorySegment view = MemorySegment.ofBuffer(ring);

  /** The ring again, with the position and limit of a write. */
  private ByteBuffer window = ring.duplicate();

  private int capacity = ring.capacity();

  /** The position of the ring's first byte. */
  private long origin;

  private long start;
  private long sent;
  private long end;
  private long released;
  private long last;

  /** Returns the position of the oldest frame. */
  long start() {
    return start;
  }

  long end() {
    return end;
  }

  /** Returns the number of the newest frame that is acknowledged. */
  long released() {
    return released;
  }

  /** Returns the number of the newest frame. */
  long last() {
    return last;
  }

  boolean isEmpty() {
    return start == end;
  }

  boolean hasUnsent() {
    return sent < end;
  }

  boolean hasRoom(int bytes) {
    return end - start + bytes <= capacity;
  }

  /** Returns the size of a ring in which so many more bytes fit, or 0 if growing is no help. */
  int growthFor(int bytes) {
    long needed = end - start + bytes;
    return needed > capacity && needed <= MOST_BYTES
        ? Math.max(LEAST_BYTES, Integer.highestOneBit((int) needed - 1) << 1)
        : 0;
  }

  /** Moves to another ring, unless it has moved to one as large meanwhile. */
  void growInto(ByteBuffer larger) {
    int size = larger.capacity();
    if (size > capacity) {
      MemorySegment largerView = MemorySegment.ofBuffer(larger);
      ByteBuffer largerWindow = larger.duplicate();
      copy(start, largerView, (int) (end - start));
      ring = larger;
      view = largerView;
      window = largerWindow;
      capacity = size;
      origin = start;
    }
  }

  /** Writes a word of the body of the frame that is appended next. */
  void setBody(int field, long value) {
    ring.putLong(index(end + field), value);
  }

  /** Writes the payload of the frame that is appended next. */
  void setPayload(MemorySegment source, long offset, int bytes) {
    int at = index(end + Frame.HEADER_BYTES);
    int first = Math.min(bytes, capacity - at);
    MemorySegment.copy(source, offset, view, at, first);
    if (first < bytes) {
      MemorySegment.copy(source, offset + first, view, 0, bytes - first);
    }
  }

  /** Adds a frame for which there is room, and returns its number. */
  long append(long head, long offset) {
    setBody(Frame.HEAD, head);
    setBody(Frame.SEQUENCE, last + 1);
    setBody(Frame.OFFSET, offset);
    end += Frame.bytes(head);
    return ++last;
  }

  long longAt(long position) {
    return ring.getLong(index(position));
  }

  MemorySegment copyOf(long position, int bytes) {
    MemorySegment copy = MemorySegment.ofArray(new byte[bytes]);
    copy(position, copy, bytes);
    return copy;
  }

  /** Drops the frames up to this number. */
  void release(long sequence) {
    if (sequence == last) {
      released = last;
      start = end;
      // Starting over keeps a session that waits for each answer on the same cache lines.
      origin = end;
    }
    for (; released < sequence; released++) {
      start += Frame.bytes(longAt(start));
    }
    sent = Math.max(sent, start);
  }

  /** Makes all frames unsent, for a new connection. */
  void rewind() {
    sent = start;
  }

  void writeTo(ByteStream wire) throws IOException {
    while (sent < end) {
      int at = index(sent);
      wire.write(window.limit((int) Math.min(capacity, at + end - sent)).position(at));
      sent += window.position() - at;
      if (window.hasRemaining()) {
        return;
      }
    }
  }

  private int index(long position) {
    return (int) (position - origin) & (capacity - 1);
  }

  private void copy(long position, MemorySegment into, int bytes) {
    int at = index(position);
    int first = Math.min(bytes, capacity - at);
    MemorySegment.copy(view, at, into, 0, first);
    MemorySegment.copy(view, 0, into, first, bytes - first);
  }
}
