package io.jshmem.bootstrap.hazelcast;

import io.jshmem.spi.Rendezvous;
import io.jshmem.spi.support.Sockets;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.DatagramChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The hosts of which an open job needs a majority, and this process's claim to represent one. The
 * claim is the UDP port of the host's first listed address, which nobody reads. The kernel gives
 * that to one process at a time, and takes it back when the process ends. Thread-safe.
 */
final class ListedHosts implements AutoCloseable {
  private record Held(
      DatagramChannel port, InetSocketAddress address, Rendezvous.HostClaim claim) {}

  private final List<InetSocketAddress> hosts;
  private volatile @Nullable Held held;

  ListedHosts(List<InetSocketAddress> listed) {
    Set<String> seen = new HashSet<>();
    hosts = listed.stream().filter(address -> seen.add(address.getHostString())).toList();
  }

  int count() {
    return hosts.size();
  }

  Optional<Rendezvous.HostClaim> claim() {
    return Optional.ofNullable(held).map(Held::claim);
  }

  /** Returns the address of the claim. */
  Optional<InetSocketAddress> address() {
    return Optional.ofNullable(held).map(Held::address);
  }

  /** Returns whether this call has got a claim. It may block to resolve names. */
  synchronized boolean tryClaim() {
    for (int host = 0; held == null && host < hosts.size(); host++) {
      for (InetSocketAddress address : MemberAddresses.resolve(List.of(hosts.get(host)))) {
        DatagramChannel port = null;
        try {
          port = DatagramChannel.open();
          held =
              new Held(
                  port.bind(address), address, new Rendezvous.HostClaim(host, System.nanoTime()));
          return true;
        } catch (IOException | UnsupportedAddressTypeException anothers) {
          Optional.ofNullable(port).ifPresent(Sockets::closeQuietly);
        }
      }
    }
    return false;
  }

  @Override
  public synchronized void close() {
    Held last = held;
    held = null;
    if (last != null) {
      Sockets.closeQuietly(last.port);
    }
  }

  @Override
  public String toString() {
    return hosts.stream().map(InetSocketAddress::getHostString).toList().toString();
  }
}
