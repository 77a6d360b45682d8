package io.jshmem.spml.rdma;

import io.jshmem.spi.Region;
import io.jshmem.spi.support.ProgressLock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Drives a PE's worker and its pipelines, on whichever thread holds the one lock that guards them.
 * Every method needs that lock unless it says otherwise.
 */
final class RdmaEngine {
  /** The bound on the buffers in use, over all routes. */
  private static final long MOST_BYTES = 64L * OperationPool.CHUNK;

  private static final int SPINS = 200;
  private static final int YIELDS = 200;

  /** A thread that has polled as lately as this is taken to be polling still. */
  private static final long POLLING_NANOS = 30_000;

  /** A longer gap between two looks was a pause of this process, and counts against no peer. */
  private static final long LONGEST_GAP_NANOS = 100_000_000;

  final ProgressLock lock;
  final UcpWorker worker;
  final OperationPool pool;
  final Duration timeout;
  final boolean maySpin;

  private final Region region;
  private final Responder responder;
  private final ProgressLock.WaitSet changed;
  private final List<RdmaPipeline> busy = new ArrayList<>();
  private long bytes;
  private long tendedAt = System.nanoTime();
  private volatile long polledAt = tendedAt - POLLING_NANOS;

  /** Whether the progress thread sleeps with no thought of the pipelines. */
  private boolean dormant;

  private volatile boolean closing;
  private boolean stopped;

  RdmaEngine(Region region, UcpWorker worker, OperationPool pool) {
    this.region = region;
    this.worker = worker;
    this.pool = pool;
    this.timeout = region.job().get(RdmaComponent.TIMEOUT);
    this.maySpin = region.maySpin();
    this.responder = new Responder(region, worker, pool);
    this.lock = new ProgressLock(maySpin);
    this.changed = lock.newWaitSet();
  }

  /** Advances for a thread of the program, unless another is doing so. Needs no lock. */
  boolean poll() {
    if (lock.isWanted() || !lock.tryLock()) {
      return false;
    }
    try {
      return !stopped && advanceForProgram();
    } finally {
      lock.unlock();
    }
  }

  /** Returns whether the program's threads are advancing it. Needs no lock. */
  boolean isPolled() {
    return System.nanoTime() - polledAt < POLLING_NANOS;
  }

  /** Does what can be done now, and returns whether there was anything. */
  boolean advance() {
    boolean worked = worker.progress();
    for (int i = busy.size() - 1; i >= 0; i--) {
      RdmaPipeline pipeline = busy.get(i);
      worked |= pipeline.advance();
      if (!pipeline.isBusy() && !pipeline.unreported) {
        pipeline.listed = false;
        busy.set(i, busy.getLast());
        busy.removeLast();
      }
    }
    return responder.advance() || worked;
  }

  /** See {@link RdmaPipeline#tend}. Not for the program's threads, as a report may park. */
  void tend() {
    long now = System.nanoTime();
    long elapsed = Math.min(now - tendedAt, LONGEST_GAP_NANOS);
    tendedAt = now;
    for (int i = 0; i < busy.size(); i++) {
      RdmaPipeline pipeline = busy.get(i);
      pipeline.tend(elapsed);
      if (pipeline.unreported) {
        reportTrouble(pipeline);
      }
    }
  }

  /**
   * Takes one step of a blocked call's wait, during which others may get the lock. The call first
   * drives the worker itself, and later leaves that to the progress thread. Returns the next step.
   */
  int pause(int step) {
    int spins = maySpin ? SPINS : 0;
    if (step >= spins + YIELDS) {
      changed.await();
      return step;
    }
    if (!advanceForProgram()) {
      lock.unlock();
      try {
        if (step < spins) {
          Thread.onSpinWait();
        } else {
          Thread.yield();
        }
      } finally {
        lock.lock();
      }
    }
    return step + 1;
  }

  /** Wakes the blocked calls, so that they look again. */
  void announce() {
    changed.signalAll();
  }

  /** Makes sure that a pipeline is advanced even if its program makes no further call. */
  void enlist(RdmaPipeline pipeline) {
    if (!pipeline.listed) {
      busy.add(pipeline);
      pipeline.listed = true;
      rouse();
    }
  }

  boolean isBusy() {
    return !busy.isEmpty() || responder.isBusy();
  }

  boolean hasRoom() {
    return bytes < MOST_BYTES;
  }

  void charge(long more) {
    bytes += more;
  }

  void setDormant() {
    dormant = true;
  }

  /** Admits no more calls, and reports no more trouble. */
  void beginClosing() {
    closing = true;
  }

  boolean isClosing() {
    return closing;
  }

  /** Ends all use of the worker. */
  void stop() {
    stopped = true;
    announce();
  }

  boolean isStopped() {
    return stopped;
  }

  private void reportTrouble(RdmaPipeline broken) {
    if (!closing) {
      region.reportTrouble(broken.pe);
      broken.unreported = false;
      region
          .job()
          .log(
              System.Logger.Level.DEBUG,
              "rdma to PE " + broken.pe + " is broken: " + broken.fault());
    }
    broken.unreported = false;
  }

  private boolean advanceForProgram() {
    polledAt = System.nanoTime();
    try {
      if (!advance()) {
        return false;
      }
      rouse(); // What was done may have used up the event that the sleeper had armed.
      return true;
    } catch (RuntimeException | Error _) {
      // It is not that of this thread's call, which must still learn its outcome. What is left
      // undone, the progress thread does or reports.
      rouse();
      return false;
    }
  }

  private void rouse() {
    if (dormant) {
      dormant = false;
      worker.signal();
    }
  }
}
