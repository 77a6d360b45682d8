package io.jshmem.spml.delayed;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;

/** Holds operations back, and lets a thread of its own apply them a little later. */
final class DelayedNetwork {
  /**
   * The operations for one target: runs that are in order, within each of which the order is
   * random.
   */
  final class Lane {
    private final Deque<List<Runnable>> fenced = new ArrayDeque<>();
    private final Random random = new Random(seed + lanes.size());
    private List<Runnable> open = new ArrayList<>();

    synchronized void add(Runnable operation) {
      open.add(operation);
      LockSupport.unpark(thread);
    }

    synchronized void fence() {
      if (!open.isEmpty()) {
        fenced.add(open);
        open = new ArrayList<>();
      }
    }

    /** Applies what came before the last fence. */
    synchronized void applyFenced() {
      for (List<Runnable> run = fenced.poll(); run != null; run = fenced.poll()) {
        Collections.shuffle(run, random);
        run.forEach(Runnable::run);
      }
    }

    synchronized void applyAll() {
      fence();
      applyFenced();
    }
  }

  private final long seed;
  private final List<Lane> lanes = new CopyOnWriteArrayList<>();
  private final Thread thread =
      Thread.ofPlatform().name("delayed-wire").daemon().unstarted(this::run);
  private volatile boolean closed;

  DelayedNetwork(long seed) {
    this.seed = seed;
    thread.start();
  }

  Lane newLane() {
    Lane lane = new Lane();
    lanes.add(lane);
    return lane;
  }

  void close() {
    closed = true;
    LockSupport.unpark(thread);
    while (thread.isAlive()) {
      Thread.yield();
    }
  }

  private void run() {
    while (!closed) {
      LockSupport.park();
      Thread.yield();
      lanes.forEach(Lane::applyAll);
    }
  }
}
