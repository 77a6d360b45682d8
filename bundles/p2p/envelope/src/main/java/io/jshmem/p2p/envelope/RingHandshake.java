package io.jshmem.p2p.envelope;

import io.jshmem.HeapExhaustedException;
import io.jshmem.spi.Pe;
import org.jspecify.annotations.Nullable;

/**
 * How two PEs get their rings. Each reserves the ring that it will read, and sends the other a
 * numbered request that says where that is. A PE with no room refuses only that request, so a later
 * one may succeed. Needs the lock.
 */
final class RingHandshake {
  private final Pe pe;
  private final int peer;
  private final HandshakeTable table;
  private final RemoteWriter remote;
  private final long ringBytes;
  private final long token;
  private long ownRing;
  private long requests;
  private long answered;
  private boolean awaitsAnswer;

  // How often either side had no room, and the last reason, which goes once the rings are there.
  private int refusals;
  private @Nullable String refusal;

  RingHandshake(
      Pe pe, int peer, HandshakeTable table, RemoteWriter remote, long ringBytes, long token) {
    this.pe = pe;
    this.peer = peer;
    this.table = table;
    this.remote = remote;
    this.ringBytes = ringBytes;
    this.token = token;
  }

  long ownRing() {
    return ownRing;
  }

  /**
   * Asks the peer, unless an answer is due, and returns false if this PE has no room. It asks even
   * then: the peer asks back and is refused, so that its waiting receives fail too.
   */
  boolean request() {
    if (!awaitsAnswer) {
      boolean reserved = reserve();
      table.request(remote, ++requests, ownRing);
      awaitsAnswer = reserved;
    }
    return awaitsAnswer;
  }

  /**
   * Acts on what the peer has written. Returns the offset of its ring once both have one, else 0.
   */
  long advance() {
    long asked = table.requestsOf(peer);
    long peerRing = table.ringOf(peer);
    if (asked > answered) {
      answered = asked;
      if (reserve()) {
        request();
      } else {
        table.refuse(remote, asked);
      }
    }
    if (ownRing != 0 && peerRing != 0) {
      refusal = null;
      return peerRing;
    }
    if (awaitsAnswer && table.refusedBy(peer) == requests) {
      awaitsAnswer = false;
      recordRefusal(
          "PE %s has no room for messages from PE %s; raise memheap.private-size, or make room in the heap's folder"
              .formatted(peer, pe.job().pe()));
    }
    return 0;
  }

  boolean wasRefused() {
    return refusal != null;
  }

  int refusals() {
    return refusals;
  }

  /** Returns an error if the rings were refused since {@link #refusals} was read, and still are. */
  @Nullable HeapExhaustedException refusalSince(int earlier) {
    return refusal != null && refusals != earlier ? new HeapExhaustedException(refusal) : null;
  }

  /** Gives this PE's ring back. The peer must be unable to write to it. */
  void release() {
    if (ownRing != 0) {
      pe.release(ownRing, ringBytes);
      ownRing = 0;
    }
  }

  private boolean reserve() {
    try {
      if (ownRing == 0) {
        ownRing = pe.reserve(ringBytes);
        pe.window(pe.job().pe()).store(ownRing + RingLayout.TOKEN, token);
      }
      return true;
    } catch (HeapExhaustedException e) {
      recordRefusal("no messages can pass to or from PE " + peer + ": " + e.getMessage());
      return false;
    }
  }

  private void recordRefusal(String reason) {
    refusals++;
    refusal = reason;
  }
}
