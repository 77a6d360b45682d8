package io.jshmem.spml.tcp;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.spi.Region;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** What the endpoints of a transport share. Under the reactor's lock. */
final class Client {
  /** Session numbers only rise, also from one version of the bundle to the next. */
  private static final String LAST_SESSION = "tcp.session";

  final Region region;
  final Reactor reactor;
  final Duration timeout;

  private final Set<TcpEndpoint> used = new LinkedHashSet<>();
  private final Map<Integer, NavigableSet<Long>> liveSessions = new HashMap<>();
  private boolean closing;
  private volatile boolean closed;

  Client(Region region, Reactor reactor) {
    this.region = region;
    this.reactor = reactor;
    this.timeout = region.job().get(TcpComponent.TIMEOUT);
  }

  static ShmemException closedTransport() {
    return new ShmemException("the transport tcp was closed, so its routes cannot be used");
  }

  /** Notes an endpoint's first use, and returns the number of its session. */
  long enlist(TcpEndpoint endpoint, int pe) {
    long session = Long.parseLong(region.notes().getOrDefault(LAST_SESSION, "0")) + 1;
    region.notes().put(LAST_SESSION, Long.toString(session));
    liveSessions.computeIfAbsent(pe, _ -> new TreeSet<>()).add(session);
    used.add(endpoint);
    return session;
  }

  void discharge(TcpEndpoint endpoint, int pe, long session) {
    if (used.remove(endpoint)) {
      requireNonNull(liveSessions.get(pe)).remove(session);
    }
  }

  long oldestSession(int pe) {
    return requireNonNull(liveSessions.get(pe)).first();
  }

  void reportTrouble(int pe, String what) {
    if (!closing) {
      region.job().log(System.Logger.Level.DEBUG, "tcp: PE " + pe + " " + what);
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
    List.copyOf(used).forEach(endpoint -> endpoint.abandon(Client::closedTransport));
  }
}
