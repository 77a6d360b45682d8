package io.jshmem.runtime.wait;

import io.jshmem.runtime.util.Threads;
import io.jshmem.spi.Deadline;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The platform threads behind {@link io.jshmem.spi.Pe#executor}, created on demand. A {@code
 * ThreadPoolExecutor} would not do, as a virtual thread could park in its lock. Thread-safe.
 */
public final class HelperThreads implements Executor, AutoCloseable {
  private static final long KEEP_ALIVE_SECONDS = 5;
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(1);

  private final String name;
  private final SynchronousQueue<Runnable> handOff = new SynchronousQueue<>();
  private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();
  private volatile boolean closed;

  public HelperThreads(String name) {
    this.name = name;
  }

  @Override
  public void execute(Runnable task) {
    if (handOff.offer(task)) {
      return;
    }
    Thread thread = Threads.named(name).unstarted(() -> work(task));
    threads.add(thread);
    try {
      thread.start();
    } catch (OutOfMemoryError noMoreThreads) {
      // The caller has begun something that only this task can finish.
      threads.remove(thread);
      task.run();
    }
  }

  private void work(Runnable first) {
    try {
      for (Runnable task = first; task != null; task = next()) {
        task.run();
      }
    } finally {
      threads.remove(Thread.currentThread());
    }
  }

  private @Nullable Runnable next() {
    Thread.interrupted(); // It was meant for the last task.
    try {
      return closed ? null : handOff.poll(KEEP_ALIVE_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException closing) {
      return null;
    }
  }

  /** Ends the threads. One that is in a call to a silent PE ends when its transport closes. */
  @Override
  public void close() {
    closed = true;
    threads.forEach(Thread::interrupt);
    Deadline deadline = Deadline.after(CLOSE_TIMEOUT);
    threads.forEach(thread -> Threads.join(thread, Duration.ofNanos(deadline.nanosLeft())));
  }
}
