package io.jshmem.runtime.team;

import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Dependency;
import io.jshmem.spi.Wait;
import io.jshmem.spi.support.SerialExecutor;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A team's non-blocking collectives. A helper thread runs them one after the other, as the blocking
 * calls that they stand for. Thread-safe.
 */
final class CollectiveQueue implements Wait {
  private static final long LINGER_NANOS = 50_000;

  private final LocalPe pe;
  private final String team;
  private final SerialExecutor helper;
  private final AtomicInteger unfinished = new AtomicInteger();
  private volatile @Nullable Thread runner;

  CollectiveQueue(LocalPe pe, String team) {
    this.pe = pe;
    this.team = team;
    this.helper = new SerialExecutor(pe.executor());
  }

  CompletableFuture<?> add(Runnable collective) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    unfinished.incrementAndGet();
    helper.execute(
        () -> {
          Throwable failure = run(collective);
          var _ = failure == null ? done.complete(true) : done.completeExceptionally(failure);
          awaitNext();
        });
    return done;
  }

  /** Blocks until the collectives that were started are over, unless the caller is running one. */
  void awaitTurn() {
    if (!isOver() && !Thread.currentThread().equals(runner)) {
      pe.waits().await(this, Deadline.NEVER);
    }
  }

  @Override
  public boolean isOver() {
    return unfinished.get() == 0;
  }

  @Override
  public String describe() {
    return "the non-blocking collectives on " + team;
  }

  @Override
  public Dependency dependency() {
    return Dependency.anyOf(IntStream.empty());
  }

  /** Collectives come in loops, and waking a helper takes longer than a small one does. */
  private void awaitNext() {
    for (long start = System.nanoTime(); isOver() && System.nanoTime() - start < LINGER_NANOS; ) {
      Thread.yield();
    }
  }

  private @Nullable Throwable run(Runnable collective) {
    runner = Thread.currentThread();
    try {
      collective.run();
      return null;
    } catch (RuntimeException | Error e) {
      return e;
    } finally {
      runner = null;
      unfinished.decrementAndGet();
      if (pe.waits().hasWaiters()) {
        pe.waits().recheckAll();
      }
    }
  }
}
