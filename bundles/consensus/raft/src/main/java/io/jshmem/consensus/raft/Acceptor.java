package io.jshmem.consensus.raft;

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
  /** When more wait to prove themselves, the oldest makes room. */
  static final int MAX_UNPROVEN = 256;

  private static final int PROOF_TIMEOUT_MILLIS = 5000;

  /** Long, since the connection of an end that is paused shows when that end dies. */
  private static final int SILENCE_MILLIS = 600_000;

  private final ServerSocketChannel listener;
  private final SelectionKey listening;
  private final RaftHandshake handshake;
  private final Function<String, RaftLink> links;
  private final Consumer<Network.Packet> inbox;
  private final SequencedSet<InboundConnection> unproven = new LinkedHashSet<>();
  private final Map<String, InboundConnection> proven = new HashMap<>();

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
        unproven.add(connection);
      }
    } catch (IOException _) {
      // Out of descriptors, most likely. Trying again at once would only spin.
      listening.interestOps(0);
      if (channel != null) {
        Connections.reset(channel);
      }
    }
    if (unproven.size() > MAX_UNPROVEN) {
      Connections.reset(unproven.removeFirst().channel);
    }
  }

  void read(InboundConnection connection, long now) {
    boolean isOpen = false;
    boolean isClean = false;
    try {
      isOpen = connection.read(inbox, now);
      isClean = !isOpen;
    } catch (IOException _) {
      // Anybody on the way can cause this, so it says nothing about the sender.
    }
    String sender = connection.sender();
    if (sender != null && unproven.remove(connection)) {
      InboundConnection replaced = proven.put(sender, connection);
      if (replaced != null) {
        Connections.reset(replaced.channel);
      }
      links.apply(sender).called(now);
    }
    if (isOpen) {
      return;
    }
    unproven.remove(connection);
    if (isClean) {
      // To a caller with another key, this tells that the end it wants is not here.
      Connections.close(connection.channel);
    } else {
      Connections.reset(connection.channel);
    }
    if (sender != null && proven.remove(sender, connection) && isClean) {
      links.apply(sender).hungUp(now);
    }
  }

  void dropSilent(long now) {
    listening.interestOps(SelectionKey.OP_ACCEPT);
    unproven.removeIf(resetIfOlder(now - PROOF_TIMEOUT_MILLIS));
    proven.values().removeIf(resetIfOlder(now - SILENCE_MILLIS));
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
