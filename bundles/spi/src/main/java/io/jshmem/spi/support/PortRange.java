package io.jshmem.spi.support;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The ports on which a component may listen. Port 0 stands for any free port. */
public record PortRange(int first, int last) {
  private static final int HIGHEST = 65_535;

  /** Parses a port, a range such as {@code 7000-7063}, or a blank text for any free port. */
  public static PortRange parse(String text) {
    if (text.isBlank()) {
      return new PortRange(0, 0);
    }
    Matcher range = Pattern.compile("(\\d{1,5})(?:\\h*-\\h*(\\d{1,5}))?").matcher(text.strip());
    if (range.matches()) {
      int first = Integer.parseInt(range.group(1));
      int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
      if (first >= 1 && first <= last && last <= HIGHEST) {
        return new PortRange(first, last);
      }
    }
    throw new IllegalArgumentException(
        "expected a port or a range such as 7000-7063, from 1 to " + HIGHEST);
  }

  /**
   * Returns a non-blocking channel that listens on the first free port of the range.
   *
   * @param parameters names the settings that the user should check if no port can be bound
   */
  public ServerSocketChannel listen(InetAddress address, int backlog, String parameters)
      throws IOException {
    for (int port = first; ; port++) {
      ServerSocketChannel channel = ServerSocketChannel.open(Sockets.family(address));
      try {
        channel.bind(new InetSocketAddress(address, port), backlog).configureBlocking(false);
        return channel;
      } catch (IOException e) {
        channel.close();
        if (port == last) {
          String ports = first == 0 ? "" : " from " + first + " to " + last;
          throw new IOException(
              "no port of %s%s can be bound (%s); check %s"
                  .formatted(address.getHostAddress(), ports, e.getMessage(), parameters),
              e);
        }
      }
    }
  }
}
