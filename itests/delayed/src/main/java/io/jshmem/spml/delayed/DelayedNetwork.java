package io.jshmem.spml.delayed;

import io.jshmem.spi.support.ServiceThreads;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;

/** Holds operations back, and applies them a little later on its own thread. */
final class DelayedNetwork {
  /**
   * The operations for one target. Fences divide them into batches. The batches are applied in
   * order, and the operations within each in random order.
   */
  final class TargetQueue {
    private final Deque<List<Runnable>> fenced = new ArrayDeque<>();
    private final Random random = new Random(seed + queues.size());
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
      for (List<Runnable> batch = fenced.poll(); batch != null; batch = fenced.poll()) {
        Collections.shuffle(batch, random);
        batch.forEach(Runnable::run);
      }
    }

    synchronized void applyAll() {
      fence();
      applyFenced();
    }
  }

  private final long seed;
  private final List<TargetQueue> queues = new CopyOnWriteArrayList<>();
  private final Thread thread = ServiceThreads.create("jshmem-delayed", this::run);
  private volatile boolean closed;

  DelayedNetwork(long seed) {
    this.seed = seed;
    thread.start();
  }

  TargetQueue newQueue() {
    TargetQueue queue = new TargetQueue();
    queues.add(queue);
    return queue;
  }

  void close() {
    closed = true;
    LockSupport.unpark(thread);
    ServiceThreads.join(thread);
  }

  private void run() {
    while (!closed) {
      LockSupport.park();
      Thread.yield();
      queues.forEach(TargetQueue::applyAll);
    }
  }
}
