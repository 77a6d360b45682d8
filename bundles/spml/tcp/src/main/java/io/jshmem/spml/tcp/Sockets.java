package io.jshmem.spml.tcp;

import java.io.Closeable;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;

/** What listening and connecting have in common. */
final class Sockets {
  private Sockets() {}

  static ProtocolFamily family(InetAddress address) {
    return address instanceof Inet4Address
        ? StandardProtocolFamily.INET
        : StandardProtocolFamily.INET6;
  }

  /**
   * Makes a channel non-blocking, which also keeps an interrupt of the thread that uses it from
   * closing it.
   */
  static void prepare(SocketChannel channel) throws IOException {
    channel.configureBlocking(false);
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
  }

  static void discard(Closeable resource) {
    try {
      resource.close();
    } catch (IOException _) {
      // The descriptor is released all the same, and nothing in it is wanted any more.
    }
  }
}
