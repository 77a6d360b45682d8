package io.jshmem.runtime.route;

import io.jshmem.runtime.util.Threads;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.support.Backoff;
import io.jshmem.spi.support.ProgressLock;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Counts the calls that are inside something, until it is shut for good and they have drained. */
final class InFlightCounter {
  private static final long SHUT = Long.MIN_VALUE;

  /** Calls of virtual threads are counted above those of platform threads. */
  private static final long ONE_VIRTUAL = 1L << 32;

  private final AtomicLong state = new AtomicLong();
  private final ProgressLock lock = new ProgressLock(false);
  private final Set<Thread> waiters = new HashSet<>();
  private volatile boolean replaced;

  /** Returns false if it is shut. Otherwise {@link #leave} must follow, on the same thread. */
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
    long calls = state.get() & ~SHUT;
    return calls / ONE_VIRTUAL + calls % ONE_VIRTUAL;
  }

  void shut() {
    state.updateAndGet(calls -> calls | SHUT);
  }

  /** Blocks until the last call of a platform thread has left a shut one. */
  void drainPlatformThreads() {
    for (int look = 0; (state.get() & (ONE_VIRTUAL - 1)) != 0; look++) {
      Threads.backOff(look);
    }
  }

  /** Blocks until the last call has left a shut one, or returns false if the deadline runs out. */
  boolean drain(Deadline deadline) {
    for (int look = 0; state.get() != SHUT; look++) {
      if (deadline.hasExpired()) {
        return false;
      }
      Threads.backOff(look);
    }
    return true;
  }

  /** Tells those who found it shut to look again. */
  void markReplaced() {
    replaced = true;
    locked(() -> waiters.forEach(LockSupport::unpark));
  }

  /**
   * Returns false if the time runs out first. Not through the waiting primitive, whose progress
   * would come back here, with the locks that the caller holds. Nor in a monitor, which its waiters
   * leave one by one, and so behind a virtual thread.
   */
  boolean awaitReplacement(long nanos) {
    long start = System.nanoTime();
    locked(() -> waiters.add(Thread.currentThread()));
    for (long left = nanos; !replaced && left > 0; left = nanos - (System.nanoTime() - start)) {
      Backoff.park(left);
    }
    locked(() -> waiters.remove(Thread.currentThread()));
    return replaced;
  }

  private void locked(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }

  private static long oneCall() {
    return Thread.currentThread().isVirtual() ? ONE_VIRTUAL : 1;
  }
}
