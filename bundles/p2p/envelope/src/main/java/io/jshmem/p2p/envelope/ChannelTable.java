package io.jshmem.p2p.envelope;

import io.jshmem.HeapExhaustedException;
import io.jshmem.spi.Pe;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One PE's channels, each made when it is first needed, and the loop that advances them. Needs the
 * lock, except for {@link #needsProgress} and {@link #flush}.
 */
final class ChannelTable {
  interface Factory {
    PeerChannel newChannel(int peer);
  }

  private final Pe pe;
  private final HandshakeTable handshakes;
  private final Factory factory;
  private final @Nullable PeerChannel[] byPeer;

  /** The channels that have rings. Copied on write. */
  private volatile PeerChannel[] connected = {};

  private int turn;

  ChannelTable(Pe pe, HandshakeTable handshakes, Factory factory) {
    this.pe = pe;
    this.handshakes = handshakes;
    this.factory = factory;
    this.byPeer = new PeerChannel[pe.job().size()];
  }

  /**
   * Returns the channel to a peer, which may have no rings yet. A peer that rejoined gets a new
   * one.
   */
  PeerChannel get(int peer) {
    PeerChannel channel = byPeer[peer];
    if (channel == null || (channel.isRetired() && !pe.isGone(peer))) {
      channel = factory.newChannel(peer);
      byPeer[peer] = channel;
    }
    return channel;
  }

  @Nullable PeerChannel getIfPresent(int peer) {
    return byPeer[peer];
  }

  Stream<PeerChannel> all() {
    return Arrays.stream(byPeer).flatMap(Stream::ofNullable);
  }

  /** Asks for rings if a channel has none. Returns the error if they are refused at once. */
  @Nullable HeapExhaustedException connect(PeerChannel channel) {
    if (!channel.rings.isConnected()) {
      // An old refusal is taken first, so that it does not fail the operation that starts now.
      advanceHandshakes();
    }
    if (channel.rings.isConnected() || channel.rings.isBroken()) {
      return null;
    }
    HeapExhaustedException refusal = channel.requestRings();
    if (channel.rings.isConnected()) {
      addConnected(channel);
    }
    return refusal;
  }

  /** For a receive or a probe, which asks for rings only to learn whether a refusal still holds. */
  @Nullable HeapExhaustedException connectIfRefused(PeerChannel channel) {
    return channel.rings.handshake.wasRefused() ? connect(channel) : null;
  }

  /** Returns a hint at whether {@link #advance} has anything to do. */
  boolean needsProgress() {
    for (PeerChannel channel : connected) {
      if (channel.needsProgress()) {
        return true;
      }
    }
    return handshakes.hasChanged();
  }

  /** Does a bounded amount of work on each channel, and returns whether there was any. */
  boolean advance() {
    boolean worked = advanceHandshakes();
    PeerChannel[] all = connected;
    // The peers take turns at being first, so that a receive from any source starves none.
    turn = turn + 1 < all.length ? turn + 1 : 0;
    for (int i = 0; i < all.length; i++) {
      worked |= all[turn + i < all.length ? turn + i : turn + i - all.length].advance();
    }
    return worked;
  }

  /** Reads all that is in the rings now, so that a request which has finished is not failed. */
  void drain() {
    for (int round = 0; round <= RingLayout.CELLS / PeerChannel.BATCH; round++) {
      if (!advance()) {
        return;
      }
    }
  }

  /** Breaks a channel if its peer has left or died, and returns whether it is broken. */
  boolean breakIfGone(PeerChannel channel) {
    if (!channel.rings.isBroken() && pe.isGone(channel.rings.peer)) {
      // The peer may have answered the handshake and sent messages just before it went.
      advance();
      channel.onPeerGone();
    }
    return channel.rings.isBroken();
  }

  /** Ends the channel to a peer that is about to rejoin, and that will remember nothing of it. */
  void retire(int peer) {
    advance(); // As in breakIfGone.
    PeerChannel old = get(peer);
    old.retire();
    handshakes.clear(peer);
    connected =
        Arrays.stream(connected).filter(other -> !other.equals(old)).toArray(PeerChannel[]::new);
  }

  /** Blocks until the writes that virtual threads have queued are made. */
  void flush() {
    for (PeerChannel channel : connected) {
      channel.rings.flush();
    }
  }

  private boolean advanceHandshakes() {
    if (!handshakes.hasChanged()) {
      return false;
    }
    handshakes.acknowledge();
    for (int peer = 0; peer < byPeer.length; peer++) {
      if (byPeer[peer] != null || handshakes.requestsOf(peer) != 0) {
        PeerChannel channel = get(peer);
        if (channel.advanceHandshake()) {
          addConnected(channel);
        }
      }
    }
    return true;
  }

  private void addConnected(PeerChannel channel) {
    PeerChannel[] more = Arrays.copyOf(connected, connected.length + 1);
    more[more.length - 1] = channel;
    connected = more;
  }
}
