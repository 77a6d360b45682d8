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
 * caller reaches the join only where that can withdraw: anywhere else it would close files under it
 * and fail the other PEs. A join that is past those steps completes.
 */
final class JoinThread<T> {
  private static final Duration LOOK = Duration.ofMillis(250);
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

  /** Sets what says whom the join waits for, if for anybody. The caller's thread asks it. */
  void waitsFor(Job job, Supplier<Optional<String>> awaited) {
    watch = Optional.of(new Watch(job, awaited));
  }

  /** Runs a step from which the PE can withdraw with no harm to the others. */
  <S> S interruptibly(Supplier<S> step) {
    synchronized (this) {
      interruptible = true;
      // Not thrown here: only the step knows whether the others count on this PE already.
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
    // The program's own frames say more of a ShmemException than those of the join.
    throw switch (requireNonNull(task.exceptionNow())) {
      case ShmemException failure -> (ShmemException) failure.fillInStackTrace();
      case RuntimeException failure -> failure;
      case Error error -> throw error;
      case Throwable other -> new IllegalStateException(other);
    };
  }

  /** Time counts from the last change, so PEs that arrive one after the other are no news. */
  private void reportUntilDone() throws InterruptedException {
    Optional<String> last = Optional.empty();
    long since = System.nanoTime();
    Duration due = FIRST_REPORT;
    while (!thread.join(LOOK)) {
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
    for (long start = System.nanoTime(); thread.isAlive(); Threads.join(thread, LOOK)) {
      if (System.nanoTime() - start > GRACE.toNanos()) {
        thread.interrupt();
        start = System.nanoTime();
      }
    }
  }
}
