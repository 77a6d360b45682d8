package io.jshmem.consensus.raft;

import io.jshmem.spi.support.Sockets;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.channels.SocketChannel;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The link to one other node: the queued messages, the connection, and whether that node has
 * closed. Any thread may queue messages and read the flags; the rest needs the network's lock.
 */
final class RaftLink {
  private static final int MAX_QUEUED_BYTES = 8 << 20;
  private static final int RETRY_MILLIS = 100;

  /** A connection is not replaced for this long after it has opened or has made progress. */
  private static final int REPLACE_MILLIS = 1000;

  private static final int IDLE_MILLIS = 60_000;

  /** A message that can wait is held back until this long after the last write. */
  private static final int HOLD_MILLIS = 5;

  /** Opens connections. */
  interface Connector {
    OutboundConnection open(RaftLink link, SocketChannel channel, RaftAddress address, long now)
        throws IOException;
  }

  private final @Nullable RaftAddress address;
  private final Connector connector;
  private final Queue<byte[]> queue = new ConcurrentLinkedQueue<>();
  private final AtomicLong queuedBytes = new AtomicLong();
  private volatile boolean wantsReconnect;
  private volatile boolean refuses;
  private volatile boolean hasEnded;
  private volatile long usedAt;
  private volatile long writtenAt = -HOLD_MILLIS;
  private volatile long heldUntil;
  private @Nullable OutboundConnection current;
  private @Nullable OutboundConnection attempt;
  private boolean hasPeerClosed;
  private long retryAt;
  private long trustedUntil;

  RaftLink(String text, Connector connector, long now) {
    this.address = RaftAddress.parse(text);
    this.connector = connector;
    refuses = address == null;
    usedAt = now;
  }

  boolean refuses() {
    return refuses;
  }

  boolean hasEnded() {
    return hasEnded;
  }

  void use(long now) {
    usedAt = now;
  }

  boolean isIdle(long now) {
    return now - usedAt > IDLE_MILLIS;
  }

  void offer(byte[] message) {
    if (address != null && !hasEnded && queuedBytes.get() < MAX_QUEUED_BYTES) {
      queuedBytes.addAndGet(RaftEntry.weight(message));
      queue.add(message);
    }
  }

  /** Holds the next message back and returns true, unless it would be written now anyway. */
  boolean hold(long now) {
    boolean holds = now < writtenAt + HOLD_MILLIS && (queue.isEmpty() || now < heldUntil);
    if (holds) {
      heldUntil = writtenAt + HOLD_MILLIS;
    }
    return holds;
  }

  /** Returns whether messages were held back. */
  boolean release() {
    boolean wasHeld = heldUntil != 0;
    heldUntil = 0;
    return wasHeld;
  }

  long heldFor(long now) {
    long left = heldUntil - now;
    return left > 0 ? left : Long.MAX_VALUE;
  }

  /** Asks for a new connection. The old one is used until then, as the peer may only be paused. */
  void requestReconnect() {
    wantsReconnect = true;
  }

  /** Called when the peer's connection to this node has ended cleanly. Probes the peer's port. */
  void onPeerClosed(long now) {
    hasPeerClosed = true;
    usedAt = now;
    retryAt = now;
    reset();
  }

  /** Called when the peer has opened a connection to this node, which shows that it is alive. */
  void onPeerConnected(long now) {
    hasPeerClosed = false;
    refuses = address == null;
    retryAt = now;
  }

  /** Returns whether it waits for a time rather than for a socket. */
  boolean isConnecting() {
    return attempt != null || (current == null && wantsConnection());
  }

  boolean hasBacklog() {
    return current != null ? current.isBackedUp() : attempt != null && !queue.isEmpty();
  }

  /** Connects and writes as far as that is due. */
  void service(long now) {
    if (attempt != null && attempt.isOverdue(now)) {
      fail(attempt, false, now);
    }
    boolean replaces = wantsReconnect && now >= trustedUntil;
    wantsReconnect = false;
    if (attempt == null && now >= retryAt && (current == null ? wantsConnection() : replaces)) {
      connect(now);
    }
    if (now >= heldUntil) {
      var _ = write(now);
    }
  }

  /** Writes the queued messages, and returns whether the kernel has taken them all. */
  boolean write(long now) {
    OutboundConnection connection = current;
    if (connection != null && !queue.isEmpty() && !connection.isBackedUp()) {
      writtenAt = now;
      try {
        connection.write(this::take);
      } catch (IOException _) {
        fail(connection, false, now);
      }
    }
    return current != null && !current.isBackedUp();
  }

  /** Serves a connection whose socket is ready. */
  void ready(OutboundConnection connection, long now) {
    try {
      if (connection == attempt) {
        if (!connection.advanceHandshake()) {
          return;
        }
        attempt = null;
        reset();
        current = connection;
        refuses = false;
        hasPeerClosed = false;
      } else if (connection.isBroken()) {
        fail(connection, false, now);
        return;
      }
      trustedUntil = now + REPLACE_MILLIS;
      connection.write(this::take);
    } catch (IOException e) {
      fail(connection, e instanceof ConnectException, now);
    }
  }

  void reset() {
    if (current != null) {
      Connections.reset(current.channel);
    }
    if (attempt != null) {
      Connections.reset(attempt.channel);
    }
    current = null;
    attempt = null;
  }

  private boolean wantsConnection() {
    return address != null && !hasEnded && (hasPeerClosed || !queue.isEmpty());
  }

  private void connect(long now) {
    RaftAddress target = address;
    if (target == null) {
      return;
    }
    SocketChannel channel = null;
    try {
      channel = SocketChannel.open(Sockets.family(target.socket().getAddress()));
      OutboundConnection opened = connector.open(this, channel, target, now);
      attempt = opened;
      opened.connect(target.socket());
    } catch (IOException | UnsupportedOperationException e) {
      if (channel != null) {
        Connections.reset(channel);
      }
      attemptFailed(e instanceof ConnectException, now);
    }
  }

  private void fail(OutboundConnection connection, boolean isRefused, long now) {
    Connections.reset(connection.channel);
    if (connection == attempt) {
      attemptFailed(isRefused, now);
    } else {
      current = null;
    }
  }

  private void attemptFailed(boolean isRefused, long now) {
    attempt = null;
    // A dying process may close its port a moment after its connections.
    retryAt = now + (hasPeerClosed ? RETRY_MILLIS / 4 : RETRY_MILLIS);
    refuses = isRefused;
    if (isRefused && hasPeerClosed) {
      hasEnded = true;
    }
    while (current == null && take() != null) {
      // Drop the queued messages. They are stale, and their senders repeat what still matters.
    }
  }

  private byte @Nullable [] take() {
    byte[] message = queue.poll();
    if (message != null) {
      queuedBytes.addAndGet(-RaftEntry.weight(message));
    }
    return message;
  }
}
