package io.jshmem.p2p.envelope;

import io.jshmem.Status;
import io.jshmem.spi.Deadline;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * A transfer as a future. A virtual thread waits for it, so the program's callbacks never run
 * inside the engine. That thread may not get a carrier, so a thread that waits for the future also
 * polls the transfer now and then.
 */
final class TransferFuture extends CompletableFuture<Status> {
  private static final long POLL_NANOS = 100_000_000;

  private final Transfer transfer;

  TransferFuture(Transfer transfer) {
    this.transfer = transfer;
  }

  CompletableFuture<Status> start() {
    if (transfer.isOver()) {
      awaitAndComplete();
    } else {
      Thread.ofVirtual().name("jshmem-future").start(this::awaitAndComplete);
    }
    return this;
  }

  /**
   * Cancels the future only if the transfer can be cancelled, so that no matched message is lost.
   */
  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    return transfer.cancel() && super.cancel(mayInterruptIfRunning);
  }

  @Override
  public Status get() throws InterruptedException, ExecutionException {
    awaitDone(Long.MAX_VALUE);
    return super.get();
  }

  @Override
  public Status get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    awaitDone(unit.toNanos(timeout));
    return super.get(0, unit);
  }

  @Override
  public Status join() {
    boolean interrupted = false;
    while (!isDone()) {
      try {
        awaitDone(Long.MAX_VALUE);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return super.join();
  }

  private void awaitDone(long nanos) throws InterruptedException {
    long start = System.nanoTime();
    for (long left = nanos; !isDone() && left > 0; left = nanos - (System.nanoTime() - start)) {
      try {
        super.get(Math.min(left, POLL_NANOS), TimeUnit.NANOSECONDS);
      } catch (TimeoutException e) {
        poll();
      } catch (ExecutionException | CancellationException e) {
        return; // The caller reports it in its own way.
      }
    }
  }

  private void poll() {
    try {
      transfer.test().ifPresent(this::complete);
    } catch (RuntimeException e) {
      completeExceptionally(e);
    }
  }

  private void awaitAndComplete() {
    try {
      transfer.awaitEnd(Deadline.NEVER);
      complete(transfer.status());
    } catch (RuntimeException e) {
      completeExceptionally(e);
    }
  }
}
