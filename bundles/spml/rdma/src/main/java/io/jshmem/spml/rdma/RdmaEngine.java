package io.jshmem.spml.rdma;

import io.jshmem.spi.Region;
import io.jshmem.spi.support.Backoff;
import io.jshmem.spi.support.ProgressLock;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Drives a PE's worker and pipelines, on whichever thread holds the lock that guards them all.
 * Every method needs that lock unless it says otherwise.
 */
final class RdmaEngine {
  /** The bound on the buffers in use, over all routes. */
  private static final long MAX_BYTES = 64L * OperationPool.CHUNK;

  // These have no parks: after its yields, a blocked call sleeps until it is signalled.
  private static final Backoff SPIN_AND_YIELD = new Backoff(200, 200, 0, 0);
  private static final Backoff YIELD = new Backoff(0, 200, 0, 0);

  private static final int SUBMISSIONS_PER_POLL = 16;

  /** A thread that has polled within this time counts as still polling. */
  private static final long POLLING_NANOS = 30_000;

  /**
   * A longer gap between two checks means that this process was paused, which is no peer's fault.
   */
  private static final long LONGEST_GAP_NANOS = 100_000_000;

  final ProgressLock lock;
  final UcpWorker worker;
  final OperationPool pool;
  final HeapRegistrations heap;
  final int pe;
  final Duration timeout;
  final boolean maySpin;

  /**
   * UCX cannot cancel a get. So in a job that goes on after a failure, one that was given up could
   * later write to an array that the program is using again.
   */
  final boolean borrowsForGets;

  private final Region region;
  private final Responder responder;
  private final ProgressLock.WaitSet changed;
  private final List<RdmaPipeline> busy = new ArrayList<>();
  private long bytes;
  private int submissions;
  private long maintainedAt = System.nanoTime();
  private volatile long polledAt = maintainedAt - POLLING_NANOS;

  /** Whether the progress thread is in a long sleep, from which new work must wake it. */
  private boolean sleepsLong;

  private volatile boolean closing;
  private boolean stopped;

  RdmaEngine(Region region, UcpWorker worker, OperationPool pool, HeapRegistrations heap) {
    this.heap = heap;
    this.pe = region.job().pe();
    this.borrowsForGets = !region.job().survivesFailures();
    this.region = region;
    this.worker = worker;
    this.pool = pool;
    this.timeout = region.job().get(RdmaComponent.TIMEOUT);
    this.maySpin = region.maySpin();
    this.responder = new Responder(region, worker, pool, heap);
    this.lock = new ProgressLock(maySpin);
    this.changed = lock.newWaitSet();
  }

  /** Advances on a thread of the program, unless another thread holds the lock. Needs no lock. */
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

  /** See {@link Region#pinPages}. Takes the lock, and lets others have it between extents. */
  void onAllocated(long offset, long size) {
    MemorySegment range = region.memory().asSlice(offset, size);
    try (var _ = lock.acquire()) {
      // One thread may have freed an array while another's get into it was under way.
      for (int step = 0; !stopped && isWrittenByGet(range); ) {
        step = pause(step);
      }
    }
    for (long done = 0; done < size; done += OperationPool.CHUNK) {
      try (var _ = lock.acquire()) {
        if (!stopped) {
          heap.onAllocated(offset + done, Math.min(OperationPool.CHUNK, size - done));
        }
      }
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

  /**
   * Calls {@link RdmaPipeline#maintain}, and reports broken routes. A report may park, so only the
   * progress thread and a closing thread call this.
   */
  void maintain() {
    long now = System.nanoTime();
    long elapsed = Math.min(now - maintainedAt, LONGEST_GAP_NANOS);
    maintainedAt = now;
    heap.logRefusal();
    for (int i = 0; i < busy.size(); i++) {
      RdmaPipeline pipeline = busy.get(i);
      pipeline.maintain(elapsed);
      if (pipeline.unreported) {
        reportTrouble(pipeline);
      }
    }
  }

  /**
   * Takes one step of a blocked call's wait, and returns the number of the next. Other threads may
   * get the lock meanwhile. At first the caller drives the worker itself; later it sleeps, and
   * leaves that to the progress thread.
   */
  int pause(int step) {
    Backoff backoff = maySpin ? SPIN_AND_YIELD : YIELD;
    if (backoff.parks(step)) {
      changed.await();
      return step;
    }
    if (!advanceForProgram()) {
      lock.unlock();
      try {
        backoff.idle(step);
      } finally {
        lock.lock();
      }
    }
    return step + 1;
  }

  /**
   * Advances now and then for a program whose operations complete at once. Otherwise the progress
   * thread would find it idle, and fight it for the lock.
   */
  void onSubmitted() {
    if (++submissions % SUBMISSIONS_PER_POLL == 0) {
      advanceForProgram();
    }
  }

  /** Wakes the blocked calls, so that they check their conditions again. */
  void signalWaiters() {
    changed.signalAll();
  }

  /** Makes sure that a pipeline is advanced even if its program makes no further call. */
  void markBusy(RdmaPipeline pipeline) {
    if (!pipeline.listed) {
      busy.add(pipeline);
      pipeline.listed = true;
      wakeProgressThread();
    }
  }

  boolean isBusy() {
    return !busy.isEmpty() || responder.isBusy();
  }

  boolean hasRoom() {
    return bytes < MAX_BYTES;
  }

  void addBytesInUse(long more) {
    bytes += more;
  }

  void beginLongSleep() {
    sleepsLong = true;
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
    signalWaiters();
  }

  boolean isStopped() {
    return stopped;
  }

  private boolean isWrittenByGet(MemorySegment range) {
    for (RdmaPipeline pipeline : busy) {
      if (!pipeline.isBroken() && pipeline.getsInto(range)) {
        return true;
      }
    }
    return false;
  }

  private void reportTrouble(RdmaPipeline broken) {
    if (!closing) {
      region.reportTrouble(broken.pe);
      broken.unreported = false;
      String message = "rdma to PE " + broken.pe + " is broken: " + broken.fault();
      region.job().log(System.Logger.Level.DEBUG, message);
    }
    broken.unreported = false;
  }

  private boolean advanceForProgram() {
    polledAt = System.nanoTime();
    try {
      if (!advance()) {
        return false;
      }
      wakeProgressThread(); // This may have consumed the event on which the progress thread sleeps.
      return true;
    } catch (RuntimeException | Error _) {
      // The error does not belong to this thread's call, which must still get its result. The
      // progress thread retries or reports it.
      wakeProgressThread();
      return false;
    }
  }

  private void wakeProgressThread() {
    if (sleepsLong) {
      sleepsLong = false;
      worker.signal();
    }
  }
}
