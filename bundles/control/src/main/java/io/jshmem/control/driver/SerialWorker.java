package io.jshmem.control.driver;

import io.jshmem.runtime.util.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks that may block on another PE, in order, so that the control thread never has to. Its
 * thread ends after a second without tasks, and starts again on demand. Thread-safe.
 */
public final class SerialWorker {
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(1);

  private final String threadName;

  /** The running task stays at the head until it has finished. */
  private final Queue<Runnable> tasks = new ArrayDeque<>();

  private @Nullable Thread thread;
  private boolean closed;

  public SerialWorker(String threadName) {
    this.threadName = threadName;
  }

  public synchronized <T> CompletableFuture<T> submit(Supplier<T> task) {
    if (thread == null) {
      thread = Threads.named(threadName).start(this::run);
    }
    CompletableFuture<T> result = new CompletableFuture<>();
    tasks.add(
        () -> {
          try {
            result.complete(task.get());
          } catch (RuntimeException | Error e) {
            result.completeExceptionally(e);
          }
        });
    notifyAll();
    return result;
  }

  /** Like {@link #submit}, for a task with no result. */
  public CompletableFuture<Boolean> execute(Runnable task) {
    return submit(
        () -> {
          task.run();
          return true;
        });
  }

  public synchronized boolean isIdle() {
    return tasks.isEmpty();
  }

  /** Waits for the thread to end, which it does once the tasks have. */
  public void close(Duration limit) {
    Thread last;
    synchronized (this) {
      closed = true;
      last = thread;
      notifyAll();
    }
    if (last != null) {
      Threads.join(last, limit);
    }
  }

  private void run() {
    for (Runnable task = next(); task != null; task = next()) {
      task.run();
      synchronized (this) {
        tasks.remove();
      }
    }
  }

  private synchronized @Nullable Runnable next() {
    long deadline = System.nanoTime() + KEEP_ALIVE.toNanos();
    try {
      while (tasks.isEmpty() && !closed && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      // It only ends the idle time early.
    }
    if (tasks.isEmpty()) {
      thread = null;
    }
    return tasks.peek();
  }
}
