package io.jshmem.spml.tcp;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A stream of bytes over a non-blocking socket, plain or encrypted. Guarded by the reactor's lock.
 */
interface ByteStream {
  /**
   * Reads what has arrived, and returns the number of bytes, or -1 at the end. It holds bytes back
   * only if the buffer is full.
   */
  int read(ByteBuffer into) throws IOException;

  /** Writes as much as can be written now. */
  void write(ByteBuffer from) throws IOException;

  /** Writes as much of the two buffers, in turn, as can be written now. */
  void write(ByteBuffer first, ByteBuffer second) throws IOException;

  /** Writes what it has accepted earlier and still holds. */
  void flush() throws IOException;

  /** Returns whether the socket refused bytes at the last write, and so should be watched. */
  boolean isBlocked();
}
