package io.jshmem.testkit;

import io.jshmem.ShmemException;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Wait;
import io.jshmem.spi.Waits;
import io.jshmem.spi.support.Backoff;

/** Waits that advance the whole job. One that lasts too long fails the test, and says what for. */
final class InMemoryWaits implements Waits {
  private static final long LIMIT_NANOS = 20_000_000_000L;
  private static final int BRIEF_POLLS = 4;
  private static final int POLLS_PER_CHECK = 32;
  private static final Backoff BACKOFF = new Backoff(8, 0, 20_000, 200_000);

  volatile int maxPolls = Integer.MAX_VALUE;

  private final InMemoryJob job;

  InMemoryWaits(InMemoryJob job) {
    this.job = job;
  }

  @Override
  public boolean await(Wait wait, Deadline deadline) {
    long start = System.nanoTime();
    for (int polls = 0, idle = 0; !wait.isOver(); polls++) {
      if (deadline.hasExpired() || (deadline.isInterruptible() && polls >= maxPolls)) {
        return false;
      }
      if (System.nanoTime() - start > LIMIT_NANOS) {
        throw new AssertionError("hangs, waiting for " + wait.describe());
      }
      idle = job.step() ? 0 : idle + 1;
      if (job.scheduler().isScheduled()) {
        job.scheduler().switchPe();
      } else {
        BACKOFF.idle(idle);
      }
      if (polls % POLLS_PER_CHECK == POLLS_PER_CHECK - 1) {
        check(wait);
      }
    }
    return true;
  }

  @Override
  public boolean pause(int attempt, Deadline deadline) {
    job.step();
    return attempt < BRIEF_POLLS && !deadline.hasExpired();
  }

  @Override
  public boolean maySpin() {
    return false;
  }

  /** A wait that has ended meanwhile does not fail. */
  private static void check(Wait wait) {
    try {
      wait.check();
    } catch (ShmemException e) {
      if (!wait.isOver()) {
        throw e;
      }
    }
  }
}
