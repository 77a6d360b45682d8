package io.jshmem.consensus.raft;

import io.jshmem.spi.support.Sockets;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The listening socket and the connections that it accepted. Used by the network's thread alone.
 */
final class Acceptor {
  /** If more connections are unauthenticated than this, the oldest is closed. */
  static final int MAX_UNAUTHENTICATED = 256;

  private static final int HANDSHAKE_TIMEOUT_MILLIS = 5000;

  /** Long, because a paused node's connection must stay open to reveal that node's death later. */
  private static final int SILENCE_MILLIS = 600_000;

  private final ServerSocketChannel listener;
  private final SelectionKey listening;
  private final RaftHandshake handshake;
  private final Function<String, RaftLink> links;
  private final Consumer<Network.Packet> inbox;
  private final SequencedSet<InboundConnection> unauthenticated = new LinkedHashSet<>();
  private final Map<String, InboundConnection> authenticated = new HashMap<>();

  Acceptor(
      ServerSocketChannel listener,
      Selector selector,
      RaftHandshake handshake,
      Function<String, RaftLink> links,
      Consumer<Network.Packet> inbox)
      throws IOException {
    this.listener = listener;
    this.listening = listener.register(selector, SelectionKey.OP_ACCEPT);
    this.handshake = handshake;
    this.links = links;
    this.inbox = inbox;
  }

  void accept(long now) {
    SocketChannel channel = null;
    try {
      channel = listener.accept();
      if (channel != null) {
        InboundConnection connection = new InboundConnection(channel, handshake, now);
        channel.configureBlocking(false);
        channel.register(listening.selector(), SelectionKey.OP_READ, connection);
        unauthenticated.add(connection);
      }
    } catch (IOException _) {
      // Out of descriptors, most likely. Trying again at once would only spin.
      listening.interestOps(0);
      if (channel != null) {
        Connections.reset(channel);
      }
    }
    if (unauthenticated.size() > MAX_UNAUTHENTICATED) {
      Connections.reset(unauthenticated.removeFirst().channel);
    }
  }

  void read(InboundConnection connection, long now) {
    boolean isOpen = false;
    boolean isClean = false;
    try {
      isOpen = connection.read(inbox, now);
      isClean = !isOpen;
    } catch (IOException _) {
      // Anybody on the network path can cause this, so it says nothing about the sender.
    }
    String sender = connection.sender();
    if (sender != null && unauthenticated.remove(connection)) {
      InboundConnection replaced = authenticated.put(sender, connection);
      if (replaced != null) {
        Connections.reset(replaced.channel);
      }
      links.apply(sender).onPeerConnected(now);
    }
    if (isOpen) {
      return;
    }
    unauthenticated.remove(connection);
    if (isClean) {
      // A clean close tells a caller with another key that the node it wants is not here.
      Sockets.closeQuietly(connection.channel);
    } else {
      Connections.reset(connection.channel);
    }
    if (sender != null && authenticated.remove(sender, connection) && isClean) {
      links.apply(sender).onPeerClosed(now);
    }
  }

  void dropSilent(long now) {
    listening.interestOps(SelectionKey.OP_ACCEPT);
    unauthenticated.removeIf(resetIfOlder(now - HANDSHAKE_TIMEOUT_MILLIS));
    authenticated.values().removeIf(resetIfOlder(now - SILENCE_MILLIS));
  }

  private static Predicate<InboundConnection> resetIfOlder(long time) {
    return connection -> {
      boolean isOlder = connection.activeAt() < time;
      if (isOlder) {
        Connections.reset(connection.channel);
      }
      return isOlder;
    };
  }
}
