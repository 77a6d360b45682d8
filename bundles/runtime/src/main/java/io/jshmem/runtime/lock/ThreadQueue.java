package io.jshmem.runtime.lock;

import io.jshmem.runtime.wait.OwnedLock;
import io.jshmem.runtime.wait.WaitEngine;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Dependency;
import io.jshmem.spi.Wait;
import io.jshmem.spi.support.ProgressLock;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A fair, reentrant lock among one PE's threads, which wait in the {@link WaitEngine}. */
final class ThreadQueue implements OwnedLock {
  private static final int FREE = 0;
  private static final int HELD = 1;

  /** Held, and the thread that unlocks must check for a successor. */
  private static final int QUEUED = 2;

  private final class QueuedThread implements Wait {
    final Thread thread = Thread.currentThread();
    final boolean timed;
    volatile boolean granted;

    QueuedThread(boolean timed) {
      this.timed = timed;
    }

    @Override
    public boolean isOver() {
      return granted;
    }

    @Override
    public boolean isForLock() {
      return true;
    }

    @Override
    public boolean isPolled() {
      return false;
    }

    @Override
    public Dependency dependency() {
      return Dependency.holderOf(label);
    }

    @Override
    public String describe() {
      // Finding the holder takes a call to each PE, and one may be paused.
      return (timed ? label : description.get()) + ", behind another thread of this PE";
    }
  }

  private final WaitEngine waits;
  private final String label;
  private final Supplier<String> description;
  private final AtomicInteger state = new AtomicInteger(FREE);
  private final ProgressLock lock = new ProgressLock(false);
  private final SequencedSet<QueuedThread> queued = new LinkedHashSet<>();

  // Not volatile: a thread can only read itself here after its own write.
  private @Nullable Thread owner;
  private int holds;

  ThreadQueue(WaitEngine waits, String label, Supplier<String> description) {
    this.waits = waits;
    this.label = label;
    this.description = description;
    waits.register(this);
  }

  @Override
  public String label() {
    return label;
  }

  @Override
  public boolean isOwnedBy(Thread thread) {
    return thread.equals(owner);
  }

  boolean isHeldByCurrentThread() {
    return Thread.currentThread().equals(owner);
  }

  /** Returns the hold count of the calling thread, which must be the owner. */
  int holds() {
    return holds;
  }

  boolean tryLock() {
    return (isHeldByCurrentThread() || state.compareAndSet(FREE, HELD)) && own();
  }

  /** Returns false if the deadline ran out. */
  boolean lock(Deadline deadline) {
    return tryLock() || (queue(deadline) && own());
  }

  void unlock() {
    if (--holds == 0) {
      owner = null;
      passOn();
    }
  }

  /** Gives up the calling thread's one hold, but keeps the others out until {@link #passOn}. */
  void disown() {
    holds = 0;
    owner = null;
  }

  /** Lets the next thread in, once the lock has no owner. */
  void passOn() {
    if (!state.compareAndSet(HELD, FREE)) {
      handOver();
    }
  }

  private boolean own() {
    owner = Thread.currentThread();
    holds = Math.incrementExact(holds);
    return true;
  }

  private boolean queue(Deadline deadline) {
    QueuedThread waiter = new QueuedThread(deadline.nanosLeft() != Long.MAX_VALUE);
    try (var _ = lock.acquire()) {
      if (state.getAndSet(QUEUED) == FREE) {
        return true;
      }
      queued.add(waiter);
    }
    try {
      return (waiter.timed ? waits.awaitPassively(waiter, deadline) : waits.await(waiter, deadline))
          || !withdraw(waiter);
    } catch (RuntimeException e) {
      if (!withdraw(waiter)) {
        handOver();
      }
      throw e;
    }
  }

  /** Leaves the queue. Returns false if this thread has been granted the lock meanwhile. */
  private boolean withdraw(QueuedThread waiter) {
    try (var _ = lock.acquire()) {
      return queued.remove(waiter);
    }
  }

  private void handOver() {
    try (var _ = lock.acquire()) {
      if (queued.isEmpty()) {
        state.set(FREE);
      } else {
        QueuedThread next = queued.removeFirst();
        next.granted = true;
        LockSupport.unpark(next.thread);
      }
    }
  }
}
