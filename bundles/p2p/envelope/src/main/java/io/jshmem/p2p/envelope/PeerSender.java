package io.jshmem.p2p.envelope;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Group;
import io.jshmem.spi.support.Buffers;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of a channel. Messages leave in order, as far as the receiver's credit allows.
 * The rest are held, and one of those leaves early only if the receiver accepts an offer of it.
 * Needs the lock.
 */
final class PeerSender implements Send.Owner {
  /** How many chunks one call writes, so that the lock is not held for all of a large message. */
  private static final int CHUNKS_AT_ONCE = 4;

  /** Set when a brief wait for room was in vain, until the next credit. A hint, read unlocked. */
  boolean stalled;

  private final RingPair rings;
  private final SendBacklog backlog;
  private final BufferExchange exchange;
  private final HeldSends held = new HeldSends();

  /** The rendezvous sends that wait for the receiver's answer, by id. */
  private final Map<Long, Send> announced = new HashMap<>();

  /** The sends whose payload the receiver has asked for through the ring. */
  private final Queue<Send> streaming = new ArrayDeque<>();

  /** While an offer is open no message leaves, so the receiver decides knowing all earlier ones. */
  private @Nullable Send offered;

  // The cost of all messages sent so far, and how much of that the receiver has given back.
  private long spent;
  private long credit;

  PeerSender(RingPair rings, SendBacklog backlog, BufferExchange exchange) {
    this.rings = rings;
    this.backlog = backlog;
    this.exchange = exchange;
  }

  @Override
  public int peer() {
    return rings.peer;
  }

  /** Returns whether an eager message could be written now. */
  boolean hasRoom(long bytes) {
    RingWriter writer = rings.writer;
    return writer != null
        && held.isEmpty()
        && spent - credit < MessageLimits.CREDIT_WINDOW
        && writer.hasRoom(bytes);
  }

  /** Writes an eager message, for which there must be room. */
  void writeEager(int source, long key, MemorySegment data) {
    rings.writer().eager(source, key, data);
    spent += MessageLimits.cost(data.byteSize());
  }

  void submit(Send send) {
    send.id = exchange.nextSendId();
    held.add(send);
    advance();
  }

  /** Copies a held eager message to the backlog, if there is room, and reports it as sent. */
  void bufferIfHeld(Send send) {
    long cost = MessageLimits.cost(send.bytes);
    if (send.isHeld()
        && send.isEager()
        && !send.isOver()
        && rings.isConnected()
        && backlog.hasRoom(cost)) {
      send.buffer = MemorySegment.ofArray(send.accessibleBuffer().toArray(JAVA_BYTE));
      backlog.charge(send, cost);
      send.reportSent();
    }
  }

  /**
   * Returns the buffer that an announced send has lent, if the backlog has taken room for a copy.
   */
  @Nullable BorrowedBuffer reserveBacklogIfLent(Send send) {
    if (send.lent == null || send.isHeld() || send.isOver() || !backlog.hasRoom(send.bytes)) {
      return null;
    }
    backlog.charge(send, send.bytes);
    return send.lent;
  }

  boolean hasWork() {
    return !held.isEmpty() || !streaming.isEmpty();
  }

  boolean isIdle() {
    return !hasWork() && announced.isEmpty();
  }

  /** Returns, for each unfinished send, a positive number that falls as it makes progress. */
  LongStream remaining() {
    return sends().stream()
        .filter(send -> !send.isOver())
        .mapToLong(send -> 1 + send.bytes - send.streamed);
  }

  /** Returns whether messages that were reported as sent would be lost if this PE left now. */
  boolean hasBacklog() {
    return sends().stream().anyMatch(send -> send.backlogCost > 0 && send.lent == null);
  }

  List<Send> sends() {
    return Stream.of(held.all(), announced.values(), streaming)
        .flatMap(Collection::stream)
        .toList();
  }

  /** Writes what can be written, and returns whether there was anything. */
  boolean advance() {
    RingWriter writer = rings.writer;
    if (writer == null) {
      return false;
    }
    boolean wrote = false;
    for (Send next = held.first(); next != null && mayTransmit(next, writer); next = held.first()) {
      held.remove(next);
      transmit(next);
      wrote = true;
    }
    wrote |= offered == null && offer();
    for (int chunks = 0; chunks < CHUNKS_AT_ONCE && streamChunk(writer); chunks++) {
      wrote = true;
    }
    return wrote;
  }

  void onCredit(long total) {
    credit = total;
    stalled = false;
  }

  void onNoInterest() {
    held.clearInterests();
  }

  void onInterest(long key) {
    held.addInterest(key);
  }

  void onOfferReply(boolean accepted) {
    Send send = requireNonNull(offered);
    offered = null;
    if (accepted) {
      held.remove(send);
      send.matched = true;
      announced.put(send.id, send);
    } else {
      send.lent = null;
      if (send.cancelRequested) {
        withdraw(send);
      }
    }
  }

  void onClearToSend(long id) {
    Send send = requireNonNull(announced.remove(id));
    send.matched = true;
    streaming.add(send);
  }

  void onFinished(long id) {
    finish(requireNonNull(announced.remove(id)));
  }

  void onDropped(long id) {
    Send send = requireNonNull(announced.remove(id));
    RuntimeException cause =
        send.hasLostBuffer() ? send.lostBufferError() : Transfer.destroyedError(send.team);
    releasePayload(send);
    send.fail(cause);
  }

  void onCancelReply(long id, boolean cancelled) {
    Send send = cancelled ? announced.remove(id) : announced.get(id);
    if (send != null && cancelled) {
      finishCancelled(send);
    } else if (send != null) {
      send.matched = true;
    }
  }

  @Override
  public void cancel(Send send) {
    if (send.cancelRequested || send.matched) {
      return;
    }
    send.cancelRequested = true;
    if (!send.isHeld()) {
      writeCancel(send);
    } else if (!send.equals(offered)) {
      withdraw(send);
    }
  }

  @Override
  public void revokeBuffer(Send send) {
    if (send.lent != null) {
      send.lent.revoke();
    }
    if (send.gaveOffset) {
      rings.revokeOffsets();
    }
    releasePayload(send);
  }

  @Override
  public void detach(Send send) {
    revokeBuffer(send);
    if (send.isHeld() && !send.equals(offered)) {
      removeHeld(send);
    } else if (!send.isOver() && rings.isUsable()) {
      cancel(send);
    }
  }

  /** Withdraws and fails a destroyed team's sends, unless they are matched. */
  void withdrawAll(Group team) {
    for (Send send : sends()) {
      if (send.team.equals(team) && !send.cancelRequested) {
        send.withdrawalCause = Transfer.destroyedError(team);
        cancel(send);
      }
    }
  }

  /** Fails the sends that have not been reported as sent. The backlog stays. */
  void failUnreported(Function<Send, RuntimeException> cause) {
    for (Send send : sends()) {
      if (!send.isOver()) {
        send.detach(cause.apply(send));
      }
    }
  }

  /** Fails or drops every send, because none can reach the peer. */
  void failAll(Function<Send, RuntimeException> cause) {
    sends().forEach(send -> send.detach(cause.apply(send)));
    held.all().forEach(held::remove);
    announced.clear();
    streaming.clear();
  }

  private boolean mayTransmit(Send next, RingWriter writer) {
    return offered == null
        && (spent - credit < MessageLimits.CREDIT_WINDOW || backlog.isDraining())
        && writer.hasRoom(next.isEager() ? next.bytes : 0);
  }

  private void transmit(Send send) {
    if (!send.isEager()) {
      announce(RecordType.REQUEST_TO_SEND, send, expose(send), 0);
      spent += MessageLimits.cost(0);
      announced.put(send.id, send);
      return;
    }
    try {
      writeEager(send.source, send.key, send.accessibleBuffer());
      finish(send);
    } catch (IllegalStateException closedArena) {
      // It is not eager any more, and is announced so that its receive fails too.
      send.onBufferLost();
      transmit(send);
    }
  }

  private boolean offer() {
    HeldSends.Match match = held.nextMatch();
    if (match == null) {
      return false;
    }
    Send send = match.send();
    offered = send;
    send.wasOffered = true;
    long flags =
        (held.isFirstOfTeam(send) ? RecordType.FIRST_OF_TEAM : 0)
            | (match.interest() == send.key ? 0 : RecordType.FOR_ANY_TAG);
    announce(RecordType.OFFER, send, send.isEager() ? PayloadLocation.RING : expose(send), flags);
    return true;
  }

  private void announce(int type, Send send, long location, long offerFlags) {
    send.gaveOffset |= location > 0;
    long flags = rings.revocations() << RecordType.FLAG_BITS | offerFlags;
    rings.writer().control(type, send.source, send.key, send.bytes, send.id, location, flags);
  }

  /**
   * Lets the receiver have the payload in the fewest copies, and returns its {@link
   * PayloadLocation}.
   */
  private long expose(Send send) {
    BufferExchange peerExchange = rings.peerExchange;
    MemorySegment data = send.buffer;
    // A send that starts while its array is being freed may miss the revocation.
    if (data == null || !data.scope().isAlive()) {
      return PayloadLocation.RING;
    }
    if (peerExchange == null) {
      return rings.locate(data);
    }
    send.lent = new BorrowedBuffer(Buffers.isConfined(data) ? Transfer.unconfined(data) : data);
    peerExchange.put(send.id, send.lent);
    return PayloadLocation.SAME_JVM;
  }

  private boolean streamChunk(RingWriter writer) {
    Send send = streaming.peek();
    if (send == null) {
      return false;
    }
    long bytes = Math.min(RingLayout.CHUNK_BYTES, send.bytes - send.streamed);
    if (!writer.hasRoom(bytes)) {
      return false;
    }
    try {
      if (send.buffer != null) {
        writer.chunk(send.id, send.accessibleBuffer(), send.streamed, bytes);
        send.streamed += bytes;
      }
    } catch (IllegalStateException closedArena) {
      send.fail(closedArena);
    }
    if (send.buffer == null) {
      writer.control(RecordType.ABORT, 0, 0, streaming.remove().id);
    } else if (send.streamed == send.bytes) {
      finish(streaming.remove());
    }
    return true;
  }

  private void withdraw(Send send) {
    removeHeld(send);
    finishCancelled(send);
  }

  private void removeHeld(Send send) {
    held.remove(send);
    // The receiver remembers a declined offer for its probes, and must now forget it.
    if (send.wasOffered && rings.isUsable()) {
      writeCancel(send);
    }
  }

  private void writeCancel(Send send) {
    rings.writer().control(RecordType.CANCEL, send.source, send.key, 0, send.id, 0, 0);
  }

  private void finishCancelled(Send send) {
    releasePayload(send);
    if (send.withdrawalCause != null) {
      send.fail(send.withdrawalCause);
    } else if (!send.isOver()) {
      send.markCancelled();
    }
  }

  private void finish(Send send) {
    releasePayload(send);
    send.reportSent();
  }

  private void releasePayload(Send send) {
    send.buffer = null;
    backlog.refund(send);
  }
}
