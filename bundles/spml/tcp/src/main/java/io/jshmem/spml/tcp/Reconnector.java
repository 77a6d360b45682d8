package io.jshmem.spml.tcp;

import io.jshmem.spi.Endpoint.Health;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a session connected while it has frames to deliver, and judges the target's health. As a
 * chore it sends what is unsent. Under the reactor's lock.
 */
final class Reconnector extends Task {
  private static final long CONNECT_TICKS = Reactor.ticks(Duration.ofSeconds(1));

  /** So many rounds over the addresses follow each other at once; later ones wait for a tick. */
  private static final int EAGER_ROUNDS = 8;

  private final TcpClient client;
  private final TcpPeer target;
  private final RetransmitQueue backlog;
  private final TcpHandshake.Hello hello;
  private final long timeoutTicks;

  private @Nullable ClientConnection connection;
  private Health health = Health.UNKNOWN;
  private boolean stopped;
  private long ledger = -1;

  /** The index of the socket that last worked, where each round starts. */
  private int favourite;

  // The current round.
  private int tried;
  private int refused;
  private boolean favouriteRefused;

  // Since the target last got further.
  private int rounds;
  private long overdueTicks;
  private long quietTicks;

  /** How long the current connection has brought nothing. */
  private long waitedTicks;

  private boolean resting;
  private @Nullable Throwable lastFailure;

  /** Whether the runtime has yet to learn that the link was given up. */
  private boolean unreported;

  Reconnector(TcpClient client, TcpPeer target, RetransmitQueue backlog, TcpHandshake.Hello hello) {
    this.client = client;
    this.target = target;
    this.backlog = backlog;
    this.hello = hello;
    this.timeoutTicks = Reactor.ticks(client.timeout);
  }

  /** Returns the offset of the session's ledger, or -1 if no frame can have been sent. */
  long ledger() {
    return ledger;
  }

  Health health() {
    return health;
  }

  boolean isStopped() {
    return stopped;
  }

  @Override
  boolean run() {
    if (stopped || !backlog.log.hasUnsent()) {
      return false;
    }
    if (!Reactor.mayDrive()) {
      client.reactor.expedite(this);
      return false;
    }
    if (connection == null && !resting) {
      dial();
      return true;
    }
    if (connection != null && connection.isWelcome() && !connection.wire.isBlocked()) {
      connection.flush();
      return true;
    }
    return false;
  }

  /** Asks for a sign of life, unless the target was heard lately or owes one already. */
  void probe() {
    boolean heardLately = connection != null && quietTicks < Math.min(CONNECT_TICKS, timeoutTicks);
    if (!stopped && !heardLately && !backlog.awaitsAnswer()) {
      backlog.sync();
      run();
    }
  }

  void stop() {
    stopped = true;
    if (connection != null) {
      connection.close();
      connection = null;
    }
    backlog.log.rewind();
  }

  TcpHandshake.Hello hello() {
    return hello;
  }

  void welcomed(TcpHandshake.Welcome welcome) throws ProtocolException {
    if (welcome.equals(TcpHandshake.Welcome.REFUSED)) {
      giveUp(Health.REFUSED, "has declared this PE dead");
      return;
    }
    if (welcome.ledger() < 0) {
      giveUp(Health.BROKEN, "has ended this route's session");
      return;
    }
    ledger = welcome.ledger();
    health = Health.WELL;
    favourite = (favourite + tried) % target.sockets().size();
    startRound();
    long before = backlog.log.released();
    backlog.confirm(welcome.applied());
    if (backlog.log.released() > before) {
      heard();
    }
  }

  void heard() {
    rounds = 0;
    overdueTicks = 0;
    quietTicks = 0;
    waitedTicks = 0;
  }

  void lost(ClientConnection lost, Throwable cause) {
    connection = null;
    backlog.log.rewind();
    attemptFailed(lost.isWelcome(), cause);
  }

  void tick() {
    quietTicks++;
    if (unreported) {
      report();
    }
    if (stopped || backlog.log.isEmpty()) {
      return;
    }
    if (connection != null && connection.isClosed()) {
      lost(connection, new IOException("an error came while its connection was closed"));
    }
    // Only a question shows that a link has gone silent under a lone put.
    backlog.sync();
    // A neighbour's silence is a pause, for as long as its kernel takes connections.
    boolean mayBePaused = target.neighbour() && connection != null && connection.isConnected();
    if (!mayBePaused && ++overdueTicks > timeoutTicks) {
      giveUp(
          Health.BROKEN,
          "was not heard at "
              + target.sockets()
              + " within spml.tcp.timeout: "
              + (lastFailure == null ? "it does not answer" : lastFailure));
      return;
    }

    resting = false;
    if (connection != null && ++waitedTicks > deadline(connection)) {
      connection.fail(new SocketTimeoutException("it does not answer"));
    }
    run();
  }

  /** Returns after how many silent ticks another connection is the better bet. */
  private long deadline(ClientConnection current) {
    if (!current.isConnected()) {
      return CONNECT_TICKS;
    }
    // A neighbour whose kernel has taken a new connection is only paused.
    return target.neighbour() && !current.isWelcome()
        ? Long.MAX_VALUE
        : Math.max(CONNECT_TICKS, timeoutTicks / 3);
  }

  private void dial() {
    InetSocketAddress socket = target.sockets().get((favourite + tried) % target.sockets().size());
    TcpAddress address = target.address();
    SocketChannel channel = null;
    ClientConnection opened = null;
    waitedTicks = 0;
    try {
      channel = SocketChannel.open(Sockets.family(socket.getAddress()));
      Sockets.prepare(channel);
      channel.connect(socket);
      ByteStream wire =
          address.usesTls()
              ? Tls.connect(channel, address.fingerprint())
              : new PlainStream(channel);
      TcpHandshake handshake = new TcpHandshake(client.region.job(), address.token());
      opened = new ClientConnection(this, backlog, client.reactor, channel, wire, handshake);
      opened.open();
      connection = opened;
    } catch (IOException | RuntimeException | Error e) {
      if (opened != null) {
        opened.close();
      } else if (channel != null) {
        Sockets.discard(channel);
      }
      attemptFailed(false, e);
    }
  }

  private void attemptFailed(boolean wasWelcome, Throwable cause) {
    lastFailure = cause;

    // The kernel's own time-out, which has the same class, comes long after ours.
    if (cause instanceof ConnectException) {
      refused++;
      favouriteRefused |= tried == 0 && health == Health.WELL;
    }
    if (wasWelcome || ++tried == target.sockets().size()) {
      if (favouriteRefused || refused == target.sockets().size()) {
        giveUp(Health.DEAD, "refuses connections at " + target.sockets());
        return;
      }
      startRound();
      resting = !backlog.log.isEmpty() && ++rounds > EAGER_ROUNDS;
    }
    client.reactor.defer(this);
  }

  private void startRound() {
    tried = 0;
    refused = 0;
    favouriteRefused = false;
  }

  private void giveUp(Health verdict, String what) {
    health = verdict;
    unreported = true;
    stop();
    report();
    client.region.job().log(System.Logger.Level.DEBUG, "tcp: PE " + target.pe() + " " + what);
  }

  /** If this fails the next tick tries again, as the calls wait until the runtime has decided. */
  private void report() {
    client.reportTrouble(target.pe());
    unreported = false;
  }
}
