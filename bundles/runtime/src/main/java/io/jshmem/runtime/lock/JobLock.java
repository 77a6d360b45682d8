package io.jshmem.runtime.lock;

import io.jshmem.PeerFailedException;
import io.jshmem.ShmemException;
import io.jshmem.SymmetricLock;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.route.PeerWindow;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.util.Threads;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.support.SerialExecutor;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A lock across the job. A PE's threads queue locally, and the first of them joins the component's
 * queue of PEs. If that thread has a timeout or is virtual, a helper thread joins for it, in an
 * {@link AsyncAcquisition}.
 */
public final class JobLock implements SymmetricLock {
  /** How often to try a lock on mapped memory before waking a helper to queue for it. */
  private static final int TRIES = 50;

  /** How long a free or a removal waits for a helper that is leaving the queue. */
  private static final Duration LEAVE_TIMEOUT = Duration.ofSeconds(2);

  private final LocalPe pe;
  private final Routes routes;
  private final String label;
  private final LockLayout layout;
  private final PeerWindow own;
  private final long intent;
  private final PeLock lock;
  private final boolean recursive;
  private final Consumer<JobLock> onFree;
  private final ThreadQueue threads;
  private volatile @Nullable String endReason;

  /** Whether a helper still has this PE's place in the queue, for a caller that has given up. */
  private volatile boolean abandoned;

  /** The fencing token of the current hold, or 0 until it is asked for. */
  private long token;

  JobLock(LockUsers users, LockLayout layout, PeLock lock, Consumer<JobLock> onFree) {
    this.pe = users.pe();
    this.routes = users.routes();
    this.label = users.label();
    this.layout = layout;
    this.own = pe.window(pe.job().pe());
    this.intent = layout.intent();
    this.lock = lock;
    this.recursive = pe.job().get(Parameters.LOCK_RECURSIVE);
    this.onFree = onFree;
    this.threads = new ThreadQueue(pe.waits(), label, users::describe);
  }

  /** Returns where the lock's bytes start, on every PE. */
  public long offset() {
    return layout.start();
  }

  @Override
  public void lock() {
    threads.lock(Deadline.NEVER);
    enter(Deadline.NEVER, true);
  }

  @Override
  public void lockInterruptibly() throws InterruptedException {
    tryLock(Deadline.ON_INTERRUPT, true);
  }

  @Override
  public boolean tryLock() {
    requireUsable();
    return threads.tryLock() && enter(Deadline.NEVER, false);
  }

  @Override
  public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
    requireUsable();
    return tryLock(Deadline.after(Duration.ofNanos(unit.toNanos(time))), time > 0);
  }

  private boolean tryLock(Deadline deadline, boolean queues) throws InterruptedException {
    if (!Thread.currentThread().isInterrupted()
        && (queues ? threads.lock(deadline) : threads.tryLock())
        && enter(deadline, queues)) {
      return true;
    }
    if (Thread.interrupted()) {
      throw new InterruptedException("interrupted while waiting for " + label);
    }
    requireUsable(); // Closing interrupts the helpers.
    return false;
  }

  @Override
  public void unlock() {
    requireOwner();
    try {
      pe.requireOpen();
      try {
        routes.quietUnmapped();
        VarHandle.fullFence();
      } finally {
        // Even if puts were lost: this thread stops being the owner, so no other could release.
        if (threads.holds() == 1) {
          release();
        }
      }
    } catch (PeerFailedException e) {
      // Otherwise a later quiet would throw this failure again, perhaps under another lock.
      routes.reportLostWrites(other -> other == e.pe());
      throw e;
    } finally {
      threads.unlock();
    }
    routes.reportLostWrites(_ -> true);
  }

  @Override
  public int home() {
    return lock.home();
  }

  @Override
  public long fencingToken() {
    requireOwner();
    pe.requireOpen();
    if (token == 0) {
      token = lock.drawToken();
    }
    return token;
  }

  @Override
  public boolean lastHolderDied() {
    requireOwner();
    return lock.lastHolderDied();
  }

  @Override
  public boolean isHeldByCurrentThread() {
    return threads.isHeldByCurrentThread();
  }

  @Override
  public Condition newCondition() {
    throw new UnsupportedOperationException(
        "a symmetric lock has no conditions; wait on symmetric memory instead");
  }

  @Override
  public void free() {
    requireUsable();
    onFree.accept(this);
  }

  /**
   * Blocks this PE's threads until {@link #endRemoval}, or returns false if one is using the lock.
   */
  public boolean tryBeginRemoval() {
    Deadline deadline = Deadline.after(LEAVE_TIMEOUT);
    for (int attempt = 0; abandoned && deadline.nanosLeft() > 0; attempt++) {
      Threads.backOff(attempt);
    }
    return !threads.isHeldByCurrentThread() && threads.tryLock();
  }

  /** Unblocks them. Their calls then throw with a reason such as "freed", unless it is null. */
  public void endRemoval(@Nullable String reason) {
    endReason = reason;
    threads.unlock();
  }

  @Override
  public String toString() {
    return label;
  }

  /** Acquires the lock among PEs, once this thread owns it locally. Only tries unless it queues. */
  private boolean enter(Deadline deadline, boolean queues) {
    boolean entered = false;
    try {
      requireUsable();
      if (threads.holds() == 1) {
        entered = acquire(deadline, queues);
      } else if (recursive) {
        entered = true;
      } else {
        throw new IllegalStateException(
            "this thread already holds " + label + ", and lock.recursive is false");
      }
      return entered;
    } finally {
      // A caller that has abandoned its attempt is no longer the owner.
      if (!entered && threads.isHeldByCurrentThread()) {
        threads.unlock();
      }
    }
  }

  private boolean acquire(Deadline deadline, boolean queues) {
    if (!needsHelper(deadline, queues)) {
      return join(deadline, queues);
    }
    if (!routes.mayBlock()) {
      for (int tries = queues && pe.waits().maySpin() ? TRIES : 1; tries > 0; tries--) {
        if (join(deadline, false)) {
          return true;
        }
        Thread.onSpinWait();
      }
      if (!queues) {
        return false;
      }
    }
    AsyncAcquisition acquisition =
        new AsyncAcquisition(() -> join(deadline, queues), new Abandoned());
    pe.executor().execute(acquisition);
    return acquisition.await(deadline) && acquisition.result();
  }

  /**
   * Other PEs wait for a PE that is half-way into or out of the queue, so a virtual thread must not
   * park there. On mapped memory, only leaving the queue can park.
   */
  private boolean needsHelper(Deadline deadline, boolean queues) {
    if (!deadline.isInterruptible()) {
      return queues && Thread.currentThread().isVirtual() && routes.mayBlock();
    }
    return deadline.nanosLeft() != Long.MAX_VALUE || Thread.currentThread().isVirtual();
  }

  private boolean join(Deadline deadline, boolean queues) {
    own.store(intent, LockUsers.WAITING);
    boolean acquired = false;
    try {
      if (queues) {
        acquired = lock.acquire(deadline);
      } else {
        // Only the plain tryLock() may wait for a new home, as it has no timeout to meet.
        acquired = deadline.isInterruptible() ? lock.tryAcquire() : lock.tryAcquireAfterMove();
      }
      return acquired;
    } finally {
      own.store(intent, acquired ? LockUsers.HOLDING : LockUsers.IDLE);
    }
  }

  private void release() {
    if (Thread.currentThread().isVirtual() && routes.mayBlock()) {
      new SerialExecutor(pe.executor()).run(() -> leave(true));
    } else {
      leave(true);
    }
  }

  private void leave(boolean wasUsed) {
    token = 0;
    try {
      lock.release(wasUsed);
    } finally {
      own.store(intent, LockUsers.IDLE);
    }
  }

  private void requireOwner() {
    if (!threads.isHeldByCurrentThread()) {
      requireUsable();
      throw new IllegalMonitorStateException("this thread does not hold " + label);
    }
  }

  private void requireUsable() {
    pe.requireOpen();
    if (endReason != null) {
      throw new IllegalStateException(label + " was " + endReason);
    }
  }

  /** Keeps this PE's threads out of the queue until the helper has left it. */
  private final class Abandoned implements AsyncAcquisition.Cleanup {
    @Override
    public void abandon() {
      abandoned = true;
      threads.disown();
    }

    @Override
    public void finish(boolean acquired) {
      try {
        if (acquired) {
          leave(false);
        }
      } catch (ShmemException | IllegalStateException _) {
        // The home has failed or this PE has closed. The next caller gets the same exception.
      } finally {
        threads.passOn();
        abandoned = false;
      }
    }
  }
}
