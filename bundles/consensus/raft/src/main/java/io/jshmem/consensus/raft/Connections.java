package io.jshmem.consensus.raft;

import io.jshmem.spi.support.Sockets;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** Helpers that inbound and outbound connections share. */
final class Connections {
  private Connections() {}

  /**
   * Closes a connection with a reset, so that the peer cannot conclude that this node has closed.
   */
  static void reset(SocketChannel channel) {
    try {
      channel.setOption(StandardSocketOptions.SO_LINGER, 0);
    } catch (IOException _) {
      // It is closed already.
    }
    Sockets.closeQuietly(channel);
  }

  /** Moves as many bytes as fit, and returns whether the target is full. */
  static boolean fill(ByteBuffer target, ByteBuffer source) {
    int count = Math.min(target.remaining(), source.remaining());
    target.put(source.slice(source.position(), count));
    source.position(source.position() + count);
    return !target.hasRemaining();
  }
}
