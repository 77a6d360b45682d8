package io.jshmem.bootstrap.hazelcast;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.DatagramChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses and resolves {@code bootstrap.hazelcast.members}, and finds this host's own address. */
final class MemberAddresses {
  private static final int DEFAULT_PORT = 5701;
  private static final Pattern ADDRESS =
      Pattern.compile("(?:\\[([\\p{XDigit}:.]+)\\]|([\\w.-]+))(?::(\\d{1,5}))?");

  private MemberAddresses() {}

  /**
   * Resolves no name, since that may block, and a name may exist only once its host has started.
   */
  static List<InetSocketAddress> parse(String text) {
    return Arrays.stream(text.replaceAll("\\h*:\\h*", ":").split("[\\s\\h,]+", -1))
        .filter(item -> !item.isEmpty())
        .map(item -> parseOne(item.toLowerCase(Locale.ROOT)))
        .distinct()
        .toList();
  }

  /** Returns the addresses whose names resolve now. */
  static List<InetSocketAddress> resolve(List<InetSocketAddress> listed) {
    return listed.stream()
        .map(address -> new InetSocketAddress(address.getHostString(), address.getPort()))
        .filter(address -> !address.isUnresolved())
        .toList();
  }

  static String show(InetSocketAddress address) {
    String host =
        address.isUnresolved() ? address.getHostString() : address.getAddress().getHostAddress();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }

  static void tryBinding(InetSocketAddress address) throws IOException {
    try (Socket socket = new Socket()) {
      // Like the member, so that the lingering connections of an earlier job do not count.
      socket.setReuseAddress(true);
      socket.bind(address);
    }
  }

  /** Returns the listed address that is this host's, or else the one it reaches the first from. */
  static Optional<InetAddress> own(List<InetSocketAddress> members) {
    List<InetAddress> sources =
        members.stream()
            .map(MemberAddresses::localAddressTowards)
            .flatMap(Optional::stream)
            .toList();
    return members.stream()
        .map(InetSocketAddress::getAddress)
        .filter(sources::contains)
        .findFirst()
        .or(() -> sources.stream().findFirst());
  }

  /** Returns the address from which this host reaches another. No packet is sent. */
  private static Optional<InetAddress> localAddressTowards(InetSocketAddress address) {
    try (DatagramChannel channel = DatagramChannel.open()) {
      return Optional.of(channel.connect(address).socket().getLocalAddress());
    } catch (IOException | UnsupportedAddressTypeException e) {
      return Optional.empty();
    }
  }

  private static InetSocketAddress parseOne(String item) {
    Matcher address = ADDRESS.matcher(item);
    if (address.matches()) {
      String host = address.group(1) != null ? address.group(1) : address.group(2);
      int port = address.group(3) == null ? DEFAULT_PORT : Integer.parseInt(address.group(3));
      if (host.matches("[0.:]+")) {
        throw new IllegalArgumentException(
            host
                + " stands for every interface; name the address at which the others reach a host");
      }
      if (port >= 1 && port <= 65_535) {
        return InetSocketAddress.createUnresolved(host, port);
      }
    }
    throw new IllegalArgumentException(
        "expected addresses such as node1, 10.0.0.5:5701 or [fd00::5]:5701, not " + item);
  }
}
