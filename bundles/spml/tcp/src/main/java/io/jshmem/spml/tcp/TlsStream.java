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
  private final SocketChannel channel;
  private final SSLEngine engine;
  private final ByteBuffer nothing = ByteBuffer.allocate(0);

  // Between calls each of these is ready to be read from.
  private final ByteBuffer received;
  private final ByteBuffer decrypted;
  private final ByteBuffer encrypted;

  private boolean ended;

  TlsStream(SocketChannel channel, SSLEngine engine) throws SSLException {
    this.channel = channel;
    this.engine = engine;
    int record = engine.getSession().getPacketBufferSize();
    received = ByteBuffer.allocate(record).flip();
    decrypted = ByteBuffer.allocate(record).flip();
    encrypted = ByteBuffer.allocate(record).flip();
    engine.beginHandshake();
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    int start = into.position();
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
    flush();
    while (from.hasRemaining() && !isBlocked() && encrypt(from)) {
      flush();
    }
  }

  @Override
  public void write(ByteBuffer first, ByteBuffer second) throws IOException {
    write(first);
    if (!first.hasRemaining()) {
      write(second);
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
          if (isBlocked() || !encrypt(nothing)) {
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

  /** Encrypts one record, and returns whether it could. */
  private boolean encrypt(ByteBuffer from) throws IOException {
    SSLEngineResult result = engine.wrap(from, encrypted.clear());
    encrypted.flip();
    if (result.getStatus() != Status.OK) {
      throw new SSLException("TLS cannot send: " + result.getStatus());
    }
    return result.bytesProduced() > 0;
  }

  /** Decrypts one record or reads more of it, and returns whether it made progress. */
  private boolean decrypt() throws IOException {
    flush();
    SSLEngineResult result = engine.unwrap(received, decrypted.clear());
    decrypted.flip();
    return switch (result.getStatus()) {
      case OK -> result.bytesConsumed() > 0;
      case BUFFER_UNDERFLOW -> receive();
      case BUFFER_OVERFLOW, CLOSED ->
          throw new SSLException("TLS cannot receive: " + result.getStatus());
    };
  }

  private boolean receive() throws IOException {
    if (!received.compact().hasRemaining()) {
      throw new SSLException("a TLS record is larger than " + received.capacity() + " bytes");
    }
    int count = channel.read(received);
    received.flip();
    ended = count < 0;
    return count > 0;
  }
}
