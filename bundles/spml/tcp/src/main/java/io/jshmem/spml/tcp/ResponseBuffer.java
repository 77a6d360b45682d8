package io.jshmem.spml.tcp;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** The handshake's messages and the answers that are still to be written to a connection. */
final class ResponseBuffer {
  /** Larger answers go to the socket straight from the region. */
  private static final int MOST_COPIED = 8 << 10;

  private static final int FULL = 32 << 10;

  private final ByteStream wire;
  private ByteBuffer buffer = ReceiveBuffer.allocate(256);

  ResponseBuffer(ByteStream wire) {
    this.wire = wire;
  }

  /** Returns whether no more should be added for now, having tried to make room. */
  boolean isFull() throws IOException {
    return buffer.position() >= FULL && !flush();
  }

  void add(byte[] message) {
    makeRoom(message.length);
    buffer.put(message);
  }

  void answer(long sequence) {
    header(0, sequence);
  }

  void answer(long sequence, long word) {
    header(Long.BYTES, sequence);
    buffer.putLong(word);
  }

  void answer(long sequence, MemorySegment data) throws IOException {
    ByteBuffer payload = data.asByteBuffer();
    header(data.byteSize(), sequence);
    if (payload.remaining() > MOST_COPIED) {
      wire.write(buffer.flip(), payload);
      buffer.compact();
    }
    makeRoom(payload.remaining());
    buffer.put(payload);
  }

  void farewell(long applied) {
    header(Response.FAREWELL, applied);
  }

  /** Writes what the socket takes, and returns whether that was all. */
  boolean flush() throws IOException {
    if (buffer.position() == 0) {
      wire.flush();
      return true;
    }
    wire.write(buffer.flip());
    return buffer.compact().position() == 0;
  }

  private void header(long length, long sequence) {
    makeRoom(Response.HEADER_BYTES + Long.BYTES);
    buffer.putLong(length).putLong(sequence);
  }

  private void makeRoom(int bytes) {
    if (buffer.remaining() < bytes) {
      buffer = ReceiveBuffer.allocate(2 * (buffer.position() + bytes)).put(buffer.flip());
    }
  }
}
