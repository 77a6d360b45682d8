package io.jshmem.runtime.lock;

import io.jshmem.PeerFailedException;
import io.jshmem.SymmetricLock;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.route.Peer;
import io.jshmem.spi.Line;
import io.jshmem.spi.Patience;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A lock across the job. A PE's threads queue here, and the first of them stands in the component's
 * line.
 */
public final class JobLock implements SymmetricLock {
  private final Site site;
  private final LocalPe pe;
  private final Peer own;
  private final long intent;
  private final Line line;
  private final boolean recursive;
  private final Consumer<JobLock> freeing;
  private final ThreadQueue threads;
  private volatile @Nullable String fate;

  /** That of the present hold, or 0 until it is asked for. */
  private long token;

  public JobLock(Site site, Locks locks, Consumer<JobLock> freeing) {
    this.site = site;
    this.pe = site.pe();
    this.own = pe.window(pe.job().pe());
    this.intent = site.blockOffset();
    this.line = locks.lineAt(site);
    this.recursive = pe.job().get(Parameters.LOCK_RECURSIVE);
    this.freeing = freeing;
    this.threads = new ThreadQueue(site);
  }

  public Site site() {
    return site;
  }

  @Override
  public void lock() {
    threads.lock(Patience.ENDLESS);
    enter(Patience.ENDLESS);
  }

  @Override
  public void lockInterruptibly() throws InterruptedException {
    tryLock(Patience.UNTIL_INTERRUPTED);
  }

  @Override
  public boolean tryLock() {
    requireUsable();
    return threads.tryLock() && enter(null);
  }

  @Override
  public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
    return (time > 0 || Thread.currentThread().isInterrupted())
        ? tryLock(Patience.of(Duration.ofNanos(unit.toNanos(time))))
        : tryLock();
  }

  private boolean tryLock(Patience patience) throws InterruptedException {
    if (!Thread.currentThread().isInterrupted() && threads.lock(patience) && enter(patience)) {
      return true;
    }
    if (Thread.interrupted()) {
      throw new InterruptedException("interrupted while waiting for " + site);
    }
    return false;
  }

  @Override
  public void unlock() {
    requireOwner();
    try {
      pe.requireOpen();
      pe.routes().quietDistant();
      VarHandle.fullFence();
      if (threads.holds() == 1) {
        leaveLine();
      }
    } catch (PeerFailedException e) {
      // Or this failure would be thrown again by a later quiet, perhaps under another lock.
      pe.routes().settleDebts(other -> other == e.pe());
      throw e;
    } finally {
      threads.unlock();
    }
    pe.routes().settleDebts(_ -> true);
  }

  @Override
  public int home() {
    return site.home();
  }

  @Override
  public long fencingToken() {
    requireOwner();
    pe.requireOpen();
    if (token == 0) {
      token = site.drawToken();
    }
    return token;
  }

  @Override
  public boolean lastHolderDied() {
    requireOwner();
    return line instanceof GuardedLine guarded && guarded.lastHolderDied();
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
    freeing.accept(this);
  }

  /**
   * Keeps this PE's threads out until {@link #settle}, or returns false if one is using the lock.
   */
  public boolean retire() {
    return !threads.isHeldByCurrentThread() && threads.tryLock();
  }

  /** Lets them in again, to find that it was "freed" or the like, or with null, that it works. */
  public void settle(@Nullable String newFate) {
    fate = newFate;
    threads.unlock();
  }

  @Override
  public String toString() {
    return site.toString();
  }

  /** Goes on from being first among this PE's threads. Without patience, does not wait. */
  private boolean enter(@Nullable Patience patience) {
    boolean entered = false;
    try {
      requireUsable();
      if (threads.holds() == 1) {
        entered = joinLine(patience);
      } else if (recursive) {
        entered = true;
      } else {
        throw new IllegalStateException(
            "this thread already holds " + site + ", and lock.recursive is false");
      }
      return entered;
    } finally {
      if (!entered) {
        threads.unlock();
      }
    }
  }

  private boolean joinLine(@Nullable Patience patience) {
    own.store(intent, Site.WAITING);
    boolean acquired = false;
    try {
      acquired = patience == null ? line.tryAcquire() : line.acquire(patience);
      return acquired;
    } finally {
      own.store(intent, acquired ? Site.HOLDING : Site.AWAY);
    }
  }

  private void leaveLine() {
    token = 0;
    try {
      line.release();
    } finally {
      own.store(intent, Site.AWAY);
    }
  }

  private void requireOwner() {
    if (!threads.isHeldByCurrentThread()) {
      requireUsable();
      throw new IllegalMonitorStateException("this thread does not hold " + site);
    }
  }

  private void requireUsable() {
    pe.requireOpen();
    if (fate != null) {
      throw new IllegalStateException(site + " was " + fate);
    }
  }
}
