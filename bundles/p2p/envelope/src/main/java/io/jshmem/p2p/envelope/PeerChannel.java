package io.jshmem.p2p.envelope;

import static java.util.Objects.requireNonNull;

import io.jshmem.HeapExhaustedException;
import io.jshmem.Messages;
import io.jshmem.ShmemException;
import io.jshmem.Status;
import io.jshmem.spi.Waits;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One PE's conversation with one peer. It reads the peer's records and hands each to the sending or
 * the receiving half. Needs the lock, except for {@link #needsProgress}.
 */
final class PeerChannel {
  /** How many records are read before the next peer has its turn. */
  static final int BATCH = 64;

  /** With this many receives posted, more messages are probably on their way. */
  private static final int BURST = 8;

  private static final int BURST_SPINS = 16;

  /** How often {@link #takeNext} polls the ring, which takes a few microseconds in all. */
  private static final int RECEIVE_SPINS = 200;

  final RingPair rings;
  final PeerSender sender;
  final PeerReceiver receiver;
  private final MatchQueues queues;
  private final Waits waits;
  private boolean retired;

  PeerChannel(
      RingPair rings, PeerSender sender, PeerReceiver receiver, MatchQueues queues, Waits waits) {
    this.rings = rings;
    this.sender = sender;
    this.receiver = receiver;
    this.queues = queues;
    this.waits = waits;
  }

  /**
   * Asks the peer for rings. Returns the error if either side refuses at once: the caller's request
   * is in no queue yet, so nothing else would fail it.
   */
  @Nullable HeapExhaustedException requestRings() {
    int refusals = rings.handshake.refusals();
    if (rings.handshake.request()) {
      rings.advanceHandshake();
    }
    return failIfRefusedSince(refusals);
  }

  /** Acts on the peer's part of the handshake, and returns whether that has completed it. */
  boolean advanceHandshake() {
    if (rings.isConnected() || rings.isBroken()) {
      return false;
    }
    int refusals = rings.handshake.refusals();
    rings.advanceHandshake();
    var _ = failIfRefusedSince(refusals);
    return rings.isConnected();
  }

  /** Returns a hint at whether {@link #advance} has anything to do. */
  boolean needsProgress() {
    RingReader in = rings.reader;
    RingWriter out = rings.writer;
    return receiver.hasWork()
        || (in != null
            && out != null
            && !rings.isBroken()
            && (in.stamp() != 0 || sender.hasWork() || !out.isFlushed()));
  }

  boolean isIdle() {
    return receiver.isIdle() && (rings.isBroken() || (sender.isIdle() && rings.isFlushed()));
  }

  /** Returns whether the peer would miss something that it is owed if this PE left now. */
  boolean hasUndelivered() {
    return rings.isUsable() && (sender.hasBacklog() || !rings.isFlushed());
  }

  /** Returns the sends that are under way, and the receives that wait for a payload. */
  Stream<Transfer> transfers() {
    return Stream.concat(sender.sends().stream(), receiver.fetching());
  }

  boolean advance() {
    boolean worked = !rings.isBroken() && read();
    if (receiver.hasWork()) {
      worked |= receiver.advance();
    }
    if (rings.isUsable()) {
      worked |= rings.writer().flush();
      worked |= sender.hasWork() && sender.advance();
    }
    return worked;
  }

  /** Takes what the peer wrote before it went, and fails the requests that still need it. */
  void onPeerGone() {
    while (read() || receiver.advance()) {
      Thread.onSpinWait();
    }
    rings.markBroken();
    receiver.onPeerGone();
    failRequests(rings::goneError);
  }

  /** Ends this channel for good, and gives its ring back. */
  void retire() {
    if (!rings.isBroken()) {
      onPeerGone();
    }
    rings.close();
    retired = true;
  }

  boolean isRetired() {
    return retired;
  }

  /**
   * Takes the next record if it is an eager message that matches and fits, and otherwise returns
   * null. It spins with the lock held, which saves an atomic once the message is there.
   */
  @Nullable Status takeNext(
      int source, long wanted, MemorySegment into, int width, EngineLock heldLock) {
    RingReader in = rings.reader;
    if (in == null || rings.isBroken()) {
      return null;
    }
    long stamp = in.stamp();
    for (int spins = waits.maySpin() && rings.isMapped() ? RECEIVE_SPINS : 0;
        stamp == 0 && spins > 0 && !heldLock.isContended();
        spins--) {
      Thread.onSpinWait();
      stamp = in.stamp();
    }
    if (RingLayout.type(stamp) != RecordType.EAGER) {
      return null;
    }
    long key = in.word(RingLayout.KEY);
    long bytes = in.word(RingLayout.SIZE);
    if ((key != wanted && MatchKey.withAnyTag(key) != wanted)
        || bytes > into.byteSize()
        || (bytes & (width - 1)) != 0) {
      return null;
    }
    in.copy(RecordType.EAGER, bytes, into, 0);
    in.next(RecordType.EAGER, bytes);
    receiver.onTakenFromRing(key, bytes);
    return MessageStatus.of(source, MatchKey.tag(key), bytes);
  }

  private boolean read() {
    RingReader in = rings.reader;
    if (in == null) {
      return false;
    }
    int count = 0;
    boolean hadPosted = queues.postedCount() > 0;
    for (long stamp; count < BATCH && (stamp = in.stamp()) != 0; ) {
      long key = in.word(RingLayout.KEY);
      long size = in.word(RingLayout.SIZE);
      if (RingLayout.type(stamp) == RecordType.EAGER) {
        receiver.onEager(in, RingLayout.source(stamp), key, size);
      } else {
        dispatch(in, stamp, key, size);
      }
      in.next(RingLayout.type(stamp), size);
      count++;
      // With no receive left, the rest stays in the ring, from where the next copies it only once.
      if (hadPosted && queues.postedCount() == 0) {
        break;
      }
    }
    if (count > 0 && count < BATCH && queues.postedCount() >= BURST && waits.maySpin()) {
      letSenderGetAhead();
    }
    return count > 0;
  }

  /**
   * A reader that keeps up with a burst takes each cache line away just before the sender writes
   * it, and then both wait for a cache miss on every message.
   */
  private static void letSenderGetAhead() {
    for (int i = 0; i < BURST_SPINS; i++) {
      Thread.onSpinWait();
    }
  }

  private void dispatch(RingReader in, long stamp, long key, long size) {
    int source = RingLayout.source(stamp);
    long id = in.word(RingLayout.ID);
    switch (RingLayout.type(stamp)) {
      case RecordType.REQUEST_TO_SEND -> receiver.onRequestToSend(in, source, key, size);
      case RecordType.OFFER -> receiver.onOffer(in, source, key, size);
      case RecordType.DATA -> receiver.onData(in, id, size);
      case RecordType.ABORT -> receiver.onAbort(id);
      case RecordType.CANCEL -> receiver.onCancel(source, key, id);
      case RecordType.CLEAR_TO_SEND -> sender.onClearToSend(id);
      case RecordType.FINISHED -> sender.onFinished(id);
      case RecordType.DROPPED -> sender.onDropped(id);
      case RecordType.CANCEL_REPLY -> sender.onCancelReply(id, size != 0);
      case RecordType.CREDIT -> sender.onCredit(size);
      case RecordType.NO_INTEREST -> sender.onNoInterest();
      case RecordType.INTEREST -> sender.onInterest(key);
      case RecordType.OFFER_REPLY -> sender.onOfferReply(size != 0);
      default ->
          throw new ShmemException(
              "PE " + rings.peer + " wrote a record of the unknown type " + RingLayout.type(stamp));
    }
  }

  private @Nullable HeapExhaustedException failIfRefusedSince(int refusals) {
    HeapExhaustedException refusal = rings.handshake.refusalSince(refusals);
    if (refusal != null) {
      // Each request gets an exception of its own, as different threads may throw them.
      failRequests(_ -> requireNonNull(rings.handshake.refusalSince(refusals)));
    }
    return refusal;
  }

  /** The function makes an error from what a request was waiting for. */
  private void failRequests(Function<String, RuntimeException> error) {
    sender.failAll(send -> error.apply(send.describe()));
    receiver.failAll(receive -> error.apply(receive.describe()));
    for (Receive receive : queues.posted()) {
      if (receive.from != Messages.ANY_SOURCE && receive.team.worldPe(receive.from) == rings.peer) {
        receive.detach(error.apply(receive.describe()));
      }
    }
    queues.notifyProbes();
  }
}
