package io.jshmem.runtime.route;

import io.jshmem.ShmemException;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.ReroutedException;
import io.jshmem.spi.WordBatch;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A peer's permanent endpoint, which forwards each call to the current {@link RouteEpoch}. A call
 * that finds its epoch closed has done nothing yet, and waits for the next.
 */
final class SwitchableEndpoint implements Endpoint {
  /** What {@link #forward} is to do. The arguments are passed along, so that no call allocates. */
  private enum Call {
    PUT,
    START_PUT,
    STORE,
    /** A fence and a store. */
    SIGNAL,
    GET,
    START_GET,
    WRITES,
    LOAD,
    FENCE,
    QUIET,
    WAKE,
    FORCE_WAKE
  }

  private static final Duration CARRIER_WAIT = Duration.ofMillis(250);

  final TrafficCounters traffic = new TrafficCounters();

  private final int pe;
  private final Duration timeout;
  private final IntConsumer onUnreachable;

  // How many operations returned before they were complete, and how many of those now are.
  private final AtomicLong issued = new AtomicLong();
  private final AtomicLong completed = new AtomicLong();

  // The same for deliveries.
  private final AtomicLong deliveries = new AtomicLong();
  private final AtomicLong completedDeliveries = new AtomicLong();

  private volatile RouteEpoch epoch = RouteEpoch.none();
  private volatile @Nullable Supplier<RuntimeException> lossCause;
  private volatile UnconfirmedWrites.Watermark watermark;

  SwitchableEndpoint(int pe, Duration timeout, IntConsumer onUnreachable) {
    this.onUnreachable = onUnreachable;
    this.pe = pe;
    this.timeout = timeout;
    this.watermark = new UnconfirmedWrites.Watermark(pe);
  }

  RouteEpoch epoch() {
    return epoch;
  }

  /** Sends calls to the next epoch. The current one must be closed, with nothing outstanding. */
  synchronized void open(RouteEpoch next) {
    RouteEpoch last = epoch;
    if (lossCause == null) {
      epoch = next;
      last.inFlight.markReplaced();
    } else {
      next.discard();
    }
  }

  /**
   * Completes the outstanding operations of a closed epoch. Returns false if a virtual thread still
   * has a call in flight after that, and so must be waiting for a carrier.
   */
  boolean drain(RouteEpoch closed) {
    closed.inFlight.drainPlatformThreads();
    if (!closed.inFlight.drain(Deadline.after(CARRIER_WAIT))) {
      // After this quiet, even a call to a slow or paused PE has its answer.
      closed.endpoint.quiet();
      if (!closed.inFlight.drain(Deadline.after(CARRIER_WAIT))) {
        closed.endpoint.quiet();
        return false;
      }
    }
    long before = issued.get();
    long deliveriesBefore = deliveries.get();
    closed.endpoint.quiet();
    markComplete(before, deliveriesBefore);
    return true;
  }

  /**
   * Moves the calls that {@link #drain} left to the next epoch, as in a failover. Each finds its
   * answer when it runs again, or is retried. Returns false if the peer had to be given up.
   */
  boolean handOver(RouteEpoch closed, RouteEpoch next) {
    try {
      closed.endpoint.handOver(next.endpoint);
      next.endpoint.quiet();
      return true;
    } catch (RuntimeException | Error e) {
      onUnreachable.accept(pe);
      abandon(() -> new ShmemException("the route to PE " + pe + " could not be switched", e));
      return false;
    }
  }

  void requireRoute() {
    RouteEpoch current = epoch;
    if (current.isNone() && !current.inFlight.awaitReplacement(timeout.toNanos())) {
      throw noTransport();
    }
  }

  /** Opens a lost endpoint again, for a new incarnation of its PE. */
  synchronized void reopen(RouteEpoch next) {
    completed.set(issued.get());
    completedDeliveries.set(deliveries.get());
    watermark = new UnconfirmedWrites.Watermark(pe);
    epoch = next;
    lossCause = null;
  }

  void noteUnconfirmedWrite(UnconfirmedWrites unconfirmedWrites) {
    unconfirmedWrites.record(watermark, issued.get());
  }

  /** Stores a word. No quiet waits for it. */
  void storeUntracked(long offset, long value) {
    forward(Call.STORE, offset, Long.BYTES, value, MemorySegment.NULL);
  }

  boolean isLost() {
    return lossCause != null;
  }

  @Override
  public synchronized void abandon(Supplier<RuntimeException> cause) {
    if (lossCause == null) {
      watermark.close(completed.get());
      lossCause = cause;
      epoch.inFlight.close();
      epoch.endpoint.abandon(cause);
      epoch.inFlight.markReplaced();
    }
  }

  @Override
  public void put(long offset, MemorySegment source) {
    issue(Call.PUT, offset, 0, 0, source);
    traffic.put(source.byteSize());
  }

  @Override
  public void startPut(long offset, MemorySegment source) {
    issue(Call.START_PUT, offset, 0, 0, source);
    traffic.put(source.byteSize());
  }

  @Override
  public void store(long offset, int width, long bits) {
    issue(Call.STORE, offset, width, bits, MemorySegment.NULL);
    traffic.put(width);
  }

  @Override
  public void get(long offset, MemorySegment into) {
    traffic.get(into.byteSize());
    forward(Call.GET, offset, 0, 0, into);
  }

  @Override
  public void startGet(long offset, MemorySegment into) {
    issue(Call.START_GET, offset, 0, 0, into);
    traffic.get(into.byteSize());
  }

  @Override
  public long load(long offset, int width) {
    traffic.get(width);
    return forward(Call.LOAD, offset, width, 0, MemorySegment.NULL);
  }

  @Override
  public boolean hasAtomics() {
    return epoch.hasAtomics();
  }

  @Override
  public long atomic(
      AtomicOperation operation, long offset, int width, long operand, long expected) {
    traffic.atomic();
    while (true) {
      RouteEpoch used = enter();
      try {
        return used.endpoint.atomic(operation, offset, width, operand, expected);
      } catch (ReroutedException e) {
        // The epoch is closed by now, so the retry waits for its successor.
      } finally {
        used.inFlight.leave();
      }
    }
  }

  @Override
  public void startAtomic(
      AtomicOperation operation,
      long offset,
      int width,
      long operand,
      long expected,
      @Nullable LongConsumer result) {
    traffic.atomic();
    while (true) {
      RouteEpoch used = enter();
      try {
        used.endpoint.startAtomic(operation, offset, width, operand, expected, result);
        issued.incrementAndGet();
        return;
      } catch (ReroutedException e) {
        // Retry on the next epoch.
      } finally {
        used.inFlight.leave();
      }
    }
  }

  @Override
  public void startWrites(WordBatch batch) {
    issue(Call.WRITES, 0, 0, 0, batch.bytes());
    if (batch.operation() == null) {
      traffic.put((long) batch.count() * batch.width());
    } else {
      traffic.atomic();
    }
  }

  @Override
  public void startLoads(WordBatch batch, MemorySegment into) {
    traffic.get((long) batch.count() * batch.width());
    while (true) {
      RouteEpoch used = enter();
      try {
        used.endpoint.startLoads(batch, into);
        issued.incrementAndGet();
        return;
      } catch (ReroutedException e) {
        // Retry on the next epoch.
      } finally {
        used.inFlight.leave();
      }
    }
  }

  @Override
  public void fence() {
    if (hasIncompleteOperations()) {
      forward(Call.FENCE, 0, 0, 0, MemorySegment.NULL);
    }
  }

  @Override
  public void quiet() {
    long before = issued.get();
    long deliveriesBefore = deliveries.get();
    if (completed.get() < before || completedDeliveries.get() < deliveriesBefore) {
      forward(Call.QUIET, 0, 0, 0, MemorySegment.NULL);
      markComplete(before, deliveriesBefore);
    }
  }

  boolean needsQuiet() {
    return hasIncompleteOperations() || completedDeliveries.get() < deliveries.get();
  }

  boolean hasIncompleteOperations() {
    return completed.get() < issued.get();
  }

  /** The writes of {@link io.jshmem.spi.Window#deliver}. */
  void deliver(long offset, MemorySegment data, long flagOffset, long flag) {
    try {
      if (data.byteSize() > 0) {
        forward(Call.PUT, offset, 0, 0, data);
        traffic.put(data.byteSize());
      }
      forward(Call.SIGNAL, flagOffset, Long.BYTES, flag, MemorySegment.NULL);
      traffic.put(Long.BYTES);
    } finally {
      deliveries.incrementAndGet();
    }
  }

  @Override
  public void wake(boolean force) {
    forward(force ? Call.FORCE_WAKE : Call.WAKE, 0, 0, 0, MemorySegment.NULL);
  }

  private void markComplete(long operations, long delivered) {
    completed.accumulateAndGet(operations, Math::max);
    if (completedDeliveries.get() < delivered) {
      completedDeliveries.accumulateAndGet(delivered, Math::max);
    }
  }

  private void issue(Call call, long offset, int width, long bits, MemorySegment data) {
    try {
      forward(call, offset, width, bits, data);
    } catch (IllegalStateException | Error e) {
      // An arena was closed or memory ran out, but part of the transfer may already be under way.
      issued.incrementAndGet();
      throw e;
    }
    issued.incrementAndGet();
  }

  private long forward(Call call, long offset, int width, long bits, MemorySegment data) {
    while (true) {
      RouteEpoch used = enter();
      try {
        Endpoint to = used.endpoint;
        switch (call) {
          case PUT -> to.put(offset, data);
          case START_PUT -> to.startPut(offset, data);
          case STORE -> to.store(offset, width, bits);
          case SIGNAL -> {
            to.fence();
            to.store(offset, width, bits);
          }
          case GET -> to.get(offset, data);
          case START_GET -> to.startGet(offset, data);
          case WRITES -> to.startWrites(new WordBatch(data));
          case LOAD -> {
            return to.load(offset, width);
          }
          case FENCE -> to.fence();
          case QUIET -> to.quiet();
          case WAKE -> to.wake(false);
          case FORCE_WAKE -> to.wake(true);
        }
        return 0;
      } catch (ReroutedException e) {
        // Retry on the next epoch.
      } finally {
        used.inFlight.leave();
      }
    }
  }

  private RouteEpoch enter() {
    RouteEpoch current = epoch;
    return current.inFlight.enter() ? current : enterNext(current);
  }

  private RouteEpoch enterNext(RouteEpoch closed) {
    RouteEpoch current = closed;
    do {
      if (!current.inFlight.awaitReplacement(
          current.isNone() ? timeout.toNanos() : Long.MAX_VALUE)) {
        // The caller may be half-way through a lock, collective or message, and cannot undo it.
        onUnreachable.accept(pe);
        if (!isLost()) {
          throw noTransport();
        }
      }
      Supplier<RuntimeException> cause = lossCause;
      if (cause != null) {
        throw cause.get();
      }
      current = epoch;
    } while (!current.inFlight.enter());
    return current;
  }

  private ShmemException noTransport() {
    return new ShmemException(
        "no transport has led to PE %s for %s ms; start a transport's bundle, allow one in spml, or raise route.timeout"
            .formatted(pe, timeout.toMillis()));
  }
}
