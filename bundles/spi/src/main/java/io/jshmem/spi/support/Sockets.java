package io.jshmem.spi.support;

import java.io.Closeable;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;

/** Sets up and closes the channels of the components that use TCP. */
public final class Sockets {
  private Sockets() {}

  /** Returns the family of the channel to open for an address. */
  public static ProtocolFamily family(InetAddress address) {
    return address instanceof Inet4Address
        ? StandardProtocolFamily.INET
        : StandardProtocolFamily.INET6;
  }

  /** Turns Nagle's algorithm off, and makes a channel non-blocking, so no interrupt closes it. */
  public static void prepare(SocketChannel channel) throws IOException {
    channel.configureBlocking(false);
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
  }

  /** Closes a channel or a selector whose unsent data are no longer wanted. */
  public static void closeQuietly(Closeable resource) {
    try {
      resource.close();
    } catch (IOException _) {
      // The descriptor is released all the same.
    }
  }
}
