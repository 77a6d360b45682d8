package io.jshmem.spml.tcp;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The bytes that have arrived on a connection. It starts small, and grows with the traffic. */
final class ReceiveBuffer {
  private static final int MAX_READ_BYTES = 64 << 10;
  private static final int MAX_BYTES = Frame.MAX_PAYLOAD + 2 * Frame.HEADER_BYTES;

  /** For a larger message a read stops at its end, so that few bytes of the next must be moved. */
  private static final int LARGE = 16 << 10;

  private int readBytes = 512;
  private ByteBuffer buffer = allocate(readBytes);
  private MemorySegment view = MemorySegment.ofBuffer(buffer);
  private int start;
  private int end;
  private int needed;

  static ByteBuffer allocate(int bytes) {
    return ByteBuffer.allocateDirect(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /**
   * Reads once, after {@link #has} returned false. Returns the number of bytes, or -1 at the end.
   */
  int fill(ByteStream stream) throws IOException {
    int limit = needed > LARGE ? needed + Frame.HEADER_BYTES : Math.max(needed, readBytes);
    MemorySegment old = view;
    if (limit > buffer.capacity()) {
      buffer = allocate(Math.min(2 * limit, MAX_BYTES));
      view = MemorySegment.ofBuffer(buffer);
    }
    if (start < end && (start > 0 || !view.equals(old))) {
      MemorySegment.copy(old, start, view, 0, end - start);
    }
    end -= start;
    start = 0;
    int count = stream.read(buffer.limit(limit).position(end));
    end = buffer.position();
    if (wasFilled()) {
      readBytes = Math.min(2 * readBytes, MAX_READ_BYTES);
    }
    return count;
  }

  /** Returns whether the last read filled the buffer, so that more bytes may be waiting. */
  boolean wasFilled() {
    return !buffer.hasRemaining();
  }

  /** Returns whether this many bytes have arrived. If not, the next read makes room for them. */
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

  MemorySegment slice(int index, int bytes) {
    return view.asSlice(start + (long) index, bytes);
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
