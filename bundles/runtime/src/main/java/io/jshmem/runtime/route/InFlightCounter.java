package io.jshmem.runtime.route;

import io.jshmem.runtime.util.Threads;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.support.Backoff;
import io.jshmem.spi.support.ProgressLock;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Counts the calls in flight, so that a swap can refuse new ones and wait for the rest. */
final class InFlightCounter {
  private static final long CLOSED = Long.MIN_VALUE;

  /** The high half counts virtual threads' calls, and the low half platform threads'. */
  private static final long ONE_VIRTUAL = 1L << 32;

  private final AtomicLong state = new AtomicLong();
  private final ProgressLock lock = new ProgressLock(false);
  private final Set<Thread> waiters = new HashSet<>();
  private volatile boolean replaced;

  /** Returns false if it is closed. Otherwise {@link #leave} must follow, on the same thread. */
  boolean enter() {
    if (state.addAndGet(oneCall()) > 0) {
      return true;
    }
    leave();
    return false;
  }

  void leave() {
    state.addAndGet(-oneCall());
  }

  long calls() {
    long calls = state.get() & ~CLOSED;
    return calls / ONE_VIRTUAL + calls % ONE_VIRTUAL;
  }

  void close() {
    state.updateAndGet(calls -> calls | CLOSED);
  }

  /** After {@link #close}: blocks until no platform thread has a call in flight. */
  void drainPlatformThreads() {
    for (int attempt = 0; (state.get() & (ONE_VIRTUAL - 1)) != 0; attempt++) {
      Threads.backOff(attempt);
    }
  }

  /** After {@link #close}: blocks until no call is in flight, or returns false at the deadline. */
  boolean drain(Deadline deadline) {
    for (int attempt = 0; state.get() != CLOSED; attempt++) {
      if (deadline.hasExpired()) {
        return false;
      }
      Threads.backOff(attempt);
    }
    return true;
  }

  /** Wakes the callers that found it closed, so that they try its successor. */
  void markReplaced() {
    replaced = true;
    try (var _ = lock.acquire()) {
      waiters.forEach(LockSupport::unpark);
    }
  }

  /**
   * Returns false if the time runs out first. It does not use the WaitEngine, whose progress would
   * re-enter here with the caller's locks held. Nor does it use a monitor, whose waiters leave one
   * by one, and so could be stuck behind a virtual thread.
   */
  boolean awaitReplacement(long nanos) {
    long start = System.nanoTime();
    try (var _ = lock.acquire()) {
      waiters.add(Thread.currentThread());
    }
    for (long left = nanos; !replaced && left > 0; left = nanos - (System.nanoTime() - start)) {
      Backoff.park(left);
    }
    try (var _ = lock.acquire()) {
      waiters.remove(Thread.currentThread());
    }
    return replaced;
  }

  private static long oneCall() {
    return Thread.currentThread().isVirtual() ? ONE_VIRTUAL : 1;
  }
}
