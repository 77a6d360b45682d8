package io.jshmem.spml.tcp;

import java.io.IOException;
import java.math.BigInteger;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The user's choice of network interfaces, by name or subnet. Immutable. */
final class InterfaceFilter {
  /** One address of this host. */
  record Local(String name, InetAddress address) {}

  private final String text;
  private final List<Predicate<Local>> included = new ArrayList<>();
  private final List<Predicate<Local>> excluded = new ArrayList<>();

  private InterfaceFilter(String text) {
    this.text = text;
  }

  static InterfaceFilter parse(String text) {
    InterfaceFilter choice = new InterfaceFilter(text.strip());
    if (!text.isBlank()) {
      for (String part : text.split(",", -1)) {
        String rule = part.strip();
        if (rule.startsWith("^")) {
          choice.excluded.add(rule(rule.substring(1).strip()));
        } else {
          choice.included.add(rule(rule));
        }
      }
    }
    return choice;
  }

  /** Returns the addresses to listen on, in the order in which peers should try them. */
  List<InetAddress> choose(Optional<InetAddress> ofRendezvous) throws IOException {
    if (text.isEmpty()) {
      InetAddress loopback = InetAddress.getLoopbackAddress();
      return ofRendezvous.isEmpty() || ofRendezvous.get().equals(loopback)
          ? List.of(loopback)
          : List.of(loopback, ofRendezvous.get());
    }
    List<Local> all = new ArrayList<>();
    for (NetworkInterface nic : NetworkInterface.networkInterfaces().toList()) {
      if (nic.isUp()) {
        nic.inetAddresses().forEach(address -> all.add(new Local(nic.getName(), address)));
      }
    }
    return among(all);
  }

  List<InetAddress> among(List<Local> all) throws IOException {
    List<InetAddress> chosen =
        all.stream()
            // A link-local IPv6 address needs a scope, which differs from host to host.
            .filter(l -> l.address instanceof Inet4Address || !l.address.isLinkLocalAddress())
            .filter(local -> rank(local) >= 0)
            .filter(local -> excluded.stream().noneMatch(rule -> rule.test(local)))
            .sorted(
                Comparator.comparing((Local local) -> !local.address.isLoopbackAddress())
                    .thenComparingInt(this::rank)
                    .thenComparing(local -> local.address instanceof Inet6Address))
            .map(Local::address)
            .distinct()
            .toList();
    if (chosen.isEmpty()) {
      throw new IOException(
          "spml.tcp.interfaces="
              + text
              + " leaves no address; choose among "
              + all.stream().map(l -> l.name + " " + l.address.getHostAddress()).toList());
    }
    return chosen;
  }

  /** Returns the place of the first rule that includes the address, or -1. */
  private int rank(Local local) {
    for (int i = 0; i < included.size(); i++) {
      if (included.get(i).test(local)) {
        return i;
      }
    }
    return included.isEmpty() ? 0 : -1;
  }

  private static Predicate<Local> rule(String rule) {
    if (rule.matches("[A-Za-z_][\\w.@-]*(:\\d+)?")) {
      return local -> local.name.equals(rule);
    }
    try {
      int slash = rule.indexOf('/');
      byte[] network =
          InetAddress.ofLiteral(slash < 0 ? rule : rule.substring(0, slash)).getAddress();
      int all = network.length * Byte.SIZE;
      int bits = slash < 0 ? all : Integer.parseInt(rule.substring(slash + 1));
      if (bits < 0 || bits > all) {
        throw new IllegalArgumentException("a prefix of " + bits + " bits");
      }
      return local -> {
        byte[] address = local.address.getAddress();
        return address.length == network.length
            && new BigInteger(1, address).xor(new BigInteger(1, network)).bitLength() <= all - bits;
      };
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "expected names or subnets such as eth0,10.1.0.0/16,^docker0, but found '" + rule + "'",
          e);
    }
  }
}
