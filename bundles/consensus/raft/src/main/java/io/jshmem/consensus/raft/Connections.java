package io.jshmem.consensus.raft;

import java.io.Closeable;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** What accepted and opened connections have in common. */
final class Connections {
  private Connections() {}

  static ProtocolFamily family(InetAddress address) {
    return address instanceof Inet4Address
        ? StandardProtocolFamily.INET
        : StandardProtocolFamily.INET6;
  }

  /** Drops a connection so that the other side cannot take it for the end of this one. */
  static void reset(SocketChannel channel) {
    try {
      channel.setOption(StandardSocketOptions.SO_LINGER, 0);
    } catch (IOException _) {
      // It is closed already.
    }
    close(channel);
  }

  static void close(Closeable resource) {
    try {
      resource.close();
    } catch (IOException _) {
      // The descriptor is released all the same.
    }
  }

  /** Moves as many bytes as fit, and returns whether the target is full. */
  static boolean fill(ByteBuffer target, ByteBuffer source) {
    int count = Math.min(target.remaining(), source.remaining());
    target.put(source.slice(source.position(), count));
    source.position(source.position() + count);
    return !target.hasRemaining();
  }
}
