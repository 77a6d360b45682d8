package io.jshmem.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the PEs' programs on virtual threads, one at a time, and switches between them by a seed.
 */
final class PeScheduler {
  /** Unwinds the program of a PE that has died, or whose job has failed. */
  static final class Stopped extends Error {}

  private static final int OPERATIONS_PER_SWITCH = 4;

  // Only the running thread uses these, and the write of the next to run publishes them.
  private final SplittableRandom random;
  private final List<Thread> unfinished = new ArrayList<>();
  private @Nullable Throwable failure;

  private volatile @Nullable Thread running;

  PeScheduler(long seed) {
    random = new SplittableRandom(~seed);
  }

  void run(int pes, IntConsumer program) {
    Thread caller = Thread.currentThread();
    for (int pe = 0; pe < pes; pe++) {
      int number = pe;
      unfinished.add(Thread.ofVirtual().start(() -> runPe(number, program, caller)));
    }
    handTo(pick());
    awaitTurn();
    running = null;
    if (failure != null) {
      throw new AssertionError("a PE failed: " + failure, failure);
    }
  }

  /** Returns whether the calling thread is a PE's program. */
  boolean isScheduled() {
    return Thread.currentThread().equals(running);
  }

  void maybeSwitch() {
    if (random.nextInt(OPERATIONS_PER_SWITCH) == 0) {
      switchPe();
    }
  }

  void switchPe() {
    handTo(pick());
    awaitTurn();
    if (failure != null) {
      throw new Stopped();
    }
  }

  private void runPe(int pe, IntConsumer program, Thread caller) {
    awaitTurn();
    try {
      program.accept(pe);
    } catch (Stopped expected) {
      // Its death, or another PE's failure, is the outcome.
    } catch (RuntimeException | Error e) {
      failure = failure == null ? e : failure;
    }
    unfinished.remove(Thread.currentThread());
    handTo(unfinished.isEmpty() ? caller : pick());
  }

  private Thread pick() {
    return unfinished.get(random.nextInt(unfinished.size()));
  }

  private void handTo(Thread next) {
    running = next;
    if (!next.equals(Thread.currentThread())) {
      LockSupport.unpark(next);
    }
  }

  private void awaitTurn() {
    while (!isScheduled()) {
      LockSupport.park();
    }
  }
}
