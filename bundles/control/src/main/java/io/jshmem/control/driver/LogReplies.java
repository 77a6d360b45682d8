package io.jshmem.control.driver;

import io.jshmem.spi.Deadline;
import io.jshmem.spi.Wait;
import io.jshmem.spi.Waits;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;

/** Lets a thread wait for the job's log. */
public final class LogReplies {
  private static final long SLEEP_NANOS = 20_000_000;

  private LogReplies() {}

  /**
   * Returns a result, or nothing if the deadline runs out first.
   *
   * @param check throws if the result can no longer come
   */
  public static <T> Optional<T> await(
      Waits waits, CompletableFuture<T> result, String what, Deadline deadline, Runnable check) {
    Thread caller = Thread.currentThread();
    var _ = result.whenComplete((_, _) -> LockSupport.unpark(caller));
    Wait wait =
        new Wait() {
          @Override
          public boolean isOver() {
            return result.isDone();
          }

          @Override
          public boolean isPolled() {
            return false;
          }

          @Override
          public String describe() {
            return what;
          }

          @Override
          public void check() {
            check.run();
          }
        };
    return waits.await(wait, deadline) ? Optional.of(join(result)) : Optional.empty();
  }

  /**
   * Sleeps for a result that another host is about to give, and returns whether it has come. The
   * network's thread brings it, so a caller that spun would only take a core from that.
   */
  public static boolean sleepFor(CompletableFuture<?> result) {
    Thread caller = Thread.currentThread();
    var _ = result.whenComplete((_, _) -> LockSupport.unpark(caller));
    for (int i = 0; i < 2 && !result.isDone(); i++) {
      LockSupport.parkNanos(SLEEP_NANOS);
    }
    return result.isDone();
  }

  /** Returns a result, or throws its failure unwrapped. */
  public static <T> T join(CompletableFuture<T> result) {
    try {
      return result.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
