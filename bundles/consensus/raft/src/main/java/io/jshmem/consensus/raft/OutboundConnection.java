package io.jshmem.consensus.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.spi.support.Sockets;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A connection that this node opens to send on: the other side of an {@link InboundConnection}. */
final class OutboundConnection {
  private static final int CONNECT_TIMEOUT_MILLIS = 1000;
  private static final int HANDSHAKE_TIMEOUT_MILLIS = 2000;

  final RaftLink link;
  final SocketChannel channel;
  final long openedAt;
  private final SelectionKey key;
  private final RaftHandshake handshake;
  private final byte[] hello;
  private final ByteBuffer welcome = ByteBuffer.allocate(RaftHandshake.BYTES);
  private final ByteBuffer plain = ByteBuffer.allocate(RecordCipher.MAX_PLAIN_BYTES);
  private final ByteBuffer wire = ByteBuffer.allocate(RecordCipher.MAX_RECORD_BYTES).limit(0);
  private ByteBuffer message;
  private @Nullable RecordCipher cipher;
  private boolean isConnected;

  OutboundConnection(
      RaftLink link,
      SocketChannel channel,
      Selector selector,
      RaftHandshake handshake,
      String self,
      long now)
      throws IOException {
    this.link = link;
    this.channel = channel;
    this.handshake = handshake;
    openedAt = now;
    hello = handshake.hello();
    message = ByteBuffer.wrap(self.getBytes(UTF_8));
    plain.putInt(message.remaining());
    Sockets.prepare(channel);
    key = channel.register(selector, SelectionKey.OP_CONNECT, this);
  }

  void connect(InetSocketAddress socket) throws IOException {
    if (channel.connect(socket)) {
      sendHello();
    }
  }

  boolean isOverdue(long now) {
    return now - openedAt > (isConnected ? HANDSHAKE_TIMEOUT_MILLIS : CONNECT_TIMEOUT_MILLIS);
  }

  /**
   * Advances the handshake, and returns whether it is done.
   *
   * @throws ConnectException if nothing listens at the address, or another program does
   */
  boolean advanceHandshake() throws IOException {
    if (!isConnected) {
      if (channel.finishConnect()) {
        sendHello();
      }
      return false;
    }
    if (channel.read(welcome) >= 0 && welcome.hasRemaining()) {
      return false;
    }
    if (!handshake.isWelcome(welcome.array(), hello)) {
      throw new ConnectException("another program listens there");
    }
    cipher = handshake.cipher(hello, welcome.array());
    return true;
  }

  /** Nothing follows the welcome, so a connection that can be read is broken. */
  boolean isBroken() throws IOException {
    return channel.read(welcome.clear()) != 0;
  }

  boolean isBackedUp() {
    return wire.hasRemaining();
  }

  /** Writes until the socket is full or there are no more messages. */
  void write(Supplier<byte @Nullable []> messages) throws IOException {
    while (wire.hasRemaining() || sealNext(messages)) {
      channel.write(wire);
      if (wire.hasRemaining()) {
        key.interestOps(SelectionKey.OP_READ | SelectionKey.OP_WRITE);
        return;
      }
    }
    key.interestOps(SelectionKey.OP_READ);
  }

  private boolean sealNext(Supplier<byte @Nullable []> messages) throws IOException {
    while (!Connections.fill(plain, message) && plain.remaining() >= Integer.BYTES) {
      byte[] next = messages.get();
      message = ByteBuffer.wrap(next == null ? new byte[0] : next);
      if (next == null) {
        break;
      }
      plain.putInt(next.length);
    }
    if (plain.position() == 0 || cipher == null) {
      return false;
    }
    cipher.seal(plain.flip(), wire.clear());
    plain.clear();
    wire.flip();
    return true;
  }

  private void sendHello() throws IOException {
    isConnected = true;
    key.interestOps(SelectionKey.OP_READ);
    if (channel.write(ByteBuffer.wrap(hello)) < hello.length) {
      throw new IOException("a new connection has no room for the hello");
    }
  }
}
