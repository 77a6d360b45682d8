package io.jshmem.spml.tcp;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The bytes of a session's unacknowledged frames, in a ring that grows up to a limit. The socket is
 * written straight from it, and from the {@link BorrowedPayload}s. Positions count all bytes of the
 * session, and never wrap.
 */
final class SendBuffer {
  private static final int MIN_BYTES = 1 << 10;
  private static final int MAX_BYTES = 1 << 20;

  /** After so many payloads the other connections and threads get their turn. */
  private static final int PAYLOADS_PER_TURN = 2;

  final PayloadQueue borrowed = new PayloadQueue();

  /** At first it has room for one sync, which is all that many sessions ever send. */
  private ByteBuffer ring = ByteBuffer.allocate(32).order(ByteOrder.LITTLE_ENDIAN);

  private MemorySegment view = MemorySegment.ofBuffer(ring);

  /** A duplicate of the ring, whose position and limit mark the next write to the socket. */
  private ByteBuffer window = ring.duplicate();

  private int capacity = ring.capacity();

  /** The position of the ring's first byte. */
  private long origin;

  private long start;
  private long sent;

  /** Up to here the frames have gone ahead by {@link Piggyback}, so they need not be sent soon. */
  private long copied;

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

  /** Returns the position up to which the frames have been written. */
  long sent() {
    return sent;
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
    return newBytes() > 0 || borrowed.firstUnsent() != null;
  }

  /** Returns whether an unacknowledged frame has been written to the session's connection. */
  boolean hasSent() {
    return sent > start;
  }

  /** Returns the size of the frames that have been neither sent nor copied. */
  long newBytes() {
    return end - Math.max(sent, copied);
  }

  void copyNewTo(ByteBuffer out) {
    int bytes = (int) newBytes();
    int at = index(end - bytes);
    int first = Math.min(bytes, capacity - at);
    out.put(out.position(), ring, at, first).put(out.position() + first, ring, 0, bytes - first);
    out.position(out.position() + bytes);
    copied = end;
  }

  /** Makes the frames that were copied due again, because the copies may be lost. */
  void forgetCopies() {
    copied = 0;
  }

  boolean hasRoom(int bytes) {
    return end - start + bytes <= capacity;
  }

  /**
   * Returns the ring size at which this many more bytes fit, or 0 if it need not or cannot grow.
   */
  int growthFor(int bytes) {
    long needed = end - start + bytes;
    return needed > capacity && needed <= MAX_BYTES
        ? Math.max(MIN_BYTES, Integer.highestOneBit((int) needed - 1) << 1)
        : 0;
  }

  /** Moves to a larger ring, unless another thread has grown it as far meanwhile. */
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
    end += Frame.storedBytes(head);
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
      // Restart at the ring's first byte, so that round trips stay on the same cache lines.
      origin = end;
    }
    for (; released < sequence; released++) {
      start += Frame.storedBytes(longAt(start));
    }
    sent = Math.max(sent, start);
    borrowed.release(start);
  }

  /** Makes all frames unsent, for a new connection. */
  void rewind() {
    sent = start;
    forgetCopies();
    borrowed.rewind();
  }

  /** Writes until the socket is full, all is sent, or its turn is over. */
  void writeTo(ByteStream stream) throws IOException {
    for (int payloads = 0; hasUnsent() && payloads < PAYLOADS_PER_TURN; ) {
      BorrowedPayload payload = borrowed.firstUnsent();
      int at = index(sent);
      long stop = at + (payload == null ? end : payload.after) - sent;
      window.limit((int) Math.min(capacity, stop)).position(at);
      if (payload == null || stop > capacity) {
        stream.write(window);
      } else if (write(stream, payload)) {
        borrowed.markSent(payload);
        payloads++;
      } else {
        sent += window.position() - at;
        return;
      }
      sent += window.position() - at;
      if (window.hasRemaining()) {
        return;
      }
    }
  }

  /** Writes the window and then a payload, and returns whether the socket took them whole. */
  private boolean write(ByteStream stream, BorrowedPayload payload) throws IOException {
    if (!Frame.borrows(longAt(payload.after - Frame.HEADER_BYTES))) {
      stream.write(window);
      return !window.hasRemaining();
    }
    if (!payload.isCancelled && payload.data.scope().isAlive()) {
      stream.write(window, payload.unsent);
      return !payload.unsent.hasRemaining();
    }
    // The frame keeps its number, as one that writes nothing. A part of it may have been sent, so
    // the session goes on with a new connection. After an IOException it would write to this once
    // more.
    ring.putLong(index(payload.after - Frame.HEADER_BYTES), Frame.head(Frame.WAKE, 0));
    payload.isCancelled = true;
    throw new IllegalStateException("the source of a put is gone");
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
