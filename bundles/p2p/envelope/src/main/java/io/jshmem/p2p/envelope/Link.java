package io.jshmem.p2p.envelope;

import static java.util.Objects.requireNonNull;

import io.jshmem.HeapExhaustedException;
import io.jshmem.Messages;
import io.jshmem.ShmemException;
import io.jshmem.Status;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that one PE has for one peer. Its rings come from a {@link Negotiation}, when the first
 * message is sent in either direction. Under the office's lock, except for {@link #needsAttention}
 * and {@link #flush}.
 */
final class Link {
  /** How many records are read before the next peer has its turn. */
  static final int BATCH = 64;

  /** With this many receives posted, more messages are likely on their way. */
  private static final int BURST = 8;

  private static final int SLIP_SPINS = 16;

  /** How often {@link #takeNext} looks, which is for a few microseconds. */
  private static final int LOOKS = 200;

  final int peer;
  final Outbound outbound;
  final Inbound inbound;
  @Nullable RingWriter writer;

  /** The peer's office, if it is in this JVM. */
  @Nullable Office neighbour;

  private final Office office;
  private final Outlet outlet;
  private final RingLayout layout;
  private final Negotiation negotiation;
  private @Nullable RingReader reader;
  private long peerRing;
  private boolean retired;
  private @Nullable Function<String, RuntimeException> breakage;

  /** How often the rings were refused, and why last. The reason goes once they are there. */
  private int refusals;

  private @Nullable String refusal;

  Link(Office office, int peer) {
    this.office = office;
    this.peer = peer;
    this.layout = new RingLayout(office.pe.job().size());
    this.outlet = new Outlet(office.pe, peer);
    this.negotiation =
        new Negotiation(office.pe, peer, office.greetings, outlet, layout.bytes(), this::onRefusal);
    this.outbound = new Outbound(office, this, peer);
    this.inbound = new Inbound(office, this, peer);
  }

  RingWriter writer() {
    return requireNonNull(writer);
  }

  boolean isUsable() {
    return writer != null && breakage == null;
  }

  boolean isBroken() {
    return breakage != null;
  }

  boolean isMapped() {
    return outlet.isMapped();
  }

  /** Returns why nothing more will come or go, for something that waits for that. */
  RuntimeException failure(String waitingFor) {
    return requireNonNull(breakage).apply(waitingFor);
  }

  /** Asks for rings if there are none. Returns null, or the error if this PE has no room. */
  @Nullable HeapExhaustedException greet() {
    if (writer == null) {
      // A refusal that is here already must not fail what is about to start.
      office.takeGreetings();
    }
    if (writer != null || isBroken()) {
      return null;
    }
    String lack = negotiation.request(office.token);
    if (lack != null) {
      return new HeapExhaustedException(lack);
    }
    // A quick refusal is taken here, before the caller's operation waits and could be failed by it.
    int earlier = refusals;
    onGreeting();
    return refusal != null && refusals != earlier ? new HeapExhaustedException(refusal) : null;
  }

  /** For a receive or a probe, which asks for rings only to learn whether a refusal still holds. */
  @Nullable HeapExhaustedException greetIfRefused() {
    return refusal == null ? null : greet();
  }

  int refusals() {
    return refusals;
  }

  /** Throws if the rings were refused since {@link #refusals} was read, and are still lacking. */
  void requireNotRefusedSince(int earlier) {
    if (refusal != null && refusals != earlier) {
      throw new HeapExhaustedException(refusal);
    }
  }

  void onGreeting() {
    if (writer != null || isBroken()) {
      return;
    }
    peerRing = negotiation.advance(office.token);
    if (peerRing != 0) {
      long ownRing = negotiation.ownRing();
      refusal = null;
      neighbour = office.neighbour(outlet.loadMapped(peerRing + RingLayout.TOKEN, 0));
      reader = new RingReader(layout, office.own, ownRing, outlet, peerRing);
      writer = new RingWriter(layout, office.own, ownRing, outlet, peerRing);
      office.onConnected(this);
    }
  }

  private void onRefusal(String reason) {
    refusals++;
    refusal = reason;
    failWaiting(_ -> new HeapExhaustedException(reason));
  }

  /** Returns how often this PE has taken back memory that it had let the peer read. */
  long revocations() {
    return office.own.load(negotiation.ownRing() + RingLayout.REVOCATIONS);
  }

  /** Makes the peer distrust every offset that it has been given, before that memory changes. */
  void revokeOffsets() {
    if (isUsable()) {
      office.own.store(negotiation.ownRing() + RingLayout.REVOCATIONS, revocations() + 1);
      office.own.quiet();
    }
  }

  /** Returns whether an offset of the peer is mapped, and was valid for all reads so far. */
  boolean trustsOffset(long peerRevocations) {
    VarHandle.fullFence();
    return outlet.loadMapped(peerRing + RingLayout.REVOCATIONS, -1) == peerRevocations;
  }

  void flush() {
    outlet.flush();
  }

  /** Without the lock, a hint at whether {@link #advance} has anything to do. */
  boolean needsAttention() {
    RingReader in = reader;
    RingWriter out = writer;
    return inbound.hasWork()
        || (in != null
            && out != null
            && breakage == null
            && (in.stamp() != 0 || outbound.hasWork() || !out.isFlushed()));
  }

  boolean isIdle() {
    return inbound.isIdle()
        && (isBroken() || (outbound.isIdle() && (writer == null || writer.isFlushed())));
  }

  boolean advance() {
    boolean did = breakage == null && read();
    if (inbound.hasWork()) {
      did |= inbound.pump();
    }
    if (isUsable()) {
      did |= writer().flush();
      did |= outbound.hasWork() && outbound.pump();
    }
    return did;
  }

  /** The peer is gone: takes what it wrote before it went, and fails what still needs it. */
  void onDeparture() {
    while (read() || inbound.pump()) {
      Thread.onSpinWait();
    }
    breakOff(waitingFor -> office.pe.gone(peer, waitingFor));
  }

  /** The peer is about to return, with no memory of this link: ends it, and gives its ring back. */
  void retire() {
    if (!isBroken()) {
      onDeparture();
    }
    outlet.close();
    negotiation.release();
    retired = true;
  }

  boolean isRetired() {
    return retired;
  }

  private void breakOff(Function<String, RuntimeException> cause) {
    breakage = cause;
    inbound.inquiry.stop();
    office.inquiries.widen();
    failWaiting(cause);
  }

  private void failWaiting(Function<String, RuntimeException> cause) {
    outbound.failAll(send -> cause.apply(send.describe()), true);
    inbound.failAll(receive -> cause.apply(receive.describe()));
    for (Receive receive : office.matcher.posted()) {
      if (receive.from != Messages.ANY_SOURCE && receive.team.worldPe(receive.from) == peer) {
        receive.detach(cause.apply(receive.describe()));
      }
    }
    office.noteNews();
  }

  /**
   * See {@link Office#receiveAtOnce}. It spins with the lock held, which spares an atomic once the
   * message is there.
   */
  @Nullable Status takeNext(
      int source, long wanted, MemorySegment into, int width, OfficeLock lock) {
    RingReader in = reader;
    if (in == null || breakage != null) {
      return null;
    }
    long stamp = in.stamp();
    for (int look = office.pe.waits().maySpin() && isMapped() ? LOOKS : 0;
        stamp == 0 && look > 0 && !lock.isWanted();
        look--) {
      Thread.onSpinWait();
      stamp = in.stamp();
    }
    if (RingLayout.kind(stamp) != Kind.EAGER) {
      return null;
    }
    long key = in.word(RingLayout.KEY);
    long bytes = in.word(RingLayout.SIZE);
    if ((key != wanted && Keys.withAnyTag(key) != wanted)
        || bytes > into.byteSize()
        || (bytes & (width - 1)) != 0) {
      return null;
    }
    in.copy(Kind.EAGER, bytes, into, 0);
    in.next(Kind.EAGER, bytes);
    inbound.onTakenAtOnce(key, bytes);
    return MessageStatus.of(source, Keys.tag(key), bytes);
  }

  private boolean read() {
    RingReader in = reader;
    if (in == null) {
      return false;
    }
    int count = 0;
    boolean wasAwaited = office.matcher.postedCount() > 0;
    for (long stamp; count < BATCH && (stamp = in.stamp()) != 0; ) {

      long key = in.word(RingLayout.KEY);
      long size = in.word(RingLayout.SIZE);
      if (RingLayout.kind(stamp) == Kind.EAGER) {
        inbound.onEager(in, RingLayout.source(stamp), key, size);
      } else {
        dispatch(in, stamp, key, size);
      }
      in.next(RingLayout.kind(stamp), size);
      count++;
      // What follows is better left in the ring, from where the next receive copies it only once.
      if (wasAwaited && office.matcher.postedCount() == 0) {
        break;
      }
    }
    if (count > 0
        && count < BATCH
        && office.matcher.postedCount() >= BURST
        && office.pe.waits().maySpin()) {
      fallBehind();
    }
    return count > 0;
  }

  /**
   * Lets the sender of a burst get ahead. A reader on its heels takes away each cache line just
   * before it is written, and both then wait out a miss for every message.
   */
  private static void fallBehind() {
    for (int i = 0; i < SLIP_SPINS; i++) {
      Thread.onSpinWait();
    }
  }

  private void dispatch(RingReader in, long stamp, long key, long size) {
    int source = RingLayout.source(stamp);
    long id = in.word(RingLayout.ID);
    switch (RingLayout.kind(stamp)) {
      case Kind.READY ->
          inbound.onReady(
              source, key, size, id, in.word(RingLayout.EXTRA), in.word(RingLayout.SECOND_EXTRA));
      case Kind.OFFER ->
          inbound.onOffer(
              source, key, size, id, in.word(RingLayout.EXTRA), in.word(RingLayout.SECOND_EXTRA));
      case Kind.DATA -> inbound.onData(in, id, size);
      case Kind.ABORT -> inbound.onAbort(id);
      case Kind.RETRACT -> inbound.onRetract(source, key, id);
      case Kind.PULL -> outbound.onPull(id);
      case Kind.TAKEN -> outbound.onTaken(id);
      case Kind.DROPPED -> outbound.onDropped(id);
      case Kind.RETRACTED -> outbound.onRetracted(id, size != 0);
      case Kind.CREDIT -> outbound.onCredit(size);
      case Kind.NO_INTEREST -> outbound.onNoInterest();
      case Kind.INTEREST -> outbound.onInterest(key);
      case Kind.VERDICT -> outbound.onVerdict(size != 0);
      default ->
          throw new ShmemException(
              "PE " + peer + " wrote a record of the unknown kind " + RingLayout.kind(stamp));
    }
  }
}
