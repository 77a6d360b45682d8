package io.jshmem.atomic.basic;

import io.jshmem.spi.Deadline;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Wait;
import io.jshmem.spi.Window;
import io.jshmem.spi.support.SerialExecutor;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Eisenberg and McGuire's mutual exclusion from reads and writes alone, on one target PE's words: a
 * turn, and a flag for each PE. The algorithm needs sequential consistency, so each write is
 * completed before the next read. models/basic-atomics.pml checks it.
 */
final class EisenbergMcGuireLock implements Wait {
  private static final long IDLE = 0;
  private static final long WAITING = 1;
  private static final long ACTIVE = 2;

  /** Runs the atomics of this PE's virtual threads, which must not take this lock. */
  final SerialExecutor platformThread;

  private final Pe self;
  private final int me;
  private final int pes;
  private final int targetPe;
  private final Window target;
  private final long turn;

  /** A PE has one flag, so its threads take turns at it. */
  private final ReentrantLock threads = new ReentrantLock();

  EisenbergMcGuireLock(Pe self, int targetPe, long offset) {
    this.platformThread = new SerialExecutor(self.executor());
    this.self = self;
    this.me = self.job().pe();
    this.pes = self.job().size();
    this.targetPe = targetPe;
    this.target = self.window(targetPe);
    this.turn = offset;
  }

  static long bytes(int pes) {
    return Long.BYTES * (1L + pes);
  }

  void lock() {
    threads.lock();
    try {
      do {
        write(flag(me), WAITING);
        self.waits().await(this, Deadline.NEVER);
        write(flag(me), ACTIVE);
      } while (!isAloneActive() || !isTurnFree());
      write(turn, me);
    } catch (RuntimeException | Error e) {
      withdraw();
      throw e;
    }
  }

  /**
   * Called on the target once a PE has been fenced. That PE's atomic was a single put, so it has
   * happened entirely or not at all, and nothing needs repair.
   */
  void clearFlagOf(int pe) {
    write(flag(pe), IDLE);
  }

  /** Blocks until no thread of this PE holds this lock or is taking it. */
  @SuppressWarnings("LockNotBeforeTry") // Nothing is done under it.
  void awaitUnused() {
    threads.lock();
    threads.unlock();
  }

  void unlock() {
    try {
      int next = (me + 1) % pes;
      while (target.load(flag(next)) == IDLE) {
        next = (next + 1) % pes;
      }
      write(turn, next);
      if (next != me) {
        self.window(next).wake();
      }
    } finally {
      withdraw();
    }
  }

  /** Returns whether every PE from the one whose turn it is up to this one is idle. */
  @Override
  public boolean isOver() {
    return firstAhead() == me;
  }

  @Override
  public boolean mayBlock() {
    return target.mapped() == null;
  }

  @Override
  public String describe() {
    return "its turn at the atomics of PE " + targetPe + ", behind PE " + firstAhead();
  }

  @Override
  public void check() {
    // Only a PE that has closed is checked: a death ends every wait, or the target clears its flag.
    int ahead = firstAhead();
    if (ahead != me && self.hasLeft(ahead) && target.load(flag(ahead)) != IDLE) {
      throw self.gone(ahead, describe());
    }
  }

  private int firstAhead() {
    int pe = (int) target.load(turn);
    while (pe != me && target.load(flag(pe)) == IDLE) {
      pe = (pe + 1) % pes;
    }
    return pe;
  }

  private boolean isAloneActive() {
    for (int pe = 0; pe < pes; pe++) {
      if (pe != me && target.load(flag(pe)) == ACTIVE) {
        return false;
      }
    }
    return true;
  }

  private boolean isTurnFree() {
    int holder = (int) target.load(turn);
    return holder == me || target.load(flag(holder)) == IDLE;
  }

  private void withdraw() {
    try {
      write(flag(me), IDLE);
    } finally {
      threads.unlock();
    }
  }

  private void write(long offset, long value) {
    target.publish(offset, value);
    target.quiet();
  }

  private long flag(int pe) {
    return turn + Long.BYTES * (1L + pe);
  }
}
