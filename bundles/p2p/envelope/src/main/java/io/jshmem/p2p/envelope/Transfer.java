package io.jshmem.p2p.envelope;

import io.jshmem.Awaitable;
import io.jshmem.Request;
import io.jshmem.Status;
import io.jshmem.WaitInterruptedException;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Wait;
import io.jshmem.spi.Waits;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Request} with all of its waiting done: a component extends it, and finishes it once by
 * {@link #complete}, {@link #fail} or {@link #markCancelled}, under its engine's lock. Under that
 * rule it is thread-safe. It is never collective; the methods named {@code await...} block, and
 * {@link #cancel} may.
 */
public abstract class Transfer implements Awaitable, Wait {
  private static final int PENDING = 0;
  private static final int COMPLETE = 1;
  private static final int FAILED = 2;
  private static final int CANCELLED = 3;

  private static final VarHandle STATE = handle("state", int.class);
  private static final VarHandle REPORTED = handle("reported", boolean.class);

  final Waits waits;
  private volatile int state;
  private @Nullable List<Countdown> watchers;

  /** Whether the program has been told that it is finished. Only its own threads' order matters. */
  boolean reported;

  // Published by the write of the state.
  private int source;
  private int tag;
  private long bytes;
  private @Nullable RuntimeException failure;

  /** Creates a pending one. */
  protected Transfer(Waits waits) {
    this.waits = waits;
  }

  /** Makes a finished one pending again. Whoever finished it must have returned from that. */
  protected final void reset() {
    failure = null;
    STATE.setRelease(this, PENDING);
  }

  /** Finishes it with success. */
  public final void complete(int source, int tag, long bytes) {
    this.source = source;
    this.tag = tag;
    this.bytes = bytes;
    finish(COMPLETE);
  }

  /** Finishes it with a failure, which each waiter throws. */
  public final void fail(RuntimeException cause) {
    failure = cause;
    finish(FAILED);
  }

  /** Finishes it as withdrawn. */
  public final void markCancelled() {
    finish(CANCELLED);
  }

  /** Returns whether it was withdrawn. */
  public final boolean isCancelled() {
    return state == CANCELLED;
  }

  @Override
  public final boolean isOver() {
    return state != PENDING;
  }

  /**
   * Blocks until it is finished, in whatever way, and returns false if the deadline runs out first.
   */
  public final boolean awaitEnd(Deadline deadline) {
    return isOver()
        || waits.awaitBriefly(this, deadline)
        || Countdown.await(List.of(this), 1, deadline);
  }

  /** Returns the status of a finished one, or throws what it ended with. */
  public final Status status() {
    reported = true;
    if (state != COMPLETE) {
      throw unsuccessful();
    }
    return MessageStatus.of(source, tag, bytes);
  }

  @Override
  public final Status await() {
    if (!awaitEnd(Deadline.ON_INTERRUPT)) {
      throw interrupted();
    }
    return status();
  }

  @Override
  public final Optional<Status> await(Duration timeout) {
    return Requests.awaitAll(new Request[] {this}, this, Deadline.after(timeout))
        ? Optional.of(status())
        : Optional.empty();
  }

  @Override
  public final Optional<Status> test() {
    if (!isOver()) {
      poll();
    }
    return isOver() ? Optional.of(status()) : Optional.empty();
  }

  @Override
  public final CompletableFuture<Status> toFuture() {
    return new TransferFuture(this).start();
  }

  @Override
  public final boolean awaitAllOf(@Nullable Request[] requests, @Nullable Duration timeout) {
    return Requests.awaitAll(
        requests, this, timeout == null ? Deadline.ON_INTERRUPT : Deadline.after(timeout));
  }

  @Override
  public final int[] awaitSomeOf(
      @Nullable Request[] requests, int most, @Nullable Duration timeout) {
    return Requests.awaitSome(
        requests, most, this, timeout == null ? Deadline.ON_INTERRUPT : Deadline.after(timeout));
  }

  /** Drives its engine once, and fails the transfers whose peers are gone, without blocking. */
  protected abstract void poll();

  /** Runs an action under the lock that all transfers of its engine are finished under. */
  protected abstract void exclusively(Runnable action);

  @Override
  public final void check() {
    poll();
  }

  /**
   * Returns true to one caller only, though several threads may wait for any of the same requests.
   */
  final boolean takeReport() {
    return !(boolean) REPORTED.getAndSet(this, true);
  }

  final boolean hasFailed() {
    return state == FAILED;
  }

  final RuntimeException unsuccessful() {
    return failure != null ? failure : new CancellationException(describe() + " was cancelled");
  }

  final WaitInterruptedException interrupted() {
    return new WaitInterruptedException("interrupted while waiting for " + describe());
  }

  /** Has the countdown told once when this is finished, be that now. Under the engine's lock. */
  final void watch(Countdown countdown) {
    if (isOver()) {
      countdown.signal(hasFailed());
    } else {
      watchers = watchers == null ? new ArrayList<>(1) : watchers;
      watchers.add(countdown);
    }
  }

  /** Under the engine's lock. */
  final void unwatch(Countdown countdown) {
    if (watchers != null) {
      watchers.remove(countdown);
    }
  }

  private void finish(int end) {
    STATE.setRelease(this, end);
    if (watchers != null) {
      watchers.forEach(countdown -> countdown.signal(end == FAILED));
      watchers = null;
    }
  }

  private static VarHandle handle(String field, Class<?> type) {
    try {
      return MethodHandles.lookup().findVarHandle(Transfer.class, field, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Transfer has no " + field, e);
    }
  }
}
