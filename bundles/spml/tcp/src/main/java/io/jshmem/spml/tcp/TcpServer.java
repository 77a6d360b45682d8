package io.jshmem.spml.tcp;

import io.jshmem.ShmemException;
import io.jshmem.spi.Region;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Listens, and keeps the connections that come in. Under the reactor's lock. */
final class TcpServer {
  /** How many connections may be unproven, beyond one for each PE. */
  static final int MOST_STRANGERS = 64;

  private static final Duration LONGEST_HANDSHAKE = Duration.ofSeconds(10);

  private static final long NEVER = Long.MAX_VALUE;

  private final Region region;
  private final Reactor reactor;
  private final String token;
  private final @Nullable Tls tls;
  private final long handshakeTicks;
  private final List<SelectionKey> listeners = new ArrayList<>();
  final SessionTable sessions;

  /** The connections that have proved nothing yet, the oldest first, and when each came. */
  private final SequencedMap<ServerConnection, Long> strangers = new LinkedHashMap<>();

  private final Set<ServerConnection> peers = new HashSet<>();
  private long ticks;
  private boolean hasFailedToAccept;

  /** The tick since which no connection could be accepted. */
  private long failingSince = NEVER;

  TcpServer(Region region, Reactor reactor, String token, @Nullable Tls tls) {
    this.region = region;
    this.reactor = reactor;
    this.token = token;
    this.tls = tls;
    this.sessions = new SessionTable(region);
    this.handshakeTicks =
        Math.min(
            Reactor.ticks(LONGEST_HANDSHAKE),
            Reactor.ticks(region.job().get(TcpComponent.TIMEOUT)));
  }

  InetSocketAddress listen(InetAddress address) throws IOException {
    ServerSocketChannel channel =
        region.job().get(TcpComponent.PORTS).listen(address, 2 * mostStrangers());
    Task accepting =
        new Task() {
          @Override
          boolean run() {
            return accept(channel);
          }
        };
    listeners.add(reactor.register(channel, SelectionKey.OP_ACCEPT, accepting));
    return (InetSocketAddress) channel.getLocalAddress();
  }

  /** Returns the session of a connection that has proved itself, or null if that is over. */
  @Nullable ServerSession admit(ServerConnection connection, TcpHandshake.Hello hello) {
    ServerSession session = sessions.admit(hello);
    if (session != null) {
      strangers.remove(connection);
      peers.add(connection);
      session.attach(connection);
    }
    return session;
  }

  void forget(ServerConnection connection, Throwable cause) {
    strangers.remove(connection);
    boolean proven = peers.remove(connection);
    // Strangers must not be able to fill the log, and a lost connection mends itself.
    boolean serious =
        cause instanceof ShmemException
            || (proven && (cause instanceof ProtocolException || !(cause instanceof IOException)));
    region
        .job()
        .log(
            serious ? System.Logger.Level.WARNING : System.Logger.Level.DEBUG,
            "tcp dropped a connection from " + (proven ? "a PE: " : "a stranger: ") + cause);
  }

  void tick() {
    ticks++;
    while (!strangers.isEmpty() && ticks - strangers.firstEntry().getValue() > handshakeTicks) {
      dropOldestStranger("it did not prove itself in time");
    }
    watchListeners(SelectionKey.OP_ACCEPT);
  }

  /** Stops listening and applying, and tells each peer how far its frames got. */
  void sayFarewell() {
    stopListening();
    while (!strangers.isEmpty()) {
      dropOldestStranger("the transport closes");
    }
    List.copyOf(peers).forEach(ServerConnection::sayFarewell);
  }

  boolean isDeserted() {
    return peers.isEmpty();
  }

  private int mostStrangers() {
    return MOST_STRANGERS + region.job().size();
  }

  private boolean accept(ServerSocketChannel listener) {
    SocketChannel channel;
    try {
      channel = listener.accept();
    } catch (IOException e) {
      // Out of descriptors, most likely. Trying again before the next tick would only spin.
      watchListeners(0);
      noteFailureToAccept(e);
      return false;
    }
    failingSince = NEVER;
    if (channel == null) {
      return false;
    }
    ServerConnection connection = null;
    try {
      if (strangers.size() >= mostStrangers()) {
        dropOldestStranger("too many connections are unproven");
      }
      Sockets.prepare(channel);
      ByteStream wire = tls == null ? new PlainStream(channel) : tls.accept(channel);
      connection =
          new ServerConnection(this, reactor, channel, wire, new TcpHandshake(region.job(), token));
      connection.open();
      strangers.put(connection, ticks);
    } catch (IOException | RuntimeException | Error e) {
      // Left open, it would keep its source waiting for the challenge.
      Sockets.discard(channel);
      if (connection != null) {
        connection.fail(e);
      }
    }
    return true;
  }

  /** A peer whose connection is not accepted takes this PE for paused, and would wait for ever. */
  private void noteFailureToAccept(IOException cause) {
    String reason =
        " (" + cause + "); it needs one for each peer, within the limit on open files (ulimit -n)";
    failingSince = Math.min(failingSince, ticks);
    if (ticks - failingSince > Reactor.ticks(region.job().get(TcpComponent.TIMEOUT))) {
      stopListening();
      region.job().log(System.Logger.Level.ERROR, "tcp gives up accepting a connection" + reason);
    } else if (!hasFailedToAccept) {
      // Once is enough, or strangers could fill the log.
      hasFailedToAccept = true;
      region
          .job()
          .log(
              System.Logger.Level.WARNING,
              "tcp cannot accept a connection, and keeps trying" + reason);
    }
  }

  private void stopListening() {
    listeners.forEach(key -> Sockets.discard(key.channel()));
    listeners.clear();
  }

  private void watchListeners(int interest) {
    for (SelectionKey key : listeners) {
      reactor.watch(key, interest);
    }
  }

  private void dropOldestStranger(String why) {
    strangers.pollFirstEntry().getKey().fail(new IOException(why));
  }
}
