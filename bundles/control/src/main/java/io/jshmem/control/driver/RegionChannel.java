package io.jshmem.control.driver;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.runtime.memory.PrivateLayout;
import io.jshmem.runtime.pe.FailurePolicy;
import io.jshmem.runtime.pe.Incarnation;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.pe.Presence;
import io.jshmem.runtime.route.MappedEndpoint;
import io.jshmem.runtime.route.PeerWindow;
import io.jshmem.spi.ControlChannel;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Carries messages between the PEs' runtimes, through their regions. It shares nothing with the
 * program's messages, which may be stuck, and needs a route only from sender to receiver. Each PE
 * has one slot for each other PE, which holds one piece of a message at a time. Sending never waits
 * for the receiver. Thread-safe.
 */
public final class RegionChannel implements ControlChannel {
  /** Which part of the receiver a message is for. */
  public enum Topic {
    CONSENSUS,
    STATUS_REQUEST,
    STATUS,
    WAITS_REQUEST,
    WAITS,
    /** The peer info of a PE that had lost all transports and has one again. */
    TRANSPORTS
  }

  /**
   * Messages that wait for one PE. They travel as one, since each turn of a slot is a round trip.
   */
  private record Batch(
      int incarnation, ByteArrayOutputStream messages, CompletableFuture<?> delivery) {}

  // A slot's first word holds the length of its piece and these flags. It is 0 while the slot is
  // free.
  private static final long IS_FIRST = 1L << 32;
  private static final long IS_LAST = 1L << 33;

  private static final long CONGESTED_BYTES = 4 << 20;

  private static final int BATCH_BYTES = 64 << 10;

  private static final long PARK_NANOS = 100_000;
  private static final long LONGEST_PARK_NANOS = 20_000_000;

  /** After a silence this long a receiver may be asleep, so the sender wakes it. */
  static final long SILENCE_NANOS = 500_000_000;

  private static final Duration LONGEST_FLUSH = Duration.ofSeconds(2);
  private static final CompletableFuture<?> DELIVERED = CompletableFuture.completedFuture(true);

  private final LocalPe pe;
  private final PrivateLayout layout;
  private final MembershipView membership;
  private final Presence presence;
  private final FailurePolicy policy;
  private final int me;
  private final PeerWindow own;
  private final long slotBytes;

  private final Map<Integer, ByteArrayOutputStream> unfinished = new HashMap<>();
  private final Map<Topic, Queue<Received>> arrived = new HashMap<>();
  private final Map<Integer, SerialWorker> queues = new ConcurrentHashMap<>();
  private final AtomicLong queuedBytes = new AtomicLong();
  private final Map<Integer, Batch> openBatches = new HashMap<>();
  private volatile boolean closed;
  private final Map<Integer, Long> sentAt = new ConcurrentHashMap<>();
  private volatile long receivedAt = System.nanoTime();
  private boolean hasNewPiece;

  public RegionChannel(
      LocalPe pe,
      PrivateLayout layout,
      MembershipView membership,
      Presence presence,
      FailurePolicy policy) {
    this.pe = pe;
    this.layout = layout;
    this.membership = membership;
    this.presence = presence;
    this.policy = policy;
    this.me = pe.job().pe();
    this.own = pe.window(me);
    this.slotBytes = layout.controlSlotBytes();
    for (Topic topic : Topic.values()) {
      arrived.put(topic, new ArrayDeque<>());
    }
  }

  @Override
  public void send(int to, byte[] message) {
    var _ =
        send(to, Topic.CONSENSUS, message)
            .whenComplete(
                (_, failure) -> {
                  // The log must not go on with a gap.
                  if (failure != null && !closed && !pe.isClosed() && isListening(to)) {
                    policy.giveUp(to, "cannot be reached from PE " + me);
                  }
                });
  }

  @Override
  public synchronized Optional<Received> receive() {
    collect();
    return Optional.ofNullable(inbox(Topic.CONSENSUS).poll());
  }

  @Override
  public boolean isListening(int other) {
    return other == me || presence.isListening(other);
  }

  @Override
  public boolean isFlushed() {
    return queues.values().stream().allMatch(SerialWorker::isIdle);
  }

  @Override
  public boolean isCongested() {
    return queuedBytes.get() > CONGESTED_BYTES;
  }

  /** Returns whether something has arrived that no poll has taken yet. */
  public boolean hasNews() {
    return own.load(layout.controlFlag()) != 0;
  }

  /** Returns whether nothing has come since a time, and a ring would still be heard. */
  boolean maySleepAfter(long time) {
    return !pe.isClosed() && receivedAt - time < 0;
  }

  /** Returns whether a piece of a longer message has come since the last call. The next is near. */
  synchronized boolean isReceiving() {
    boolean was = hasNewPiece;
    hasNewPiece = false;
    return was;
  }

  /** Drops what is left of the messages from a PE that is about to rejoin. */
  public synchronized void forget(int other) {
    own.store(slot(other), 0);
    unfinished.remove(other);
    arrived.values().forEach(queue -> queue.removeIf(message -> message.from() == other));
  }

  /**
   * Sends a message after all earlier ones to that PE. The result is done once it is in the
   * receiver's memory, and fails if it cannot be got there.
   */
  public synchronized CompletableFuture<?> send(int to, Topic topic, byte[] message) {
    byte[] encoded = new Encoder().putEnum(topic).putBytes(message).toBytes();
    MemorySegment bytes = MemorySegment.ofArray(encoded);
    int incarnation = membership.of(to).incarnation();
    if (to == me) {
      inbox(topic).add(new Received(me, message));
      return DELIVERED;
    }
    if (canWriteAtOnce(to, bytes)) {
      try {
        write(to, incarnation, bytes);
        return DELIVERED;
      } catch (ShmemException e) {
        return CompletableFuture.failedFuture(e);
      }
    }
    Batch batch = openBatches.get(to);
    if (batch == null || batch.incarnation != incarnation || batch.messages.size() >= BATCH_BYTES) {
      batch = openBatch(to, incarnation);
    }
    batch.messages.writeBytes(encoded);
    queuedBytes.addAndGet(encoded.length);
    return batch.delivery;
  }

  private Batch openBatch(int to, int incarnation) {
    ByteArrayOutputStream messages = new ByteArrayOutputStream();
    SerialWorker worker = queues.computeIfAbsent(to, _ -> new SerialWorker("jshmem-channel" + me));
    Batch batch =
        new Batch(
            incarnation,
            messages,
            worker.execute(
                () -> {
                  MemorySegment bytes = seal(to, messages);
                  try {
                    pe.window(to).switcher().inBackground(() -> write(to, incarnation, bytes));
                  } finally {
                    queuedBytes.addAndGet(-bytes.byteSize());
                  }
                }));
    openBatches.put(to, batch);
    return batch;
  }

  private synchronized MemorySegment seal(int to, ByteArrayOutputStream messages) {
    openBatches.computeIfPresent(to, (_, open) -> open.messages.equals(messages) ? null : open);
    return MemorySegment.ofArray(messages.toByteArray());
  }

  /** Takes all messages that have arrived. */
  public synchronized List<Received> drain(Topic topic) {
    collect();
    List<Received> messages = List.copyOf(inbox(topic));
    inbox(topic).clear();
    return messages;
  }

  /** Returns whether messages to a PE are still on their way. */
  public boolean hasBacklog(int to) {
    SerialWorker queue = queues.get(to);
    return queue != null && !queue.isIdle();
  }

  /**
   * Waits briefly for the messages that are on their way, before their routes are closed. It takes
   * long only if a receiver is paused.
   */
  public void flush() {
    for (Deadline deadline = Deadline.after(LONGEST_FLUSH);
        !isFlushed() && !deadline.hasExpired(); ) {
      LockSupport.parkNanos(PARK_NANOS);
    }
  }

  /** Drops the messages that are on their way. */
  public void close() {
    closed = true;
    queues.values().forEach(queue -> queue.close(LONGEST_FLUSH));
  }

  private boolean canWriteAtOnce(int to, MemorySegment message) {
    return !hasBacklog(to)
        && message.byteSize() <= slotBytes - Long.BYTES
        && pe.window(to).switcher().controlEndpoint().orElse(null) instanceof MappedEndpoint mapped
        && mapped.load(slot(me), Long.BYTES) == 0;
  }

  /** Blocks for as long as the receiver is paused, or no transport leads to it. */
  private void write(int to, int incarnation, MemorySegment message) {
    // The message must not reach a later incarnation.
    Incarnation receiver = membership.pin(to);
    try {
      if (closed || !receiver.isLiving(incarnation)) {
        throw new ShmemException("PE " + to + " does not answer");
      }
      for (long done = 0; done < message.byteSize(); ) {
        long length = Math.min(slotBytes - Long.BYTES, message.byteSize() - done);
        Endpoint endpoint = awaitFreeSlot(to);
        endpoint.put(slot(me) + Long.BYTES, message.asSlice(done, length));
        endpoint.fence();
        endpoint.store(
            slot(me),
            Long.BYTES,
            length
                | (done == 0 ? IS_FIRST : 0)
                | (done + length == message.byteSize() ? IS_LAST : 0));
        endpoint.fence();
        endpoint.store(layout.controlFlag(), Long.BYTES, 1);
        long now = System.nanoTime();
        Long before = sentAt.put(to, now);
        if (before == null || now - before > SILENCE_NANOS) {
          endpoint.wake(true);
        }
        endpoint.quiet();
        done += length;
      }
    } finally {
      membership.unpin(to);
    }
  }

  private Endpoint awaitFreeSlot(int to) {
    for (long start = System.nanoTime(); ; ) {
      Optional<Endpoint> endpoint = pe.window(to).switcher().controlEndpoint();
      if (endpoint.isPresent() && endpoint.get().load(slot(me), Long.BYTES) == 0) {
        return endpoint.get();
      }
      if (closed || !presence.isListening(to)) {
        throw new ShmemException("PE " + to + " does not answer");
      }
      LockSupport.parkNanos(
          Math.clamp((System.nanoTime() - start) / 8, PARK_NANOS, LONGEST_PARK_NANOS));
    }
  }

  private void collect() {
    if (own.load(layout.controlFlag()) == 0) {
      return;
    }
    receivedAt = System.nanoTime();
    own.store(layout.controlFlag(), 0);
    own.quiet();
    for (int from = 0; from < pe.job().size(); from++) {
      long word = own.load(slot(from));
      if (word != 0) {
        byte[] piece = new byte[Math.clamp(word & (IS_FIRST - 1), 0, (int) slotBytes - Long.BYTES)];
        own.get(slot(from) + Long.BYTES, MemorySegment.ofArray(piece), 0, piece.length);
        own.publish(slot(from), 0);
        hasNewPiece |= (word & IS_LAST) == 0;
        if ((word & IS_FIRST) != 0) {
          unfinished.put(from, new ByteArrayOutputStream());
        }
        requireNonNull(unfinished.get(from)).writeBytes(piece);
        if ((word & IS_LAST) != 0) {
          Decoder in = new Decoder(requireNonNull(unfinished.remove(from)).toByteArray());
          while (!in.isAtEnd()) {
            inbox(in.getEnum(Topic.values())).add(new Received(from, in.getBytes()));
          }
        }
      }
    }
  }

  private Queue<Received> inbox(Topic topic) {
    return requireNonNull(arrived.get(topic));
  }

  private long slot(int sender) {
    return layout.controlSlot(sender);
  }
}
