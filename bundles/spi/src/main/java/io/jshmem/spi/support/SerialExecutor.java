package io.jshmem.spi.support;

import io.jshmem.spi.Pe;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;

/**
 * Runs tasks one at a time and in order, on a thread of {@link Pe#executor}. It is thread-safe and
 * takes no lock.
 */
public final class SerialExecutor implements Executor {
  private final Executor threads;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicInteger unfinished = new AtomicInteger();

  /** Creates one, which has a thread only while it has tasks. */
  public SerialExecutor(Executor threads) {
    this.threads = threads;
  }

  /** Adds a task, which must not throw. */
  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    if (unfinished.getAndIncrement() == 0) {
      threads.execute(this::runAll);
    }
  }

  /**
   * Adds a task, blocks until it has run, and returns its result or throws what it threw. An
   * interrupt does not end the wait, and stays set.
   */
  public long call(LongSupplier task) {
    try {
      return CompletableFuture.supplyAsync(task::getAsLong, this).join();
    } catch (CompletionException e) {
      DeliveryFailure.rethrow(e.getCause());
      throw e;
    }
  }

  /** Like {@link #call}, for a task without a result. */
  public void run(Runnable task) {
    var _ =
        call(
            () -> {
              task.run();
              return 0;
            });
  }

  /** Returns whether every task has run. */
  public boolean isIdle() {
    return unfinished.get() == 0;
  }

  private void runAll() {
    do {
      tasks.remove().run();
    } while (unfinished.decrementAndGet() > 0);
  }
}
