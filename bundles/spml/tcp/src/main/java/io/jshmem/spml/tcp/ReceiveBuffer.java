package io.jshmem.spml.tcp;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The bytes that have arrived on a connection. It starts small, and grows with the traffic. */
final class ReceiveBuffer {
  private static final int MOST_AT_ONCE = 64 << 10;
  private static final int MOST_BYTES = Frame.MOST_PAYLOAD + 2 * Frame.HEADER_BYTES;

  /** Beyond this size a message is read up to its end, so that little of the next must be moved. */
  private static final int LARGE = 16 << 10;

  private int atOnce = 512;
  private ByteBuffer buffer = allocate(atOnce);
  private MemorySegment view = MemorySegment.ofBuffer(buffer);
  private int start;
  private int end;
  private int needed;

  static ByteBuffer allocate(int bytes) {
    return ByteBuffer.allocateDirect(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Reads once, after {@link #has} has said no. Returns the number of bytes, or -1 at the end. */
  int fill(ByteStream wire) throws IOException {
    int limit = needed > LARGE ? needed + Frame.HEADER_BYTES : Math.max(needed, atOnce);
    MemorySegment old = view;
    if (limit > buffer.capacity()) {
      buffer = allocate(Math.min(2 * limit, MOST_BYTES));
      view = MemorySegment.ofBuffer(buffer);
    }
    if (start < end && (start > 0 || !view.equals(old))) {
      MemorySegment.copy(old, start, view, 0, end - start);
    }
    end -= start;
    start = 0;
    int count = wire.read(buffer.limit(limit).position(end));
    end = buffer.position();
    if (wasFilled()) {
      atOnce = Math.min(2 * atOnce, MOST_AT_ONCE);
    }
    return count;
  }

  /** Returns whether the last read took all that it could, so that more may be waiting. */
  boolean wasFilled() {
    return !buffer.hasRemaining();
  }

  /** Returns whether so many bytes are here. If not, the next read makes room for them. */
  boolean has(int bytes) {
    needed = bytes;
    return end - start >= bytes;
  }

  long longAt(int index) {
    return buffer.getLong(start + index);
  }

  void copy(int index, MemorySegment into, long offset, int bytes) {
    MemorySegment.copy(view, start + index, into, offset, bytes);
  }

  byte[] take(int count) {
    byte[] bytes = new byte[count];
    buffer.get(start, bytes);
    skip(count);
    return bytes;
  }

  void skip(int bytes) {
    start += bytes;
  }

  void discard() {
    start = end;
  }
}
