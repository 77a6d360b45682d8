package io.jshmem.spml.tcp;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.ReroutedException;
import io.jshmem.spi.support.Buffers;
import io.jshmem.spi.support.ProgressLock;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Map;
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

  /** A get into a confined segment passes through an array of at most this size. */
  private static final int STAGED_BYTES = 2 * Frame.MOST_PAYLOAD;

  private final TcpClient client;
  private final Reactor reactor;
  private final TcpPeer target;
  private final ProgressLock.WaitSet changed;

  // Made at the first use, and dropped at the end.
  private @Nullable RetransmitQueue backlog;
  private @Nullable Reconnector link;

  private Health lastHealth = Health.UNKNOWN;
  private boolean handingOver;
  private long flushedAt;
  private long wokenAt;
  private long pollsAtWake = -1;

  /** What calls throw once the route is given up. */
  private volatile @Nullable Supplier<RuntimeException> ending;

  TcpEndpoint(TcpClient client, TcpPeer target) {
    this.client = client;
    this.reactor = client.reactor;
    this.target = target;
    this.changed = reactor.newWaitSet();
  }

  @Override
  public void put(long offset, MemorySegment source) {
    for (long done = 0, size = source.byteSize(); done < size; ) {
      int length = Frame.chunk(offset + done, size - done);
      long head = Frame.head(Frame.PUT, 0, 0, 0, length);
      reactor.lock();
      try {
        RetransmitQueue frames = roomFor(head);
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
    if (Buffers.isConfined(Buffers.requireWritable(into))) {
      readConfined(offset, into);
    } else {
      read(offset, into);
    }
  }

  @Override
  public void startGet(long offset, MemorySegment into) {
    if (Buffers.isConfined(Buffers.requireWritable(into))) {
      readConfined(offset, into);
      return;
    }
    reactor.lock();
    try {
      for (long done = 0; done < into.byteSize(); ) {
        done += askFor(offset, into, done, false).length;
        reactor.defer(requireNonNull(link));
      }
    } finally {
      reactor.unlock();
    }
  }

  @Override
  public void store(long offset, int width, long bits) {
    long head = Frame.head(Frame.STORE, width);
    reactor.lock();
    try {
      RetransmitQueue frames = roomFor(head);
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
      RetransmitQueue frames = roomFor(head);
      return await(frames, frames.ask(head, offset, PendingRequest.word(null)));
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
      RetransmitQueue frames = roomFor(Frame.head(Frame.FETCH, width));
      long head = prepareAtomic(frames, Frame.FETCH, operation, width, operand, expected);
      return await(frames, frames.ask(head, offset, PendingRequest.word(null)));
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
      RetransmitQueue frames = roomFor(Frame.head(kind, width));
      long head = prepareAtomic(frames, kind, operation, width, operand, expected);
      if (result == null) {
        frames.add(head, offset);
      } else {
        frames.ask(head, offset, PendingRequest.word(result));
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
    RetransmitQueue frames = backlog;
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
      RetransmitQueue frames = roomFor(head);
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
      Reconnector current = requireNonNull(link);
      current.probe();
      return current.health();
    } finally {
      reactor.unlock();
    }
  }

  @Override
  public void handOver(Endpoint next) {
    FailoverReplay handover;
    reactor.lock();
    try {
      if (backlog == null || link == null || backlog.isComplete()) {
        end(ReroutedException::new);
        return;
      }
      if (handingOver) {
        throw new IllegalStateException("the route is being handed over already");
      }
      link.stop();
      handover = new FailoverReplay(backlog, link.ledger(), next);
      handingOver = true;
    } finally {
      reactor.unlock();
    }
    try {
      settle(handover.finish(client.timeout));
    } catch (RuntimeException | Error e) {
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

  /** Reads into a segment that any thread may write. Takes the lock. */
  private void read(long offset, MemorySegment into) {
    reactor.lock();
    try {
      for (long done = 0, size = into.byteSize(); done < size; ) {
        PendingRequest question = askFor(offset, into, done, true);
        done += question.length;
        if (done < size) {
          reactor.defer(requireNonNull(link));
        } else {
          // What keeps an earlier answer from the segment keeps the last one from it too.
          await(requireNonNull(backlog), question);
        }
      }
    } catch (RuntimeException | Error e) {
      if (backlog != null) {
        backlog.cancelBlockingGets();
      }
      throw e;
    } finally {
      reactor.unlock();
    }
  }

  /**
   * Only its owner may write a confined segment. An answer that waited for that thread would hold
   * up those behind it, so it goes to an array first. Takes the lock.
   */
  private void readConfined(long offset, MemorySegment into) {
    long size = into.byteSize();
    MemorySegment staged = MemorySegment.ofArray(new byte[(int) Math.min(size, STAGED_BYTES)]);
    for (long done = 0; done < size; ) {
      // No aligned word spans two pieces.
      long length = Math.min(size - done, STAGED_BYTES - ((offset + done) & 7));
      read(offset + done, staged.asSlice(0, length));
      MemorySegment.copy(staged, 0, into, done, length);
      done += length;
    }
  }

  /** Asks for the next frame's worth of a get. */
  private PendingRequest askFor(long offset, MemorySegment into, long done, boolean blocking) {
    int length = Frame.chunk(offset + done, into.byteSize() - done);
    long head = Frame.head(Frame.GET, 0, 0, 0, length);
    return roomFor(head)
        .ask(head, offset + done, PendingRequest.bytes(into, done, length, blocking));
  }

  /** Writes an atomic's body, and returns its head. */
  @SuppressWarnings("EnumOrdinal") // The protocol's version covers the order.
  private static long prepareAtomic(
      RetransmitQueue frames,
      int kind,
      AtomicOperation operation,
      int width,
      long operand,
      long expected) {
    frames.log.setBody(Frame.OPERAND, operand);
    frames.log.setBody(Frame.EXPECTED, expected);
    int slot = kind == Frame.FETCH ? frames.freeSlot() : 0;
    return Frame.head(kind, width, operation.ordinal(), slot, 0);
  }

  /** Returns the backlog, once it can take this frame. */
  private RetransmitQueue roomFor(long head) {
    RetransmitQueue frames = backlog;
    return frames != null && !handingOver && frames.hasRoom(head) ? frames : awaitRoom(head);
  }

  private RetransmitQueue awaitRoom(long head) {
    requireUsable();
    RetransmitQueue frames = begin();
    for (long since = System.nanoTime(); handingOver || !frames.hasRoom(head); ) {
      int size = frames.growthFor(head);
      if (size > 0 && !handingOver) {
        grow(frames, size);
      } else {
        since = pause(frames, since);
      }
      requireUsable();
    }
    return frames;
  }

  /** Allocating a direct buffer may sleep, so it is done without the lock. */
  private void grow(RetransmitQueue frames, int size) {
    ByteBuffer larger;
    reactor.unlock();
    try {
      larger = ReceiveBuffer.allocate(size);
    } finally {
      reactor.lock();
    }
    if (!handingOver) {
      frames.log.growInto(larger);
    }
  }

  private RetransmitQueue begin() {
    if (backlog == null) {
      RetransmitQueue frames = new RetransmitQueue(changed);
      Reconnector made = new Reconnector(client, target, frames, client.nextHello(target.pe()));
      link = made;
      client.enlist(this, made.hello());
      backlog = frames;
    }
    return backlog;
  }

  private void sendSoon(RetransmitQueue frames) {
    if (frames.log.end() - flushedAt < BATCH_BYTES) {
      reactor.defer(requireNonNull(link));
    } else {
      sendNow(frames);
    }
  }

  private void sendNow(RetransmitQueue frames) {
    flushedAt = frames.log.end();
    requireNonNull(link).run();
    reactor.noteUse();
  }

  private long await(RetransmitQueue frames, PendingRequest question) {
    sendNow(frames);
    for (long since = System.nanoTime(); !question.answered; ) {
      since = pause(frames, since);
    }
    question.requireDelivered();
    return question.word;
  }

  /** Takes a step of a wait, and returns since when this route has got no further. */
  private long pause(RetransmitQueue frames, long since) {
    requireUsable();
    long released = frames.log.released();
    reactor.pause(since, changed);
    return frames.log.released() == released ? since : System.nanoTime();
  }

  private void requireUsable() {
    Supplier<RuntimeException> cause = ending;
    if (cause != null) {
      throw cause.get();
    }
    if (client.isClosed()) {
      throw TcpClient.closedTransport();
    }
  }

  private void settle(Map<PendingRequest, Long> words) {
    reactor.lock();
    try {
      words.forEach(PendingRequest::answer);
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
      client.discharge(this, link.hello());
    }
    link = null;
    backlog = null;
    changed.signalAll();
  }
}
