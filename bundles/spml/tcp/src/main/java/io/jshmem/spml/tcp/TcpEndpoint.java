package io.jshmem.spml.tcp;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Buffers;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.ReroutedException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Map;
import java.util.concurrent.locks.Condition;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The route to one PE: a session, whose frames take effect in the order of their calls. It costs a
 * few words until it is used.
 */
final class TcpEndpoint implements Endpoint {
  /** So many unsent bytes are worth a system call. */
  private static final int BATCH_BYTES = 32 << 10;

  /** Wakes this close together, with no wait between them, travel together. */
  private static final long BURST_NANOS = 20_000;

  private final Client client;
  private final Reactor reactor;
  private final Target target;
  private final Condition changed;

  // Made at the first use, and dropped at the end.
  private @Nullable Backlog backlog;
  private @Nullable Link link;

  private Health lastHealth = Health.UNKNOWN;
  private boolean handingOver;
  private long flushedAt;
  private long wokenAt;
  private long pollsAtWake = -1;

  /** What calls throw once the route is given up. */
  private volatile @Nullable Supplier<RuntimeException> ending;

  TcpEndpoint(Client client, Target target) {
    this.client = client;
    this.reactor = client.reactor;
    this.target = target;
    this.changed = reactor.newCondition();
  }

  @Override
  public void put(long offset, MemorySegment source) {
    for (long done = 0, size = source.byteSize(); done < size; ) {
      int length = Frame.chunk(offset + done, size - done);
      long head = Frame.head(Frame.PUT, 0, 0, 0, length);
      reactor.lock();
      try {
        Backlog frames = roomFor(head);
        frames.log.setPayload(source, done, length);
        frames.add(head, offset + done);
        sendSoon(frames);
      } finally {
        reactor.unlock();
      }
      done += length;
    }
  }

  @Override
  public void get(long offset, MemorySegment into) {
    read(offset, Buffers.requireWritable(into), true);
    // The arena may have been closed while another thread delivered the bytes.
    Buffers.requireWritable(into);
  }

  @Override
  public void startGet(long offset, MemorySegment into) {
    read(offset, Buffers.requireWritable(into), Buffers.isConfined(into));
  }

  @Override
  public void store(long offset, int width, long bits) {
    long head = Frame.head(Frame.STORE, width);
    reactor.lock();
    try {
      Backlog frames = roomFor(head);
      frames.log.setBody(Frame.OPERAND, bits);
      frames.add(head, offset);
      sendSoon(frames);
    } finally {
      reactor.unlock();
    }
  }

  @Override
  public long load(long offset, int width) {
    long head = Frame.head(Frame.LOAD, width);
    reactor.lock();
    try {
      Backlog frames = roomFor(head);
      return await(frames, frames.expect(Question.word(frames.add(head, offset), null)));
    } finally {
      reactor.unlock();
    }
  }

  @Override
  public boolean hasAtomics() {
    return true;
  }

  @Override
  public long atomic(
      AtomicOperation operation, long offset, int width, long operand, long expected) {
    reactor.lock();
    try {
      Backlog frames = roomFor(Frame.head(Frame.FETCH, width));
      long sequence = addAtomic(frames, Frame.FETCH, operation, offset, width, operand, expected);
      return await(frames, frames.expect(Question.word(sequence, null)));
    } finally {
      reactor.unlock();
    }
  }

  @Override
  public void startAtomic(
      AtomicOperation operation,
      long offset,
      int width,
      long operand,
      long expected,
      @Nullable LongConsumer result) {
    int kind = result == null ? Frame.UPDATE : Frame.FETCH;
    reactor.lock();
    try {
      Backlog frames = roomFor(Frame.head(kind, width));
      long sequence = addAtomic(frames, kind, operation, offset, width, operand, expected);
      if (result != null) {
        frames.expect(Question.word(sequence, result));
      }
      sendSoon(frames);
    } finally {
      reactor.unlock();
    }
  }

  /** One stream keeps the order by itself. */
  @Override
  public void fence() {
    requireUsable();
  }

  @Override
  public void quiet() {
    // Whoever must see an operation completed has seen its call return, and so sees the backlog.
    Backlog frames = backlog;
    if (frames == null || !frames.isUnsettled()) {
      // The end sets its cause before it drops the backlog.
      VarHandle.acquireFence();
      requireUsable();
      return;
    }
    reactor.lock();
    try {
      long last = frames.lastOperation();
      if (frames.log.released() < last) {
        hurry();
        for (long since = System.nanoTime(); frames.log.released() < last; ) {
          since = pause(frames, since);
        }
      }
      frames.reportUndelivered();
    } finally {
      reactor.unlock();
    }
  }

  @Override
  public void wake(boolean insist) {
    long head = Frame.head(Frame.WAKE, insist ? 1 : 0);
    reactor.lock();
    try {
      Backlog frames = roomFor(head);
      frames.add(head, 0);
      long now = System.nanoTime();
      if (pollsAtWake == reactor.polls() && now - wokenAt < BURST_NANOS) {
        sendSoon(frames);
        wokenAt = now;
      } else {
        sendNow(frames);
        wokenAt = System.nanoTime();
      }
      pollsAtWake = reactor.polls();
    } finally {
      reactor.unlock();
    }
  }

  @Override
  public Health health() {
    reactor.lock();
    try {
      if (ending != null || client.isClosed()) {
        return lastHealth == Health.DEAD ? Health.DEAD : Health.BROKEN;
      }
      begin();
      Link current = requireNonNull(link);
      current.probe();
      return current.health();
    } finally {
      reactor.unlock();
    }
  }

  @Override
  public void handOver(Endpoint next) {
    Handover handover;
    reactor.lock();
    try {
      if (backlog == null || link == null || backlog.isComplete()) {
        end(ReroutedException::new);
        return;
      }
      if (handingOver) {
        throw new IllegalStateException("the route is being handed over already");
      }
      handingOver = true;
      link.stop();
      handover = new Handover(backlog, link.ledger(), next);
    } finally {
      reactor.unlock();
    }
    try {
      settle(handover.finish(client.timeout));
    } catch (RuntimeException e) {
      Supplier<RuntimeException> unknown =
          () ->
              new ShmemException(
                  "the tcp route to PE "
                      + target.pe()
                      + " broke, and its outstanding operations may or may not have taken effect: "
                      + e.getMessage(),
                  e);
      abandon(unknown);
      throw unknown.get();
    }
  }

  @Override
  public void abandon(Supplier<RuntimeException> cause) {
    reactor.lock();
    try {
      end(cause);
    } finally {
      reactor.unlock();
    }
  }

  /** Under the lock, like all that follows. */
  void tick() {
    requireNonNull(link).tick();
  }

  /** Sends what is outstanding, and asks for its acknowledgement. */
  void hurry() {
    if (backlog != null && isDelivering()) {
      backlog.sync();
      sendNow(backlog);
    }
  }

  boolean isDelivering() {
    return backlog != null && link != null && !link.isStopped() && !backlog.isComplete();
  }

  private void read(long offset, MemorySegment into, boolean blocking) {
    reactor.lock();
    try {
      for (long done = 0, size = into.byteSize(); done < size; ) {
        int length = Frame.chunk(offset + done, size - done);
        long head = Frame.head(Frame.GET, 0, 0, 0, length);
        Backlog frames = roomFor(head);
        long sequence = frames.add(head, offset + done);
        Question question = frames.expect(Question.bytes(sequence, into, done, length, blocking));
        done += length;
        if (blocking && done == size) {
          await(frames, question);
        } else {
          reactor.defer(requireNonNull(link));
        }
      }
    } finally {
      reactor.unlock();
    }
  }

  @SuppressWarnings("EnumOrdinal") // The protocol's version covers the order.
  private static long addAtomic(
      Backlog frames,
      int kind,
      AtomicOperation operation,
      long offset,
      int width,
      long operand,
      long expected) {
    frames.log.setBody(Frame.OPERAND, operand);
    frames.log.setBody(Frame.EXPECTED, expected);
    int slot = kind == Frame.FETCH ? frames.takeSlot() : 0;
    return frames.add(Frame.head(kind, width, operation.ordinal(), slot, 0), offset);
  }

  /** Returns the backlog, once it can take this frame. */
  private Backlog roomFor(long head) {
    Backlog frames = backlog;
    return frames != null && !handingOver && frames.hasRoom(head) ? frames : awaitRoom(head);
  }

  private Backlog awaitRoom(long head) {
    requireUsable();
    Backlog frames = begin();
    for (long since = System.nanoTime(); handingOver || !frames.hasRoom(head); ) {
      since = pause(frames, since);
      requireUsable();
    }
    return frames;
  }

  private Backlog begin() {
    if (backlog == null) {
      Backlog frames = new Backlog(changed);
      link = new Link(client, target, frames, client.enlist(this, target.pe()));
      backlog = frames;
    }
    return backlog;
  }

  private void sendSoon(Backlog frames) {
    if (frames.log.end() - flushedAt < BATCH_BYTES) {
      reactor.defer(requireNonNull(link));
    } else {
      sendNow(frames);
    }
  }

  private void sendNow(Backlog frames) {
    flushedAt = frames.log.end();
    requireNonNull(link).run();
    reactor.noteUse();
  }

  private long await(Backlog frames, Question question) {
    sendNow(frames);
    for (long since = System.nanoTime(); !question.answered; ) {
      since = pause(frames, since);
    }
    return question.word;
  }

  /** Takes a step of a wait, and returns since when this route has got no further. */
  private long pause(Backlog frames, long since) {
    requireUsable();
    long released = frames.log.released();
    if (frames.isStalledForThisThread()) {
      requireNonNull(link).resume();
    } else {
      reactor.pause(since, changed);
    }
    return frames.log.released() == released ? since : System.nanoTime();
  }

  private void requireUsable() {
    Supplier<RuntimeException> cause = ending;
    if (cause != null) {
      throw cause.get();
    }
    if (client.isClosed()) {
      throw Client.closedTransport();
    }
  }

  private void settle(Map<Question, Long> words) {
    reactor.lock();
    try {
      words.forEach(Question::answer);
      end(ReroutedException::new);
    } finally {
      reactor.unlock();
    }
  }

  private void end(Supplier<RuntimeException> cause) {
    if (ending == null) {
      ending = cause;
      VarHandle.releaseFence();
    }
    if (link != null) {
      lastHealth = link.health();
      link.stop();
      client.discharge(this, target.pe(), link.session());
    }
    link = null;
    backlog = null;
    changed.signalAll();
  }
}
