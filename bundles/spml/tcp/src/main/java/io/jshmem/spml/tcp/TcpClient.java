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

/** The state that a transport's endpoints share. Guarded by the reactor's lock. */
final class TcpClient {
  final Region region;
  final Reactor reactor;
  final TcpServer server;
  final Duration timeout;

  private final Set<TcpEndpoint> used = new LinkedHashSet<>();
  private final Map<Integer, BitSet> slots = new HashMap<>();
  private final long start = ByteBuffer.wrap(RandomBytes.bytes(Long.BYTES)).getLong();
  private long lastSession;
  private boolean closing;
  private volatile boolean closed;

  TcpClient(Region region, Reactor reactor, TcpServer server) {
    this.server = server;
    this.region = region;
    this.reactor = reactor;
    this.timeout = region.job().get(TcpComponent.TIMEOUT);
  }

  static ShmemException closedTransport() {
    return new ShmemException("the transport tcp was closed, so its routes cannot be used");
  }

  /** Returns the hello of a new session, in the first free slot at a PE. */
  TcpHandshake.Hello nextHello(int pe) {
    int index = slots.computeIfAbsent(pe, _ -> new BitSet()).nextClearBit(0);
    return new TcpHandshake.Hello(
        new SessionSlot(region.job().pe(), region.incarnation(), start, index), pe, ++lastSession);
  }

  /** Registers an endpoint at its first use, and takes its session slot. */
  void register(TcpEndpoint endpoint, TcpHandshake.Hello hello) {
    requireNonNull(slots.get(hello.target())).set(hello.slot().index());
    used.add(endpoint);
  }

  void unregister(TcpEndpoint endpoint, TcpHandshake.Hello hello) {
    used.remove(endpoint);
    requireNonNull(slots.get(hello.target())).clear(hello.slot().index());
  }

  void reportTrouble(int pe) {
    if (!closing) {
      region.reportTrouble(pe);
    }
  }

  void tick() {
    used.forEach(TcpEndpoint::tick);
  }

  /** Sends a PE the frames that may have been lost with a connection of that PE. */
  void resendCopies(int pe) {
    used.forEach(endpoint -> endpoint.resendCopies(pe));
  }

  boolean isClosed() {
    return closed;
  }

  /** Waits at most this long for outstanding frames to arrive, and then ends every endpoint. */
  void close(Duration grace) {
    closing = true;
    used.forEach(TcpEndpoint::requestAcknowledgement);
    reactor.driveUntil(() -> used.stream().noneMatch(TcpEndpoint::isDelivering), grace);
    closed = true;
    List.copyOf(used).forEach(endpoint -> endpoint.abandon(TcpClient::closedTransport));
  }
}
