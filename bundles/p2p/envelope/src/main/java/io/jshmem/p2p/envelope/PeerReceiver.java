package io.jshmem.p2p.envelope;

import static java.util.Objects.requireNonNull;

import io.jshmem.PeerFailedException;
import io.jshmem.ShmemException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of a channel. It matches what arrives, fetches the payloads of rendezvous
 * messages, and returns credit. Needs the lock.
 */
final class PeerReceiver implements Envelope.Origin {
  /** A matched rendezvous message whose payload is on its way. */
  private static final class Fetch {
    final Receive receive;
    final Envelope envelope;
    long done;

    Fetch(Receive receive, Envelope envelope) {
      this.receive = receive;
      this.envelope = envelope;
    }
  }

  /** How much is copied straight from a sender's buffer before others can have the lock. */
  private static final long DIRECT_STEP_BYTES = 1024 * 1024;

  private final RingPair rings;
  private final MatchQueues queues;
  private final ThrottledSenders throttled;
  private final BufferExchange exchange;
  private final HeldMessageFinder finder;

  /** The payloads that the sender streams through the ring, by id. */
  private final Map<Long, Fetch> streamed = new HashMap<>();

  /** The payloads that this PE copies from the sender's buffer. */
  private final Queue<Fetch> direct = new ArrayDeque<>();

  private final Set<Envelope> claims = new HashSet<>();

  // The total cost of the messages that have arrived, that have been matched or dropped, and for
  // which credit has been returned.
  private long arrived;
  private long consumed;
  private long credited;

  PeerReceiver(
      RingPair rings, MatchQueues queues, ThrottledSenders throttled, BufferExchange exchange) {
    this.rings = rings;
    this.queues = queues;
    this.throttled = throttled;
    this.exchange = exchange;
    this.finder = throttled.newFinder(rings);
  }

  void onEager(RingReader reader, int source, long key, long bytes) {
    long cost = MessageLimits.cost(bytes);
    countArrival(key, cost);
    Receive receive = queues.firstPosted(key, source);
    if (receive == null || receive.isClaim) {
      Envelope envelope = newEnvelope(source, key, bytes, bytes, cost);
      envelope.eager = true;
      reader.copy(RecordType.EAGER, bytes, envelope.payload, 0);
      deliverOrQueue(envelope, receive);
      return;
    }
    queues.unpost(receive);
    if (receive.fitsOrFail(source, key, bytes)) {
      try {
        reader.copy(RecordType.EAGER, bytes, receive.accessibleBuffer(), 0);
        receive.succeed(source, key, bytes);
      } catch (IllegalStateException closedArena) {
        receive.fail(closedArena);
      }
    }
    updateCredit(cost);
  }

  /** Accounts for an eager message that a blocking receive took without being posted. */
  void onTakenFromRing(long key, long bytes) {
    countArrival(key, MessageLimits.cost(bytes));
    updateCredit(MessageLimits.cost(bytes));
  }

  void onRequestToSend(RingReader reader, int source, long key, long bytes) {
    countArrival(key, MessageLimits.cost(0));
    deliverOrQueue(
        newRendezvous(reader, source, key, bytes, MessageLimits.cost(0)),
        queues.firstPosted(key, source));
  }

  void onOffer(RingReader reader, int source, long key, long bytes) {
    Envelope envelope = newRendezvous(reader, source, key, bytes, 0);
    Receive receive = finder.answerOffer(envelope, reader.word(RingLayout.FLAGS));
    if (receive == null) {
      queues.recycle(envelope);
    } else {
      deliverOrQueue(envelope, receive);
    }
  }

  void onData(RingReader reader, long id, long bytes) {
    Fetch fetch = requireNonNull(streamed.get(id));
    try {
      if (fetch.receive.buffer != null) {
        reader.copy(RecordType.DATA, bytes, fetch.receive.accessibleBuffer(), fetch.done);
      }
    } catch (IllegalStateException closedArena) {
      fetch.receive.fail(closedArena);
    }
    fetch.done += bytes;
    if (fetch.done == fetch.envelope.bytes) {
      finish(requireNonNull(streamed.remove(id)));
    }
  }

  void onAbort(long id) {
    requireNonNull(streamed.remove(id)).receive.fail(abortedError());
  }

  void onCancel(int source, long key, long id) {
    finder.forget(key, id);
    throttled.unbind();
    Envelope envelope = queues.unexpectedById(key, source, id);
    rings.writer().control(RecordType.CANCEL_REPLY, 0, envelope == null ? 0 : 1, id);
    if (envelope != null) {
      queues.removeUnexpected(envelope);
      updateCredit(envelope.cost);
      queues.recycle(envelope);
    }
  }

  /** Stops counting on the messages that the peer held. */
  void onPeerGone() {
    finder.stop();
    throttled.unbind();
  }

  @Override
  public void deliver(Envelope envelope, Receive receive) {
    long cost = envelope.cost;
    envelope.cost = 0;
    if (!claims.isEmpty()) {
      claims.remove(envelope);
    }
    if (receive.isClaim) {
      receive.claimed = envelope;
      claims.add(envelope);
      receive.succeed(envelope.source, envelope.key, envelope.bytes);
    } else if (envelope.eager) {
      copyEager(envelope, receive);
    } else {
      start(new Fetch(receive, envelope));
    }
    updateCredit(cost);
  }

  @Override
  public void drop(Envelope envelope) {
    if (!envelope.eager) {
      answer(RecordType.DROPPED, envelope);
    }
    updateCredit(envelope.cost);
    queues.recycle(envelope);
  }

  boolean hasWork() {
    return !direct.isEmpty();
  }

  boolean isIdle() {
    return direct.isEmpty() && streamed.isEmpty();
  }

  /**
   * Copies the next piece of a payload from its sender's buffer, and returns false if none is due.
   */
  boolean advance() {
    Fetch fetch = direct.peek();
    if (fetch == null) {
      return false;
    }
    long bytes = Math.min(DIRECT_STEP_BYTES, fetch.envelope.bytes - fetch.done);
    int outcome = RecordType.FINISHED;
    try {
      if (fetch.receive.buffer != null && !copyDirectly(fetch, bytes)) {
        if (fetch.envelope.borrowed == null) {
          // The sender has taken some memory back. Only it knows whether that held this payload.
          fetch.done = 0;
          requestStream(direct.remove());
          return true;
        }
        outcome = RecordType.DROPPED;
        fetch.receive.fail(abortedError());
      }
    } catch (IllegalStateException | PeerFailedException bufferIsGone) {
      fetch.receive.fail(bufferIsGone);
    }
    fetch.done += bytes;
    if (fetch.done == fetch.envelope.bytes || fetch.receive.buffer == null) {
      // The sender is told first, because the program may close once its receive is finished.
      answer(outcome, fetch.envelope);
      finish(direct.remove());
    }
    return true;
  }

  /**
   * Releases the senders of messages that were claimed but never received, so that they can close.
   */
  void dropClaims() {
    claims.stream()
        .filter(envelope -> !envelope.eager)
        .forEach(envelope -> answer(RecordType.FINISHED, envelope));
    claims.clear();
  }

  /** Drops the claimed messages of a destroyed team. */
  void dropClaims(int context) {
    for (Envelope envelope : List.copyOf(claims)) {
      if (MatchKey.context(envelope.key) == context) {
        claims.remove(envelope);
        drop(envelope);
      }
    }
  }

  /** Returns the matched receives whose payload is on its way. */
  Stream<Receive> fetching() {
    return fetches().map(fetch -> fetch.receive);
  }

  /** Returns a number that falls to 0 as those payloads come. */
  long remaining() {
    return fetches()
        .filter(fetch -> !fetch.receive.isOver())
        .mapToLong(fetch -> 1 + fetch.envelope.bytes - fetch.done)
        .sum();
  }

  /** Fails the receives whose payload has not come. Chunks that come later are dropped. */
  void failAll(Function<Receive, RuntimeException> cause) {
    fetching().forEach(receive -> receive.fail(cause.apply(receive)));
  }

  private Stream<Fetch> fetches() {
    return Stream.concat(streamed.values().stream(), direct.stream());
  }

  private void deliverOrQueue(Envelope envelope, @Nullable Receive posted) {
    if (posted != null) {
      queues.unpost(posted);
      deliver(envelope, posted);
    } else if (queues.isDestroyed(MatchKey.context(envelope.key))) {
      drop(envelope);
    } else {
      queues.addUnexpected(envelope);
      updateCredit(0);
    }
  }

  private void copyEager(Envelope envelope, Receive receive) {
    if (receive.fitsOrFail(envelope.source, envelope.key, envelope.bytes)) {
      try {
        MemorySegment.copy(envelope.payload, 0, receive.accessibleBuffer(), 0, envelope.bytes);
        receive.succeed(envelope.source, envelope.key, envelope.bytes);
      } catch (IllegalStateException closedArena) {
        receive.fail(closedArena);
      }
    }
    queues.recycle(envelope);
  }

  private void start(Fetch fetch) {
    Envelope envelope = fetch.envelope;
    if (!fetch.receive.fitsOrFail(envelope.source, envelope.key, envelope.bytes)
        || envelope.bytes == 0) {
      answer(RecordType.FINISHED, envelope);
      finish(fetch);
    } else if (envelope.borrowed != null
        || (rings.isUsable() && rings.isMapped() && envelope.location > 0)) {
      direct.add(fetch);
    } else {
      requestStream(fetch);
    }
  }

  private void requestStream(Fetch fetch) {
    if (rings.isUsable()) {
      streamed.put(fetch.envelope.id, fetch);
      answer(RecordType.CLEAR_TO_SEND, fetch.envelope);
    } else {
      fetch.receive.fail(rings.goneError(fetch.receive.describe()));
    }
  }

  /** Returns false if the sender has taken its buffer back, or may have. */
  private boolean copyDirectly(Fetch fetch, long bytes) {
    Envelope envelope = fetch.envelope;
    MemorySegment into = fetch.receive.accessibleBuffer();
    return envelope.borrowed != null
        ? envelope.borrowed.read(fetch.done, into, bytes)
        : rings.readDirectly(envelope.location, envelope.revocations, into, fetch.done, bytes);
  }

  private void finish(Fetch fetch) {
    if (!fetch.receive.isOver()) {
      fetch.receive.succeed(fetch.envelope.source, fetch.envelope.key, fetch.envelope.bytes);
    }
    queues.recycle(fetch.envelope);
  }

  /**
   * Counts a message as consumed, and returns credit in batches. If the sender is out of credit
   * even so, starts to ask it for the messages that it holds.
   */
  private void updateCredit(long cost) {
    consumed += cost;
    if (consumed - credited >= MessageLimits.CREDIT_WINDOW / 4) {
      credited = consumed;
      finder.onCredit();
      rings.controlIfUsable(RecordType.CREDIT, credited, 0);
    }
    if (arrived - credited >= MessageLimits.CREDIT_WINDOW) {
      finder.onOutOfCredit();
    }
  }

  private void countArrival(long key, long cost) {
    arrived += cost;
    finder.onArrival(key);
  }

  private void answer(int type, Envelope envelope) {
    rings.controlIfUsable(type, 0, envelope.id);
  }

  private Envelope newRendezvous(RingReader reader, int source, long key, long bytes, long cost) {
    Envelope envelope = newEnvelope(source, key, bytes, 0, cost);
    envelope.eager = false;
    envelope.id = reader.word(RingLayout.ID);
    envelope.location = reader.word(RingLayout.LOCATION);
    envelope.revocations = reader.word(RingLayout.FLAGS) >>> RecordType.FLAG_BITS;
    envelope.borrowed =
        envelope.location == PayloadLocation.SAME_JVM ? exchange.take(envelope.id) : null;
    return envelope;
  }

  private Envelope newEnvelope(int source, long key, long bytes, long payloadBytes, long cost) {
    Envelope envelope = queues.newEnvelope(this, payloadBytes);
    envelope.source = source;
    envelope.key = key;
    envelope.bytes = bytes;
    envelope.cost = cost;
    return envelope;
  }

  private ShmemException abortedError() {
    return new ShmemException(
        "PE %s gave up its send before the message had arrived: it freed the array, or closed its Shmem or the buffer's arena"
            .formatted(rings.peer));
  }
}
