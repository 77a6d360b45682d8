package io.jshmem.runtime.wait;

import io.jshmem.spi.Deadline;
import io.jshmem.spi.Dependency;
import io.jshmem.spi.Wait;
import java.util.List;
import java.util.Optional;

/**
 * One thread in one long wait. It is never reused, so a late wake-up cannot affect another wait.
 */
final class Waiter {
  final Thread thread = Thread.currentThread();
  final Wait wait;
  final boolean mayDrive;
  final Deadline deadline;
  final long since = System.nanoTime();

  /** Set by the driver when it finds the wait over, and cleared by the owner before it polls. */
  volatile boolean woken;

  /** When it last polled, or became the driver. */
  volatile long polledAt;

  /** Set when it is replaced as the driver for having stalled, until it runs again. */
  volatile boolean demoted;

  Waiter(Wait wait, Deadline deadline, boolean mayDrive) {
    this.deadline = deadline;
    this.wait = wait;
    this.mayDrive = mayDrive;
  }

  /** Called by another thread, so the wait may have ended and its subject be gone. */
  WaitEngine.WaitInfo describe() {
    try {
      return describe(explain());
    } catch (RuntimeException e) {
      return describe("something that has just ended");
    }
  }

  String explain() {
    return wait.explain() + Frames.callSite(thread.getStackTrace());
  }

  boolean hasNoTimeLimit() {
    return deadline.nanosLeft() == Long.MAX_VALUE;
  }

  /** Returns nothing if the wait may end by itself, or has ended. May block. */
  Optional<BlockedThread> asBlocked(List<OwnedLock> locks) {
    try {
      Dependency dependency = hasNoTimeLimit() ? wait.dependency() : null;
      if (dependency == null
          || wait.isOver()
          || (deadline.isInterruptible() && thread.isInterrupted())) {
        return Optional.empty();
      }
      // A thread owns a lock on its PE already while it waits for the other PEs.
      List<String> held =
          locks.stream()
              .filter(lock -> lock.isOwnedBy(thread))
              .map(OwnedLock::label)
              .filter(label -> !label.equals(dependency.lock()))
              .toList();
      return Optional.of(
          new BlockedThread(
              thread.threadId(),
              since,
              describe().sentence(),
              dependency,
              deadline.isInterruptible(),
              held));
    } catch (RuntimeException e) {
      return Optional.empty();
    }
  }

  WaitEngine.WaitInfo describe(String subject) {
    return new WaitEngine.WaitInfo(
        thread.getName().isEmpty() ? "#" + thread.threadId() : thread.getName(),
        (System.nanoTime() - since) / 1e9,
        subject);
  }
}
