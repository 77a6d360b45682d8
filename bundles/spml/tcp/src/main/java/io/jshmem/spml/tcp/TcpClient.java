package io.jshmem.spml.tcp;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.spi.Region;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the endpoints of a transport share. Under the reactor's lock. */
final class TcpClient {
  final Region region;
  final Reactor reactor;
  final Duration timeout;

  private final Set<TcpEndpoint> used = new LinkedHashSet<>();
  private final Map<Integer, BitSet> lanes = new HashMap<>();
  private final long start = ByteBuffer.wrap(RandomBytes.bytes(Long.BYTES)).getLong();
  private long lastSession;
  private boolean closing;
  private volatile boolean closed;

  TcpClient(Region region, Reactor reactor) {
    this.region = region;
    this.reactor = reactor;
    this.timeout = region.job().get(TcpComponent.TIMEOUT);
  }

  static ShmemException closedTransport() {
    return new ShmemException("the transport tcp was closed, so its routes cannot be used");
  }

  /** Returns a new session in the first free lane to a PE. */
  TcpHandshake.Hello nextHello(int pe) {
    int index = lanes.computeIfAbsent(pe, _ -> new BitSet()).nextClearBit(0);
    return new TcpHandshake.Hello(
        new SessionSlot(region.job().pe(), region.incarnation(), start, index), pe, ++lastSession);
  }

  /** Notes an endpoint's first use, which takes its lane. */
  void enlist(TcpEndpoint endpoint, TcpHandshake.Hello hello) {
    requireNonNull(lanes.get(hello.target())).set(hello.lane().index());
    used.add(endpoint);
  }

  void discharge(TcpEndpoint endpoint, TcpHandshake.Hello hello) {
    used.remove(endpoint);
    requireNonNull(lanes.get(hello.target())).clear(hello.lane().index());
  }

  void reportTrouble(int pe) {
    if (!closing) {
      region.reportTrouble(pe);
    }
  }

  void tick() {
    used.forEach(TcpEndpoint::tick);
  }

  boolean isClosed() {
    return closed;
  }

  /** Gives what is outstanding this long to arrive, and then ends every endpoint. */
  void close(Duration grace) {
    closing = true;
    used.forEach(TcpEndpoint::hurry);
    reactor.linger(() -> used.stream().noneMatch(TcpEndpoint::isDelivering), grace);
    closed = true;
    List.copyOf(used).forEach(endpoint -> endpoint.abandon(TcpClient::closedTransport));
  }
}
