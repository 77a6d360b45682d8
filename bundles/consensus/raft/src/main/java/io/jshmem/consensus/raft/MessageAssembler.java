package io.jshmem.consensus.raft;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Cuts a connection's decrypted stream into messages, each of which follows its length. */
final class MessageAssembler {
  /** A longer message gets its memory as its bytes arrive, so a wrong length costs little. */
  static final int FIRST_BYTES = 1 << 20;

  private final ByteBuffer header = ByteBuffer.allocate(Integer.BYTES);
  private @Nullable ByteBuffer message;
  private int length;

  /** Consumes the next part of the stream, and passes on the messages that it completes. */
  void read(ByteBuffer stream, Consumer<byte[]> receiver) throws IOException {
    while (stream.hasRemaining()) {
      ByteBuffer body = message;
      if (body == null) {
        if (!Connections.fill(header, stream)) {
          return;
        }
        length = header.getInt(0);
        header.clear();
        if (length < 0) {
          throw new IOException("a message cannot have " + length + " bytes");
        }
        body = ByteBuffer.allocate(Math.min(length, FIRST_BYTES));
      }
      if (!Connections.fill(body, stream)) {
        message = body;
      } else if (body.capacity() < length) {
        message =
            ByteBuffer.allocate((int) Math.min(length, 4L * body.capacity())).put(body.flip());
      } else {
        message = null;
        receiver.accept(body.array());
      }
    }
  }
}
