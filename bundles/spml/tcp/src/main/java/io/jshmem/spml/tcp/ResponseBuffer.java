package io.jshmem.spml.tcp;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** The handshake messages and responses that have yet to be written to a connection. */
final class ResponseBuffer {
  /** Larger responses go to the socket straight from the region. */
  private static final int MAX_COPIED_BYTES = 8 << 10;

  private static final int FULL = 32 << 10;

  private final ByteStream stream;
  private ByteBuffer buffer = ReceiveBuffer.allocate(256);

  ResponseBuffer(ByteStream stream) {
    this.stream = stream;
  }

  /**
   * Returns whether the buffer is full even after a flush, so that nothing more should be added.
   */
  boolean isFull() throws IOException {
    return buffer.position() >= FULL && !flush();
  }

  void add(byte[] message) {
    reserve(message.length).put(message);
  }

  /** Returns the buffer, with room for a message that the caller adds. */
  ByteBuffer reserve(int bytes) {
    makeRoom(bytes);
    return buffer;
  }

  void respond(long sequence) {
    header(0, sequence);
  }

  void respond(long sequence, long word) {
    header(Long.BYTES, sequence);
    buffer.putLong(word);
  }

  void respond(long sequence, MemorySegment data) throws IOException {
    ByteBuffer payload = data.asByteBuffer();
    header(data.byteSize(), sequence);
    if (payload.remaining() > MAX_COPIED_BYTES) {
      stream.write(buffer.flip(), payload);
      buffer.compact();
    }
    makeRoom(payload.remaining());
    buffer.put(payload);
  }

  /** Adds a response, and returns its body for the caller to fill. */
  MemorySegment respondWith(long sequence, int bytes) {
    header(bytes, sequence);
    MemorySegment body = MemorySegment.ofBuffer(reserve(bytes)).asSlice(0, bytes);
    buffer.position(buffer.position() + bytes);
    return body;
  }

  void announceClose(long applied) {
    header(Response.CLOSING, applied);
  }

  /** Writes what the socket takes, and returns whether that was all. */
  boolean flush() throws IOException {
    if (buffer.position() == 0) {
      stream.flush();
      return true;
    }
    stream.write(buffer.flip());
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
