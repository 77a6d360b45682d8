package io.jshmem.job;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.WaitInterruptedException;
import io.jshmem.runtime.util.Threads;
import io.jshmem.spi.Job;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Runs a join on a thread of its own, while the caller logs whom it waits for. An interrupt of the
 * caller is passed on only during steps from which the PE can withdraw. In any other step it would
 * close the join's file channels, and fail the other PEs. A join that is past those steps
 * completes.
 */
final class JoinThread<T> {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);
  private static final Duration FIRST_REPORT = Duration.ofSeconds(5);

  /** How long a join gets to complete after an interrupt, before it is interrupted anyway. */
  private static final Duration GRACE = Duration.ofSeconds(10);

  private record Watch(Job job, Supplier<Optional<String>> awaited) {}

  private final FutureTask<T> task;
  private final Thread thread;
  private volatile Optional<Watch> watch = Optional.empty();

  // Guarded by this.
  private boolean cancelled;
  private boolean interruptible;

  private JoinThread(Function<JoinThread<T>, T> join) {
    task = new FutureTask<>(() -> join.apply(this));
    thread = Thread.ofPlatform().name("jshmem-init").daemon().unstarted(task);
  }

  /** Returns the result of the join, or throws what that throws. An interrupt flag stays set. */
  static <T> T run(Function<JoinThread<T>, T> join) {
    if (Thread.currentThread().isInterrupted()) {
      throw new WaitInterruptedException("interrupted before joining the job");
    }
    return new JoinThread<>(join).await();
  }

  /**
   * Sets the description of whom the join waits for, which is empty while it waits for nobody. The
   * caller's thread polls it.
   */
  void waitsFor(Job job, Supplier<Optional<String>> awaited) {
    watch = Optional.of(new Watch(job, awaited));
  }

  /** Runs a step from which the PE can withdraw with no harm to the others. */
  <S> S interruptibly(Supplier<S> step) {
    synchronized (this) {
      interruptible = true;
      // Interrupt instead of throwing: only the step knows whether the others already count on this
      // PE.
      if (cancelled) {
        thread.interrupt();
      }
    }
    S result;
    try {
      result = step.get();
    } finally {
      synchronized (this) {
        interruptible = false;
      }
    }
    Thread.interrupted();
    return result;
  }

  private T await() {
    thread.start();
    try {
      reportUntilDone();
    } catch (InterruptedException e) {
      Optional<String> awaited = awaited();
      cancel();
      Thread.currentThread().interrupt();
      if (task.state() == Future.State.FAILED && task.exceptionNow() instanceof ShmemException) {
        throw new WaitInterruptedException(
            "interrupted while waiting for " + awaited.orElse("the job to form"));
      }
    }
    if (task.state() == Future.State.SUCCESS) {
      return task.resultNow();
    }
    // For a ShmemException, the caller's stack trace is more useful than the join thread's.
    throw switch (requireNonNull(task.exceptionNow())) {
      case ShmemException failure -> (ShmemException) failure.fillInStackTrace();
      case RuntimeException failure -> failure;
      case Error error -> throw error;
      case Throwable other -> new IllegalStateException(other);
    };
  }

  /**
   * Logs whom the join waits for. The time counts from the last change, so nothing is logged while
   * PEs keep arriving.
   */
  private void reportUntilDone() throws InterruptedException {
    Optional<String> last = Optional.empty();
    long since = System.nanoTime();
    Duration due = FIRST_REPORT;
    while (!thread.join(POLL_INTERVAL)) {
      Optional<String> awaited = awaited();
      if (!awaited.equals(last)) {
        last = awaited;
        since = System.nanoTime();
        due = FIRST_REPORT;
      } else if (awaited.isPresent() && System.nanoTime() - since >= due.toNanos()) {
        String message = "has waited " + due.toSeconds() + " s for " + awaited.get();
        watch.orElseThrow().job.log(System.Logger.Level.INFO, message);
        due = due.multipliedBy(2);
      }
    }
  }

  private Optional<String> awaited() {
    return watch.flatMap(present -> present.awaited.get());
  }

  /** Returns once the thread has ended. */
  private void cancel() {
    synchronized (this) {
      cancelled = true;
      if (interruptible) {
        thread.interrupt();
      }
    }
    for (long start = System.nanoTime(); thread.isAlive(); Threads.join(thread, POLL_INTERVAL)) {
      if (System.nanoTime() - start > GRACE.toNanos()) {
        thread.interrupt();
        start = System.nanoTime();
      }
    }
  }
}
