package io.jshmem.consensus.raft;

import io.jshmem.ShmemException;
import io.jshmem.spi.support.PortRange;
import io.jshmem.spi.support.ServiceThreads;
import io.jshmem.spi.support.Sockets;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Queue;
import java.util.SequencedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The log's own connections, authenticated and encrypted, and served by one thread.
 *
 * <p>A connection carries messages one way only. Its sender never has unread data, so the kernel
 * closes it cleanly when the sender dies, whereas a live node always resets a connection that it
 * drops. A firewall can reset and refuse connections, but does not close one cleanly. So a node has
 * certainly closed if its stream has ended cleanly and its port then refuses connections.
 */
final class TcpNetwork implements Network {
  private static final int TOKEN_BYTES = 16;
  private static final int MAX_INBOX_BYTES = 64 << 20;
  private static final int CONNECTING_TICK_MILLIS = 25;
  private static final int IDLE_TICK_MILLIS = 500;

  /** How long a close waits for the last messages to reach the kernel. */
  private static final int LINGER_MILLIS = 250;

  private final SecureRandom random = new SecureRandom();
  private final long openedAt = System.nanoTime();
  private final Map<String, RaftLink> links = new ConcurrentHashMap<>();
  private final Queue<Packet> inbox = new ConcurrentLinkedQueue<>();
  private final AtomicLong inboxBytes = new AtomicLong();
  private final Selector selector;
  private final byte[] jobKey;
  private final Runnable wake;
  private final Runnable poll;
  private final String address;
  private final Acceptor acceptor;
  private final Thread thread;

  /** Held for the links' connections. A sender only tries it, so it never waits. */
  private final ReentrantLock lock = new ReentrantLock();

  /** The links with messages since the last flush, that of the latest sender first. */
  private final SequencedSet<RaftLink> unflushed = new LinkedHashSet<>();

  private String latestSender = "";

  private volatile long closesAt = Long.MAX_VALUE;
  private volatile @Nullable Throwable failure;

  private TcpNetwork(
      ServerSocketChannel listener, Selector selector, byte[] jobKey, Runnable poll, Runnable wake)
      throws IOException {
    this.selector = selector;
    this.jobKey = jobKey;
    this.wake = wake;
    this.poll = poll;
    byte[] bytes = new byte[TOKEN_BYTES];
    random.nextBytes(bytes);
    String token = HexFormat.of().formatHex(bytes);
    address = new RaftAddress((InetSocketAddress) listener.getLocalAddress(), token).text();
    RaftHandshake handshake = new RaftHandshake(jobKey, token, random);
    acceptor = new Acceptor(listener, selector, handshake, this::link, this::deliver);
    thread = Thread.ofPlatform().name("jshmem-raft").daemon().unstarted(this::run);
  }

  /**
   * Starts to listen.
   *
   * @param poll is run by the network's thread when messages have arrived, and may receive them
   * @param wake asks another thread to receive them
   */
  static TcpNetwork open(
      InetAddress local, PortRange ports, byte[] jobKey, Runnable poll, Runnable wake)
      throws IOException {
    Selector selector = Selector.open();
    ServerSocketChannel listener = null;
    try {
      listener = ports.listen(local, Acceptor.MAX_UNAUTHENTICATED, "consensus.raft.ports");
      TcpNetwork network = new TcpNetwork(listener, selector, jobKey, poll, wake);
      network.thread.start();
      return network;
    } catch (IOException | RuntimeException | Error e) {
      if (listener != null) {
        Sockets.closeQuietly(listener);
      }
      Sockets.closeQuietly(selector);
      throw e;
    }
  }

  @Override
  public String address() {
    return address;
  }

  @Override
  public void send(String to, byte[] message) {
    RaftLink link = link(to);
    link.use(now());
    var _ = link.release();
    link.offer(message);
    if (to.equals(latestSender)) {
      unflushed.addFirst(link);
    } else {
      unflushed.add(link);
    }
  }

  @Override
  public void sendLater(String to, byte[] message) {
    RaftLink link = link(to);
    if (!link.hold(now())) {
      send(to, message);
      return;
    }
    link.offer(message);
    if (!Thread.currentThread().equals(thread)) {
      selector.wakeup();
    }
  }

  @Override
  public void release() {
    for (RaftLink link : links.values()) {
      if (link.release()) {
        unflushed.add(link);
      }
    }
  }

  /** Writes on the calling thread, and leaves to the network's only what cannot go at once. */
  @Override
  public void flush() {
    if (unflushed.isEmpty()) {
      return;
    }
    boolean isWritten = lock.tryLock();
    if (isWritten) {
      try {
        for (RaftLink link : unflushed) {
          isWritten &= link.write(now());
        }
      } finally {
        lock.unlock();
      }
    }
    unflushed.clear();
    if (!isWritten) {
      selector.wakeup();
    }
  }

  @Override
  public @Nullable Packet receive() {
    Packet packet = inbox.poll();
    Throwable cause = failure;
    if (packet != null) {
      latestSender = packet.sender();
      inboxBytes.addAndGet(-RaftEntry.weight(packet.bytes()));
    } else if (cause != null) {
      throw new ShmemException("raft's network has failed: " + cause, cause);
    }
    return packet;
  }

  @Override
  public boolean hasEnded(String other) {
    RaftLink link = links.get(other);
    return link != null && link.hasEnded();
  }

  @Override
  public boolean refuses(String other) {
    RaftLink link = links.get(other);
    return link != null && link.refuses();
  }

  @Override
  public void reconnect(String other) {
    link(other).requestReconnect();
    selector.wakeup();
  }

  @Override
  public void close() {
    closesAt = Math.min(closesAt, now() + LINGER_MILLIS);
    selector.wakeup();
    ServiceThreads.join(thread);
  }

  private void run() {
    try {
      serve();
    } catch (IOException | RuntimeException | Error e) {
      failure = e;
      wake.run();
    } finally {
      // It stays locked, so that nothing more is written.
      lock.lock();
      for (SelectionKey key : selector.keys()) {
        // After a failure the PE may still act, so the others must not take it for ended.
        if (failure != null && key.channel() instanceof SocketChannel connection) {
          Connections.reset(connection);
        }
        Sockets.closeQuietly(key.channel());
      }
      Sockets.closeQuietly(selector);
    }
  }

  private void serve() throws IOException {
    long sweepAt = 0;
    while (true) {
      // Read before the links are served, so that they have all that was sent before a close.
      long deadline = closesAt;
      long now = now();
      boolean isClosing = deadline != Long.MAX_VALUE;
      long timeout = isClosing ? CONNECTING_TICK_MILLIS : IDLE_TICK_MILLIS;
      boolean hasBacklog = false;
      lock.lock();
      try {
        if (now >= sweepAt) {
          sweepAt = now + IDLE_TICK_MILLIS;
          sweep(now);
        }
        for (RaftLink link : links.values()) {
          if (isClosing) {
            var _ = link.release();
          }
          link.service(now);
          timeout =
              Math.min(timeout, link.isConnecting() ? CONNECTING_TICK_MILLIS : link.heldFor(now));
          hasBacklog |= link.hasBacklog();
        }
      } finally {
        lock.unlock();
      }
      if (isClosing && (!hasBacklog || now >= deadline)) {
        return;
      }
      selector.select(this::ready, timeout);
      if (!inbox.isEmpty()) {
        poll.run();
      }
      if (!inbox.isEmpty()) {
        wake.run();
      }
    }
  }

  private void ready(SelectionKey key) {
    lock.lock();
    try {
      if (key.isValid()) {
        switch (key.attachment()) {
          case InboundConnection connection -> acceptor.read(connection, now());
          case OutboundConnection connection -> connection.link.ready(connection, now());
          case null, default -> acceptor.accept(now());
        }
      }
    } finally {
      lock.unlock();
    }
  }

  private void sweep(long now) {
    acceptor.dropSilent(now);
    for (Iterator<RaftLink> all = links.values().iterator(); all.hasNext(); ) {
      RaftLink link = all.next();
      if (link.isIdle(now)) {
        all.remove();
        link.reset();
      }
    }
  }

  private RaftLink link(String other) {
    return links.computeIfAbsent(other, text -> new RaftLink(text, this::connect, now()));
  }

  private OutboundConnection connect(RaftLink link, SocketChannel channel, RaftAddress to, long now)
      throws IOException {
    RaftHandshake handshake = new RaftHandshake(jobKey, to.token(), random);
    return new OutboundConnection(link, channel, selector, handshake, address, now);
  }

  private void deliver(Packet packet) {
    if (inboxBytes.get() < MAX_INBOX_BYTES) {
      inboxBytes.addAndGet(RaftEntry.weight(packet.bytes()));
      inbox.add(packet);
    }
  }

  private long now() {
    return (System.nanoTime() - openedAt) / 1_000_000;
  }
}
