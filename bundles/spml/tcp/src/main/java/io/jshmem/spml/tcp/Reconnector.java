package io.jshmem.spml.tcp;

import io.jshmem.spi.Endpoint.Health;
import io.jshmem.spi.support.Sockets;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a session connected while it has frames to deliver, and tracks the target's health. It
 * tries the target's addresses in rounds. When it runs as a task, it sends the unsent frames.
 * Guarded by the reactor's lock.
 */
final class Reconnector extends Task {
  private static final long CONNECT_TICKS = Reactor.ticks(Duration.ofSeconds(1));

  /** This many rounds follow each other at once; each later round waits for a tick. */
  private static final int IMMEDIATE_ROUNDS = 8;

  final Piggyback piggyback;

  private final TcpClient client;
  private final TcpPeer target;
  private final RetransmitQueue queue;
  private final TcpHandshake.Hello hello;
  private final long timeoutTicks;

  private @Nullable ClientConnection connection;
  private Health health = Health.UNKNOWN;
  private boolean stopped;
  private long stateOffset = -1;

  /** The index of the socket that last worked, where each round starts. */
  private int preferred;

  // The current round.
  private int tried;
  private int refused;
  private boolean preferredRefused;

  // These count from the last response or acknowledgement.
  private int rounds;
  private long overdueTicks;
  private long quietTicks;

  /** How long the current connection has been silent. */
  private long waitedTicks;

  private boolean waitsForTick;
  private @Nullable Throwable lastFailure;

  /** Whether the runtime has yet to learn that the link was given up. */
  private boolean unreported;

  Reconnector(TcpClient client, TcpPeer target, RetransmitQueue queue, TcpHandshake.Hello hello) {
    this.client = client;
    this.target = target;
    this.queue = queue;
    this.hello = hello;
    this.piggyback = new Piggyback(client.server, target, hello, queue);
    this.timeoutTicks = Reactor.ticks(client.timeout);
  }

  /** Returns the offset of the {@link SessionState}, or -1 if no frame can have been sent. */
  long stateOffset() {
    return stateOffset;
  }

  Health health() {
    return health;
  }

  boolean isStopped() {
    return stopped;
  }

  @Override
  boolean run() {
    if (stopped || !queue.buffer.hasUnsent()) {
      return false;
    }
    if (!Reactor.mayDrive()) {
      client.reactor.deferAndWake(this);
      return false;
    }
    if (connection == null && !waitsForTick) {
      connect();
      return true;
    }
    if (connection != null && connection.isEstablished() && !connection.stream.isBlocked()) {
      connection.flush();
      return true;
    }
    return false;
  }

  /** Sends a sync, unless the target has responded lately or a response is due anyway. */
  void probe() {
    boolean heardLately = connection != null && quietTicks < Math.min(CONNECT_TICKS, timeoutTicks);
    if (!stopped && !heardLately && !queue.awaitsResponse()) {
      queue.sync();
      run();
    }
  }

  void stop() {
    stopped = true;
    if (connection != null) {
      connection.close();
      connection = null;
    }
    queue.buffer.rewind();
  }

  TcpHandshake.Hello hello() {
    return hello;
  }

  void onWelcome(TcpHandshake.Welcome welcome) throws ProtocolException {
    if (welcome.equals(TcpHandshake.Welcome.REFUSED)) {
      giveUp(Health.REFUSED, "has declared this PE dead");
      return;
    }
    if (welcome.stateOffset() < 0) {
      giveUp(Health.BROKEN, "has ended this route's session");
      return;
    }
    stateOffset = welcome.stateOffset();
    health = Health.HEALTHY;
    preferred = (preferred + tried) % target.sockets().size();
    startRound();
    long before = queue.buffer.released();
    queue.acknowledge(welcome.applied());
    if (queue.buffer.released() > before) {
      onProgress();
    }
  }

  void onProgress() {
    rounds = 0;
    overdueTicks = 0;
    quietTicks = 0;
    waitedTicks = 0;
  }

  void onLost(ClientConnection lost, Throwable cause) {
    connection = null;
    queue.buffer.rewind();
    attemptFailed(lost.isEstablished(), cause);
  }

  void tick() {
    quietTicks++;
    if (unreported) {
      report();
    }
    if (stopped || queue.buffer.isEmpty()) {
      return;
    }
    if (connection != null && connection.isClosed()) {
      onLost(connection, new IOException("an error came while its connection was closed"));
    }
    // A put gets no response, so only a sync can reveal that the connection is dead.
    queue.sync();
    // A silent PE on this host is only paused, as long as its port accepts connections.
    boolean mayBePaused = target.sameHost() && connection != null && connection.isConnected();
    if (!mayBePaused && ++overdueTicks > timeoutTicks) {
      giveUp(
          Health.BROKEN,
          "was not heard at "
              + target.sockets()
              + " within spml.tcp.timeout: "
              + (lastFailure == null ? "it does not answer" : lastFailure));
      return;
    }

    waitsForTick = false;
    if (connection != null && ++waitedTicks > silenceLimit(connection)) {
      connection.fail(new SocketTimeoutException("it does not answer"));
    }
    run();
  }

  /** Returns after how many silent ticks the connection is replaced. */
  private long silenceLimit(ClientConnection current) {
    if (!current.isConnected()) {
      return CONNECT_TICKS;
    }
    // If the port of a PE on this host has accepted the connection, that PE is only paused.
    return target.sameHost() && !current.isEstablished()
        ? Long.MAX_VALUE
        : Math.max(CONNECT_TICKS, timeoutTicks / 3);
  }

  private void connect() {
    InetSocketAddress socket = target.sockets().get((preferred + tried) % target.sockets().size());
    TcpAddress address = target.address();
    SocketChannel channel = null;
    ClientConnection opened = null;
    waitedTicks = 0;
    try {
      channel = SocketChannel.open(Sockets.family(socket.getAddress()));
      Sockets.prepare(channel);
      channel.connect(socket);
      ByteStream stream =
          address.usesTls()
              ? Tls.connect(channel, address.fingerprint())
              : new PlainStream(channel);
      TcpHandshake handshake = new TcpHandshake(client.region.job(), address.token());
      opened = new ClientConnection(this, queue, client.reactor, channel, stream, handshake);
      opened.open();
      connection = opened;
    } catch (IOException | RuntimeException | Error e) {
      if (opened != null) {
        opened.close();
      } else if (channel != null) {
        Sockets.closeQuietly(channel);
      }
      attemptFailed(false, e);
    }
  }

  private void attemptFailed(boolean wasEstablished, Throwable cause) {
    lastFailure = cause;

    // This means a refusal. The kernel's time-out has the same class, but ours comes first.
    if (cause instanceof ConnectException) {
      refused++;
      preferredRefused |= tried == 0 && health == Health.HEALTHY;
    }
    if (wasEstablished || ++tried == target.sockets().size()) {
      if (preferredRefused || refused == target.sockets().size()) {
        giveUp(Health.DEAD, "refuses connections at " + target.sockets());
        return;
      }
      startRound();
      waitsForTick = !queue.buffer.isEmpty() && ++rounds > IMMEDIATE_ROUNDS;
    }
    client.reactor.defer(this);
  }

  private void startRound() {
    tried = 0;
    refused = 0;
    preferredRefused = false;
  }

  private void giveUp(Health outcome, String what) {
    health = outcome;
    unreported = true;
    stop();
    report();
    client.region.job().log(System.Logger.Level.DEBUG, "tcp: PE " + target.pe() + " " + what);
  }

  /** If this throws, the next tick tries again, because calls block until the runtime has acted. */
  private void report() {
    client.reportTrouble(target.pe());
    unreported = false;
  }
}
