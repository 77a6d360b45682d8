package io.jshmem.spml.tcp;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;

/** A stream encrypted with TLS. Reads and writes drive the TLS handshake before they carry data. */
final class TlsStream implements ByteStream {
  /** Large transfers make the buffers grow to so many records, each batch being one system call. */
  private static final int MOST_RECORDS = 16;

  private final SocketChannel channel;
  private final int recordBytes;
  private final SSLEngine engine;
  private final ByteBuffer nothing = ByteBuffer.allocate(0);

  // Between calls each of these is ready to be read from.
  private ByteBuffer received;
  private final ByteBuffer decrypted;
  private ByteBuffer encrypted;

  private boolean ended;

  /** Whether this read has found the socket empty, so that asking it again would be in vain. */
  private boolean isDrained;

  TlsStream(SocketChannel channel, SSLEngine engine) throws SSLException {
    this.channel = channel;
    this.engine = engine;
    recordBytes = engine.getSession().getPacketBufferSize();
    received = ByteBuffer.allocate(recordBytes).flip();
    decrypted = ByteBuffer.allocate(recordBytes).flip();
    encrypted = ByteBuffer.allocate(recordBytes).flip();
    engine.beginHandshake();
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    int start = into.position();
    isDrained = false;
    do {
      int count = Math.min(decrypted.remaining(), into.remaining());
      into.put(into.position(), decrypted, decrypted.position(), count);
      into.position(into.position() + count);
      decrypted.position(decrypted.position() + count);
    } while (into.hasRemaining() && !ended && decrypt());
    return ended && into.position() == start ? -1 : into.position() - start;
  }

  @Override
  public void write(ByteBuffer from) throws IOException {
    write(nothing, from);
  }

  @Override
  public void write(ByteBuffer first, ByteBuffer second) throws IOException {
    flush();
    while ((first.hasRemaining() || second.hasRemaining())
        && !isBlocked()
        && encrypt(first, second)) {
      flush();
    }
  }

  @Override
  public void flush() throws IOException {
    while (true) {
      if (encrypted.hasRemaining()) {
        channel.write(encrypted);
      }
      switch (engine.getHandshakeStatus()) {
        case NEED_TASK -> engine.getDelegatedTask().run();
        case NEED_WRAP -> {
          if (isBlocked() || !encrypt(nothing, nothing)) {
            return;
          }
        }
        default -> {
          return;
        }
      }
    }
  }

  @Override
  public boolean isBlocked() {
    return encrypted.hasRemaining();
  }

  /** Encrypts as many records as fit, and returns whether there was one. */
  private boolean encrypt(ByteBuffer first, ByteBuffer second) throws IOException {
    if (second.remaining() > encrypted.capacity()) {
      encrypted = larger(encrypted);
    }
    ByteBuffer[] from = {first, second};
    encrypted.clear();
    try {
      SSLEngineResult result;
      do {
        result = engine.wrap(from, encrypted);
        if (result.getStatus() != Status.OK) {
          throw new SSLException("TLS cannot send: " + result.getStatus());
        }
      } while (result.bytesConsumed() > 0
          && second.hasRemaining()
          && encrypted.remaining() >= recordBytes);
    } finally {
      encrypted.flip();
    }
    return encrypted.hasRemaining();
  }

  /** Returns a buffer of twice the size with the same bytes, unless it is large enough. */
  private ByteBuffer larger(ByteBuffer buffer) {
    return buffer.capacity() < MOST_RECORDS * recordBytes
        ? ByteBuffer.allocate(2 * buffer.capacity()).put(buffer).flip()
        : buffer;
  }

  /** Decrypts one record or reads more of it, and returns whether it made progress. */
  private boolean decrypt() throws IOException {
    flush();
    SSLEngineResult result = engine.unwrap(received, decrypted.clear());
    decrypted.flip();
    return switch (result.getStatus()) {
      case OK -> result.bytesConsumed() > 0;
      case BUFFER_UNDERFLOW -> !isDrained && receive();
      case BUFFER_OVERFLOW, CLOSED ->
          throw new SSLException("TLS cannot receive: " + result.getStatus());
    };
  }

  private boolean receive() throws IOException {
    if (received.limit() == received.capacity()) {
      received = larger(received);
    }
    if (!received.compact().hasRemaining()) {
      throw new SSLException("a TLS record is larger than " + received.capacity() + " bytes");
    }
    int count = channel.read(received);
    isDrained = received.hasRemaining();
    received.flip();
    ended = count < 0;
    return count > 0;
  }
}
