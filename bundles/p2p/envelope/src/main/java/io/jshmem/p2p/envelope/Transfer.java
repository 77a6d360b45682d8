package io.jshmem.p2p.envelope;

import static java.util.Objects.requireNonNull;

import io.jshmem.Awaitable;
import io.jshmem.Request;
import io.jshmem.ShmemException;
import io.jshmem.Status;
import io.jshmem.WaitInterruptedException;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Group;
import io.jshmem.spi.Wait;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A send or a receive as the program sees it: its buffer, its outcome, and the ways to wait for it.
 * The engine finishes it once, under the lock. The methods of {@link Request} are thread-safe.
 */
abstract class Transfer implements Awaitable, Wait {
  private static final byte PENDING = 0;
  private static final byte COMPLETE = 1;
  private static final byte FAILED = 2;
  private static final byte CANCELLED = 3;
  private static final VarHandle STATE = handle("state", byte.class);
  private static final VarHandle REPORTED = handle("reported", boolean.class);

  final TransferDriver driver;

  /** Null once the engine must not touch the program's memory any more. */
  @Nullable MemorySegment buffer;

  /** Whether the program has been told the outcome, so that a wait for any request skips this. */
  boolean reported;

  /** A byte, which keeps a {@link CompletedSend} within 48 bytes. */
  private volatile byte state;

  private @Nullable List<TransferWaits.Countdown> waiters;

  // The outcome, which the write of the state publishes.
  private int source;
  private int tag;
  private long bytes;
  private @Nullable RuntimeException failure;

  Transfer(TransferDriver driver) {
    this.driver = driver;
  }

  // What the program's threads call.

  @Override
  public final boolean isOver() {
    return state != PENDING;
  }

  @Override
  public final Status await() {
    if (!awaitEnd(Deadline.ON_INTERRUPT)) {
      throw interruptedError();
    }
    return status();
  }

  @Override
  public final Optional<Status> await(Duration timeout) {
    return awaitAllOf(new Request[] {this}, requireNonNull(timeout))
        ? Optional.of(status())
        : Optional.empty();
  }

  @Override
  public final Optional<Status> test() {
    if (!isOver()) {
      check();
    }
    return isOver() ? Optional.of(status()) : Optional.empty();
  }

  @Override
  public final CompletableFuture<Status> toFuture() {
    return new TransferFuture(this).start();
  }

  @Override
  public final boolean awaitAllOf(@Nullable Request[] requests, @Nullable Duration timeout) {
    return TransferWaits.awaitAll(requests, driver, deadline(timeout));
  }

  @Override
  public final int[] awaitSomeOf(
      @Nullable Request[] requests, int most, @Nullable Duration timeout) {
    return TransferWaits.awaitSome(requests, most, driver, deadline(timeout));
  }

  @Override
  public final void check() {
    driver.poll();
    if (hasLostBuffer()) {
      driver.failLostBuffers();
    }
  }

  /** Blocks until it is finished in any way, and returns false if the deadline passes first. */
  final boolean awaitEnd(Deadline deadline) {
    return isOver()
        || awaitBriefly(deadline)
        || TransferWaits.sleep(List.of(this), 1, driver, deadline);
  }

  /** Waits without sleeping, and returns whether it has finished meanwhile. */
  boolean awaitBriefly(Deadline deadline) {
    return driver.waits().awaitBriefly(this, deadline);
  }

  /** Returns the status of a finished transfer, or throws what it ended with. */
  final Status status() {
    reported = true;
    if (state != COMPLETE) {
      throw failure != null ? failure : new CancellationException(describe() + " was cancelled");
    }
    return MessageStatus.of(source, tag, bytes);
  }

  /** Returns true to one caller only, though several threads may wait for the same requests. */
  final boolean claimReport() {
    return !(boolean) REPORTED.getAndSet(this, true);
  }

  final boolean isCancelled() {
    return state == CANCELLED;
  }

  final boolean hasFailed() {
    return state == FAILED;
  }

  /** Makes sure that the buffer is touched no more, before a blocking call throws. */
  final void abandon(Throwable thrown) {
    RuntimeException cause =
        thrown instanceof RuntimeException unchecked
            ? unchecked
            : new ShmemException("its call failed", thrown);
    try (var _ = driver.engineLock().acquire()) {
      try {
        if (!isOver()) {
          detach(cause);
        }
      } catch (IllegalStateException unmapped) {
        fail(cause);
      }
    }
  }

  /** Returns whether it still needs a buffer that has been closed. Without the lock, a hint. */
  final boolean hasLostBuffer() {
    MemorySegment given = buffer;
    return given != null && !isOver() && !given.scope().isAlive();
  }

  // What the engine calls, with the lock.

  /** Takes it out of every queue in which it waits for a match, and fails it. */
  abstract void detach(RuntimeException cause);

  /** Returns the PEs of which any could finish it. Needs no lock. */
  abstract IntStream peers();

  /** Fails it because its buffer has been closed. */
  void onBufferLost() {
    detach(lostBufferError());
  }

  /**
   * Returns the buffer in a form that the calling thread can use. A confined buffer belongs to a
   * blocking call, whose thread cannot close the arena before {@link #abandon} has taken the lock.
   */
  final MemorySegment accessibleBuffer() {
    MemorySegment given = requireNonNull(buffer);
    return given.isAccessibleBy(Thread.currentThread()) ? given : unconfined(given);
  }

  @SuppressWarnings("restricted")
  static MemorySegment unconfined(MemorySegment segment) {
    return MemorySegment.ofAddress(segment.address()).reinterpret(segment.byteSize());
  }

  /** Makes a finished transfer pending again, for another use. */
  final void reset() {
    failure = null;
    STATE.setRelease(this, PENDING);
  }

  final void complete(int source, int tag, long bytes) {
    this.source = source;
    this.tag = tag;
    this.bytes = bytes;
    finish(COMPLETE);
  }

  /** Lets go of the buffer, and fails the transfer unless it is finished. */
  final void fail(RuntimeException cause) {
    buffer = null;
    if (!isOver()) {
      failure = cause;
      finish(FAILED);
    }
  }

  final void markCancelled() {
    finish(CANCELLED);
  }

  /** Signals a countdown once, when this is finished or now if it is already. */
  final void addWaiter(TransferWaits.Countdown countdown) {
    if (isOver()) {
      countdown.signal(hasFailed());
    } else {
      waiters = waiters == null ? new ArrayList<>(1) : waiters;
      waiters.add(countdown);
    }
  }

  final void removeWaiter(TransferWaits.Countdown countdown) {
    if (waiters != null) {
      waiters.remove(countdown);
    }
  }

  final IllegalStateException lostBufferError() {
    return new IllegalStateException(
        "the buffer's array was freed, resized or removed, or its arena closed, while waiting for "
            + describe());
  }

  final WaitInterruptedException interruptedError() {
    return new WaitInterruptedException("interrupted while waiting for " + describe());
  }

  static IllegalStateException destroyedError(Group team) {
    return new IllegalStateException(team.name() + " was destroyed");
  }

  @Override
  public final String toString() {
    return describe();
  }

  private void finish(byte outcome) {
    STATE.setRelease(this, outcome);
    if (waiters != null) {
      waiters.forEach(countdown -> countdown.signal(outcome == FAILED));
      waiters = null;
    }
  }

  private static Deadline deadline(@Nullable Duration timeout) {
    return timeout == null ? Deadline.ON_INTERRUPT : Deadline.after(timeout);
  }

  private static VarHandle handle(String field, Class<?> type) {
    try {
      return MethodHandles.lookup().findVarHandle(Transfer.class, field, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Transfer has no " + field, e);
    }
  }
}
