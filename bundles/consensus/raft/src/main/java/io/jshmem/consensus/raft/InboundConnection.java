package io.jshmem.consensus.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A connection on which another node sends to this one. It carries messages, each after its length;
 * the first is the sender's address. This node writes only the welcome to it.
 */
final class InboundConnection {
  /** So that one busy sender does not hold up the others. */
  private static final int MAX_READS = 16;

  final SocketChannel channel;
  private final RaftHandshake handshake;
  private final ByteBuffer hello = ByteBuffer.allocate(RaftHandshake.BYTES);
  private final MessageAssembler messages = new MessageAssembler();
  private @Nullable RecordCipher cipher;
  private ByteBuffer wire = ByteBuffer.allocate(0);
  private ByteBuffer plain = ByteBuffer.allocate(0);

  private @Nullable String sender;
  private long activeAt;

  InboundConnection(SocketChannel channel, RaftHandshake handshake, long now) {
    this.channel = channel;
    this.handshake = handshake;
    activeAt = now;
  }

  /** Returns the sender's address, or null until the sender is authenticated. */
  @Nullable String sender() {
    return sender;
  }

  /** Returns when it was accepted, or when the last genuine record came. */
  long activeAt() {
    return activeAt;
  }

  /**
   * Reads what has arrived. Returns false at a clean end of the stream, or if the hello is wrong.
   */
  boolean read(Consumer<Network.Packet> inbox, long now) throws IOException {
    RecordCipher records = cipher;
    if (records == null) {
      return channel.read(hello) >= 0 && (hello.hasRemaining() || welcome());
    }
    for (int i = 0; i < MAX_READS; i++) {
      int count = channel.read(wire);
      if (count <= 0) {
        return count == 0;
      }
      boolean mayHaveMore = !wire.hasRemaining();
      wire.flip();
      while (records.open(wire, plain.clear())) {
        activeAt = now;
        messages.read(plain.flip(), message -> receive(message, inbox));
      }
      wire.compact();
      if (!mayHaveMore) {
        break;
      }
    }
    return true;
  }

  private boolean welcome() throws IOException {
    if (!handshake.isHello(hello.array())) {
      return false;
    }
    byte[] welcome = handshake.welcome(hello.array());
    if (channel.write(ByteBuffer.wrap(welcome)) < welcome.length) {
      throw new IOException("a new connection has no room for the welcome");
    }
    cipher = handshake.cipher(hello.array(), welcome);
    wire = ByteBuffer.allocate(RecordCipher.MAX_RECORD_BYTES);
    plain = ByteBuffer.allocate(RecordCipher.MAX_RECORD_BYTES);
    return true;
  }

  private void receive(byte[] message, Consumer<Network.Packet> inbox) {
    if (sender == null) {
      sender = new String(message, UTF_8);
    } else {
      inbox.accept(new Network.Packet(sender, message));
    }
  }
}
