package io.jshmem.spml.tcp;

import io.jshmem.ShmemException;
import io.jshmem.spi.Job;
import io.jshmem.spi.Region;
import io.jshmem.spi.support.Sockets;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Listens, and keeps the accepted connections. Guarded by the reactor's lock. */
final class TcpServer {
  /** How many connections may be unauthenticated at once, beyond one for each PE. */
  static final int MAX_UNAUTHENTICATED = 64;

  private static final long HANDSHAKE_TICKS = Reactor.ticks(Duration.ofSeconds(10));

  private static final long NEVER = Long.MAX_VALUE;

  private final Job job;
  private final Reactor reactor;
  private final String token;
  private final @Nullable Tls tls;
  private final long timeoutTicks;
  private final List<SelectionKey> listeners = new ArrayList<>();
  final SessionTable sessions;

  /** The connections still in their handshake, oldest first, with the tick at which each came. */
  private final SequencedMap<ServerConnection, Long> unauthenticated = new LinkedHashMap<>();

  /** The authenticated connections, with their sources. */
  private final Map<ServerConnection, Integer> peers = new HashMap<>();

  private final Map<Integer, ServerConnection> newestBySource = new HashMap<>();
  private IntConsumer onDisconnect = _ -> {};
  private boolean closing;
  private long ticks;
  private boolean hasFailedToAccept;

  /** The tick since which no connection could be accepted. */
  private long failingSince = NEVER;

  TcpServer(Region region, Reactor reactor, String token, @Nullable Tls tls) {
    this.job = region.job();
    this.reactor = reactor;
    this.token = token;
    this.tls = tls;
    this.sessions = new SessionTable(region);
    this.timeoutTicks = Reactor.ticks(job.get(TcpComponent.TIMEOUT));
  }

  InetSocketAddress listen(InetAddress address) throws IOException {
    ServerSocketChannel channel =
        job.get(TcpComponent.PORTS)
            .listen(address, 2 * maxUnauthenticated(), "spml.tcp.ports and spml.tcp.interfaces");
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

  /** Returns the session of an authenticated connection, or null if that session has ended. */
  @Nullable ServerSession admit(ServerConnection connection, TcpHandshake.Hello hello) {
    ServerSession session = sessions.admit(hello);
    if (session != null) {
      unauthenticated.remove(connection);
      peers.put(connection, hello.slot().source());
      newestBySource.put(hello.slot().source(), connection);
      session.attach(connection);
    }
    return session;
  }

  void whenPeerDisconnects(IntConsumer action) {
    onDisconnect = action;
  }

  /**
   * Returns a connection that a PE has opened, unless it is plain and the way there is encrypted.
   */
  @Nullable ServerConnection connectionFrom(TcpPeer peer) {
    return tls == null && peer.address().usesTls() ? null : newestBySource.get(peer.pe());
  }

  /** Returns a session whose frames may be applied. */
  @Nullable ServerSession openSession(SessionSlot slot, long number) {
    return closing ? null : sessions.find(slot, number);
  }

  void forget(ServerConnection connection, Throwable cause) {
    unauthenticated.remove(connection);
    Integer source = peers.remove(connection);
    boolean authenticated = source != null;
    if (source != null) {
      newestBySource.remove(source, connection);
      onDisconnect.accept(source);
    }
    // Outsiders must not be able to fill the log, and a source reconnects by itself.
    boolean serious =
        cause instanceof ShmemException
            || (authenticated
                && (cause instanceof ProtocolException || !(cause instanceof IOException)));
    job.log(
        serious ? System.Logger.Level.WARNING : System.Logger.Level.DEBUG,
        "tcp dropped a connection from "
            + (authenticated ? "a PE: " : "an unauthenticated client: ")
            + cause);
  }

  void tick() {
    ticks++;
    long handshakeTicks = Math.min(HANDSHAKE_TICKS, timeoutTicks);
    while (!unauthenticated.isEmpty()
        && ticks - unauthenticated.firstEntry().getValue() > handshakeTicks) {
      dropOldestUnauthenticated("it did not authenticate in time");
    }
    watchListeners(SelectionKey.OP_ACCEPT);
  }

  /** Stops listening and applying frames, and tells each peer the last frame that was applied. */
  void announceClose() {
    closing = true;
    stopListening();
    while (!unauthenticated.isEmpty()) {
      dropOldestUnauthenticated("the transport closes");
    }
    List.copyOf(peers.keySet()).forEach(ServerConnection::announceClose);
  }

  boolean hasNoPeers() {
    return peers.isEmpty();
  }

  private int maxUnauthenticated() {
    return MAX_UNAUTHENTICATED + job.size();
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
      if (unauthenticated.size() >= maxUnauthenticated()) {
        dropOldestUnauthenticated("too many connections are unauthenticated");
      }
      Sockets.prepare(channel);
      ByteStream stream = tls == null ? new PlainStream(channel) : tls.accept(channel);
      connection =
          new ServerConnection(this, reactor, channel, stream, new TcpHandshake(job, token));
      connection.open();
      unauthenticated.put(connection, ticks);
    } catch (IOException | RuntimeException | Error e) {
      // Left open, it would keep its source waiting for the challenge.
      Sockets.closeQuietly(channel);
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
    if (ticks - failingSince > timeoutTicks) {
      stopListening();
      job.log(System.Logger.Level.ERROR, "tcp gives up accepting a connection" + reason);
    } else if (!hasFailedToAccept) {
      // Warn only once, or outsiders could fill the log.
      hasFailedToAccept = true;
      job.log(
          System.Logger.Level.WARNING, "tcp cannot accept a connection, and keeps trying" + reason);
    }
  }

  private void stopListening() {
    listeners.forEach(key -> Sockets.closeQuietly(key.channel()));
    listeners.clear();
  }

  private void watchListeners(int interest) {
    for (SelectionKey key : listeners) {
      reactor.watch(key, interest);
    }
  }

  private void dropOldestUnauthenticated(String why) {
    unauthenticated.pollFirstEntry().getKey().fail(new IOException(why));
  }
}
