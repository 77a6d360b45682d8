package io.jshmem.spml.tcp;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.ReroutedException;
import io.jshmem.spi.WordBatch;
import io.jshmem.spi.support.Buffers;
import io.jshmem.spi.support.DeliveryFailure;
import io.jshmem.spi.support.NetworkEndpoint;
import io.jshmem.spi.support.ProgressLock;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The route to one PE: the source's side of a session, whose frames take effect in the order of
 * their calls. Its buffers and connection are made at the first use.
 */
final class TcpEndpoint extends NetworkEndpoint {
  /** This many unsent bytes are sent at once; fewer wait for a batch. */
  private static final int BATCH_BYTES = 32 << 10;

  /** Wakes that come this close together, with no wait between them, are sent in one batch. */
  private static final long BURST_NANOS = 20_000;

  /** A get into a confined segment passes through an array of at most this size. */
  private static final int STAGED_BYTES = 256 << 10;

  /**
   * From this size a put is written from the caller's memory, and waits for its acknowledgement. A
   * copy would have to wait too, as it would not fit in the send buffer.
   */
  private static final int BORROWED_PUT_BYTES = 1 << 20;

  /** A non-blocking put has no need to wait, so it borrows much less. */
  private static final int BORROWED_START_BYTES = 64 << 10;

  private final TcpClient client;
  private final Reactor reactor;
  private final TcpPeer target;
  private final ProgressLock.WaitSet changed;

  // Made at the first use, and dropped at the end.
  private @Nullable RetransmitQueue queue;
  private @Nullable Reconnector reconnector;

  private Health lastHealth = Health.UNKNOWN;
  private boolean handingOver;
  private long flushedAt;
  private long wokenAt;
  private long pollsAtWake = -1;

  TcpEndpoint(TcpClient client, TcpPeer target) {
    super(client.reactor.lock);
    this.client = client;
    this.reactor = client.reactor;
    this.target = target;
    this.changed = lock.newWaitSet();
  }

  @Override
  public void put(long offset, MemorySegment source) {
    if (!isWorthBorrowing(source, BORROWED_PUT_BYTES)) {
      super.put(offset, source);
      return;
    }
    MemorySegment shared = Buffers.shareWhileBlocked(source);
    lock.lock();
    try {
      long last = borrow(offset, shared, true);
      awaitAcknowledgement(requireNonNull(queue), last);
      // The arena may have been closed by another thread, and then not all was sent.
      Buffers.requireReadable(source);
    } catch (RuntimeException | Error e) {
      if (queue != null) {
        queue.buffer.borrowed.cancelBlocking();
      }
      throw e;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void startPut(long offset, MemorySegment source) {
    if (!isWorthBorrowing(source, BORROWED_START_BYTES) || Buffers.isConfined(source)) {
      put(offset, source);
      return;
    }
    try (var _ = lock.acquire()) {
      var _ = borrow(offset, source, false);
      reactor.deferAndWake(requireNonNull(reconnector));
    }
  }

  @Override
  protected int putChunk(long offset, MemorySegment source, long done) {
    int length = Frame.chunk(offset + done, source.byteSize() - done, Frame.MAX_COPIED_PAYLOAD);
    long head = Frame.head(Frame.PUT, 0, 0, 0, length);
    RetransmitQueue frames = roomFor(head);
    frames.buffer.setPayload(source, done, length);
    frames.add(head, offset + done);
    sendSoon(frames);
    return length;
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
    super.startGet(offset, Buffers.requireWritable(into));
  }

  @Override
  protected int startGetChunk(long offset, MemorySegment into, long done) {
    int length = requestChunk(offset, into, done, false).length;
    reactor.defer(requireNonNull(reconnector));
    return length;
  }

  @Override
  protected void storeLocked(long offset, int width, long bits) {
    long head = Frame.head(Frame.STORE, width);
    RetransmitQueue frames = roomFor(head);
    frames.buffer.setBody(Frame.OPERAND, bits);
    frames.add(head, offset);
    sendSoon(frames);
  }

  @Override
  protected long loadLocked(long offset, int width) {
    long head = Frame.head(Frame.LOAD, width);
    RetransmitQueue frames = roomFor(head);
    return await(frames, frames.addRequest(head, offset, PendingRequest.word(null)));
  }

  @Override
  protected long atomicLocked(
      AtomicOperation operation, long offset, int width, long operand, long expected) {
    RetransmitQueue frames = roomFor(Frame.head(Frame.FETCH, width));
    long head = prepareAtomic(frames, Frame.FETCH, operation, width, operand, expected);
    return await(frames, frames.addRequest(head, offset, PendingRequest.word(null)));
  }

  @Override
  protected void startAtomicLocked(
      AtomicOperation operation,
      long offset,
      int width,
      long operand,
      long expected,
      @Nullable LongConsumer result) {
    int kind = result == null ? Frame.UPDATE : Frame.FETCH;
    RetransmitQueue frames = roomFor(Frame.head(kind, width));
    long head = prepareAtomic(frames, kind, operation, width, operand, expected);
    if (result == null) {
      frames.add(head, offset);
    } else {
      frames.addRequest(head, offset, PendingRequest.word(result));
    }
    sendSoon(frames);
  }

  @Override
  public void startWrites(WordBatch batch) {
    long head = Frame.head(Frame.WRITES, 0, 0, 0, (int) batch.bytes().byteSize());
    try (var _ = lock.acquire()) {
      RetransmitQueue frames = roomFor(head);
      frames.buffer.setPayload(batch.bytes(), 0, Frame.length(head));
      frames.add(head, 0);
      sendSoon(frames);
    }
  }

  @Override
  public void startLoads(WordBatch batch, MemorySegment into) {
    long head = Frame.head(Frame.LOADS, 0, 0, 0, (int) batch.bytes().byteSize());
    try (var _ = lock.acquire()) {
      RetransmitQueue frames = roomFor(head);
      frames.buffer.setPayload(batch.bytes(), 0, Frame.length(head));
      frames.addRequest(head, 0, PendingRequest.bytes(into, 0, batch.count() * Long.BYTES, false));
      sendSoon(frames);
    }
  }

  /** Sends nothing, because the target applies the frames in order anyway. */
  @Override
  public void fence() {
    requireUsable();
  }

  @Override
  public void quiet() {
    // No lock is needed: a thread can only expect an operation to be completed if it has seen
    // that call return, and then it sees the queue too.
    RetransmitQueue frames = queue;
    if (frames == null || !frames.needsQuiet()) {
      // Pairs with the fence in abandon, which sets the cause before the queue is dropped.
      VarHandle.acquireFence();
      requireUsable();
      return;
    }
    lock.lock();
    try {
      awaitAcknowledgement(frames, frames.lastOperation());
      frames.reportUndelivered();
    } finally {
      lock.unlock();
    }
  }

  @Override
  protected void wakeLocked(boolean force) {
    long head = Frame.head(Frame.WAKE, force ? 1 : 0);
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
  }

  @Override
  protected Health healthLocked() {
    if (hasEnded() || client.isClosed()) {
      return lastHealth == Health.DEAD ? Health.DEAD : Health.BROKEN;
    }
    openSession();
    Reconnector current = requireNonNull(reconnector);
    current.probe();
    return current.health();
  }

  @Override
  public void handOver(Endpoint next) {
    FailoverReplay replay;
    lock.lock();
    try {
      if (queue == null || reconnector == null || queue.isComplete()) {
        abandon(ReroutedException::new);
        return;
      }
      if (handingOver) {
        throw new IllegalStateException("the route is being handed over already");
      }
      reconnector.stop();
      replay = new FailoverReplay(queue, reconnector.stateOffset(), next);
      handingOver = true;
    } finally {
      lock.unlock();
    }
    try {
      completeHandOver(replay, replay.finish(client.timeout));
    } catch (RuntimeException e) {
      throw new ShmemException(
          "the tcp route to PE "
              + target.pe()
              + " broke, and its outstanding operations may or may not have taken effect: "
              + e.getMessage(),
          e);
    }
  }

  /** Needs the lock, as do the methods below unless they say otherwise. */
  void tick() {
    requireNonNull(reconnector).tick();
  }

  void resendCopies(int pe) {
    if (pe == target.pe() && queue != null && !handingOver) {
      queue.buffer.forgetCopies();
      reactor.defer(requireNonNull(reconnector));
    }
  }

  /** Sends what is outstanding, and asks for its acknowledgement. */
  void requestAcknowledgement() {
    if (queue != null && isDelivering()) {
      queue.sync();
      sendNow(queue);
    }
  }

  boolean isDelivering() {
    return queue != null && reconnector != null && !reconnector.isStopped() && !queue.isComplete();
  }

  /** A mapped file is left out, since TLS would crash on one that was truncated. */
  private static boolean isWorthBorrowing(MemorySegment source, int bytes) {
    return source.byteSize() >= bytes && source.isNative() && !source.isMapped();
  }

  /** Adds the frames of a put, and returns the number of the last. */
  private long borrow(long offset, MemorySegment source, boolean blocking) {
    for (long done = 0, size = source.byteSize(); done < size; ) {
      int length = Frame.chunk(offset + done, size - done, Frame.MAX_PAYLOAD);
      if (length % Long.BYTES == 0) {
        RetransmitQueue frames = roomFor(Frame.borrowingPut(length));
        frames.addBorrowing(
            offset + done, new BorrowedPayload(source.asSlice(done, length), blocking));
        reactor.defer(requireNonNull(reconnector));
      } else {
        // Such a frame needs padding.
        length = putChunk(offset, source, done);
      }
      done += length;
    }
    return requireNonNull(queue).lastOperation();
  }

  private void awaitAcknowledgement(RetransmitQueue frames, long frame) {
    if (frames.buffer.released() < frame) {
      requestAcknowledgement();
      for (long since = System.nanoTime(); frames.buffer.released() < frame; ) {
        since = pause(frames, since);
      }
    }
  }

  /** Reads into a segment that any thread may write. Takes the lock. */
  private void read(long offset, MemorySegment into) {
    lock.lock();
    try {
      for (long done = 0, size = into.byteSize(); done < size; ) {
        PendingRequest request = requestChunk(offset, into, done, true);
        done += request.length;
        if (done < size) {
          reactor.defer(requireNonNull(reconnector));
        } else {
          // If an earlier chunk could not be written to the segment, the last one fails too.
          await(requireNonNull(queue), request);
        }
      }
    } catch (RuntimeException | Error e) {
      if (queue != null) {
        queue.cancelBlockingGets();
      }
      throw e;
    } finally {
      lock.unlock();
    }
  }

  /**
   * Reads into a confined segment, through an array. Only the owner may write that segment, and a
   * response that waited for it would hold up all later responses. Takes the lock.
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

  /** Requests the next chunk of a get. */
  private PendingRequest requestChunk(
      long offset, MemorySegment into, long done, boolean blocking) {
    int length = Frame.chunk(offset + done, into.byteSize() - done, Frame.MAX_PAYLOAD);
    long head = Frame.head(Frame.GET, 0, 0, 0, length);
    return roomFor(head)
        .addRequest(head, offset + done, PendingRequest.bytes(into, done, length, blocking));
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
    frames.buffer.setBody(Frame.OPERAND, operand);
    frames.buffer.setBody(Frame.EXPECTED, expected);
    int slot = kind == Frame.FETCH ? frames.freeSlot() : 0;
    return Frame.head(kind, width, operation.ordinal(), slot, 0);
  }

  /** Returns the queue, once it has room for this frame. */
  private RetransmitQueue roomFor(long head) {
    RetransmitQueue frames = queue;
    return frames != null && !handingOver && frames.hasRoom(head) ? frames : awaitRoom(head);
  }

  private RetransmitQueue awaitRoom(long head) {
    requireUsable();
    RetransmitQueue frames = openSession();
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
    lock.unlock();
    try {
      larger = ReceiveBuffer.allocate(size);
    } finally {
      lock.lock();
    }
    if (!handingOver) {
      frames.buffer.growInto(larger);
    }
  }

  private RetransmitQueue openSession() {
    if (queue == null) {
      RetransmitQueue frames = new RetransmitQueue(changed);
      Reconnector made = new Reconnector(client, target, frames, client.nextHello(target.pe()));
      reconnector = made;
      client.register(this, made.hello());
      queue = frames;
    }
    return queue;
  }

  private void sendSoon(RetransmitQueue frames) {
    if (frames.buffer.end() - flushedAt < BATCH_BYTES) {
      reactor.defer(requireNonNull(reconnector));
    } else {
      sendNow(frames);
    }
  }

  private void sendNow(RetransmitQueue frames) {
    flushedAt = frames.buffer.end();
    requireNonNull(reconnector).run();
    reactor.noteUse();
  }

  private long await(RetransmitQueue frames, PendingRequest request) {
    sendNow(frames);
    for (long since = System.nanoTime(); !request.done; ) {
      since = pause(frames, since);
    }
    DeliveryFailure.rethrow(request.failure);
    return request.word;
  }

  /** Takes one step of a wait, and returns the time of the last progress on this route. */
  private long pause(RetransmitQueue frames, long since) {
    requireUsable();
    long moved = frames.buffer.released() + frames.buffer.sent();
    reactor.pause(since, changed);
    return frames.buffer.released() + frames.buffer.sent() == moved ? since : System.nanoTime();
  }

  private void requireUsable() {
    requireNotEnded();
    if (client.isClosed()) {
      throw TcpClient.closedTransport();
    }
  }

  private void completeHandOver(FailoverReplay replay, Map<PendingRequest, Long> words) {
    lock.lock();
    try {
      words.forEach(PendingRequest::complete);
      replay.releaseApplied();
      abandon(ReroutedException::new);
    } finally {
      lock.unlock();
    }
  }

  @Override
  protected void release() {
    if (reconnector != null) {
      lastHealth = reconnector.health();
      reconnector.stop();
      client.unregister(this, reconnector.hello());
    }
    reconnector = null;
    queue = null;
    changed.signalAll();
  }
}
