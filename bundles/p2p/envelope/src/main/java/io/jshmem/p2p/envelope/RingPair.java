package io.jshmem.p2p.envelope;

import static java.util.Objects.requireNonNull;

import io.jshmem.PeerFailedException;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Window;
import io.jshmem.spi.support.Buffers;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The two rings between this PE and one peer, and what else each may read of the other's memory.
 * The rings come from a {@link RingHandshake} at the first message in either direction. Needs the
 * lock, except for {@link #flush}.
 */
final class RingPair {
  final int peer;
  final RingHandshake handshake;

  // Null until the handshake is complete.
  @Nullable RingReader reader;
  @Nullable RingWriter writer;

  /** Set if the peer is in this JVM. */
  @Nullable BufferExchange peerExchange;

  private final Pe pe;
  private final Window own;
  private final RemoteWriter remote;
  private final RingLayout layout;
  private final BufferExchange exchange;
  private long peerRing;
  private boolean broken;

  RingPair(Pe pe, int peer, HandshakeTable handshakes, BufferExchange exchange) {
    this.pe = pe;
    this.peer = peer;
    this.own = pe.window(pe.job().pe());
    this.remote = new RemoteWriter(pe.window(peer), pe.executor());
    this.layout = new RingLayout(pe.job().size());
    this.exchange = exchange;
    this.handshake =
        new RingHandshake(pe, peer, handshakes, remote, layout.bytes(), exchange.token);
  }

  /** Acts on the peer's part of the handshake, and opens the rings once both are there. */
  void advanceHandshake() {
    peerRing = handshake.advance();
    if (peerRing != 0) {
      peerExchange = exchange.find(remote.loadMapped(peerRing + RingLayout.TOKEN, 0));
      reader = new RingReader(layout, own, handshake.ownRing(), remote, peerRing);
      writer = new RingWriter(layout, own, handshake.ownRing(), remote, peerRing);
    }
  }

  RingWriter writer() {
    return requireNonNull(writer);
  }

  /** Writes a record without a payload, unless the peer is gone. */
  void controlIfUsable(int type, long size, long id) {
    if (isUsable()) {
      writer().control(type, 0, size, id);
    }
  }

  boolean isConnected() {
    return writer != null;
  }

  /** Returns whether the peer has left or died, and all that it wrote has been read. */
  boolean isBroken() {
    return broken;
  }

  boolean isUsable() {
    return writer != null && !broken;
  }

  boolean isMapped() {
    return remote.isMapped();
  }

  /** Returns whether no record waits for room in the peer's ring. */
  boolean isFlushed() {
    return writer == null || writer.isFlushed();
  }

  void markBroken() {
    broken = true;
  }

  PeerFailedException goneError(String waitingFor) {
    return pe.gone(peer, waitingFor);
  }

  /** Returns the {@link PayloadLocation} of a payload that is not lent: an offset, if possible. */
  long locate(MemorySegment payload) {
    if (!isMapped()) {
      return PayloadLocation.RING;
    }
    long offset = Buffers.offsetIn(requireNonNull(own.mapped()), payload);
    return offset > 0 ? offset : PayloadLocation.RING;
  }

  /** Returns how often this PE has taken back memory that it had let the peer read. */
  long revocations() {
    return own.load(handshake.ownRing() + RingLayout.REVOCATIONS);
  }

  /** Invalidates every offset that the peer has been given, before the memory there changes. */
  void revokeOffsets() {
    if (isUsable()) {
      own.store(handshake.ownRing() + RingLayout.REVOCATIONS, revocations() + 1);
      own.quiet();
    }
  }

  /**
   * Copies a piece of a payload straight from the peer's region. Returns false if the peer has
   * revoked its offsets since it gave this one, or is no longer mapped; the bytes are then void.
   */
  boolean readDirectly(long payload, long revocations, MemorySegment into, long done, long bytes) {
    if (!areOffsetsValid(revocations)) {
      return false;
    }
    pe.window(peer).get(payload + done, into, done, bytes);
    return areOffsetsValid(revocations);
  }

  /** Blocks until the writes that virtual threads have queued are made. */
  void flush() {
    remote.flush();
  }

  /** Stops writing to the peer, and gives this PE's ring back. */
  void close() {
    remote.close();
    handshake.release();
  }

  private boolean areOffsetsValid(long revocations) {
    // As in a seqlock, the reads of the payload must not move past this one.
    VarHandle.fullFence();
    return remote.loadMapped(peerRing + RingLayout.REVOCATIONS, -1) == revocations;
  }
}
