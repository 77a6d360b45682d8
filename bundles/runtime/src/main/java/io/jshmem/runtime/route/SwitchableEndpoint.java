package io.jshmem.runtime.route;

import io.jshmem.ShmemException;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.ReroutedException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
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
  private interface Call {
    long on(Endpoint endpoint, long offset, int width, long bits, MemorySegment data);
  }

  private static final Duration CARRIER_WAIT = Duration.ofMillis(250);

  final TrafficCounters traffic = new TrafficCounters();

  private final int pe;
  private final Duration deadline;
  private final IntConsumer onUnreachable;

  // How many operations returned before they were complete, and how many of those now are.
  private final AtomicLong issued = new AtomicLong();
  private final AtomicLong completed = new AtomicLong();

  private final AtomicInteger backgroundCalls = new AtomicInteger();
  private volatile RouteEpoch epoch = RouteEpoch.none();
  private volatile @Nullable Supplier<RuntimeException> loss;
  private volatile UnconfirmedWrites.Account account;

  SwitchableEndpoint(int pe, Duration deadline, IntConsumer onUnreachable) {
    this.onUnreachable = onUnreachable;
    this.pe = pe;
    this.deadline = deadline;
    this.account = new UnconfirmedWrites.Account(pe);
  }

  RouteEpoch epoch() {
    return epoch;
  }

  /** Sends calls to the next epoch. The current one must be closed, with nothing outstanding. */
  synchronized void open(RouteEpoch next) {
    RouteEpoch last = epoch;
    if (loss == null) {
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
  boolean drain(RouteEpoch shut) {
    shut.inFlight.drainPlatformThreads();
    if (!shut.inFlight.drain(Deadline.after(CARRIER_WAIT))) {
      // After this quiet, even a call to a slow or paused PE has its answer.
      shut.endpoint.quiet();
      if (!shut.inFlight.drain(Deadline.after(CARRIER_WAIT))) {
        shut.endpoint.quiet();
        return false;
      }
    }
    long before = issued.get();
    shut.endpoint.quiet();
    completed.accumulateAndGet(before, Math::max);
    return true;
  }

  /**
   * Moves the calls that {@link #drain} left to the next epoch, as in a failover. Each finds its
   * answer when it runs again, or is retried. Returns false if the peer had to be given up.
   */
  boolean handOver(RouteEpoch shut, RouteEpoch next) {
    try {
      shut.endpoint.handOver(next.endpoint);
      next.endpoint.quiet();
      return true;
    } catch (ShmemException e) {
      onUnreachable.accept(pe);
      abandon(() -> e);
      return false;
    }
  }

  void requireRoute() {
    RouteEpoch present = epoch;
    if (present.isNone() && !present.inFlight.awaitReplacement(deadline.toNanos())) {
      throw noTransport();
    }
  }

  /** Opens a lost endpoint again, for a new incarnation of its PE. */
  synchronized void reopen(RouteEpoch next) {
    completed.set(issued.get());
    account = new UnconfirmedWrites.Account(pe);
    epoch = next;
    loss = null;
  }

  void noteUnconfirmedWrite(UnconfirmedWrites unconfirmedWrites) {
    unconfirmedWrites.note(account, issued.get());
  }

  /** Stores a word. No quiet waits for it. */
  void storeUntracked(long offset, long value) {
    inBackground(
        () ->
            pass(
                (to, at, size, word, _) -> {
                  to.store(at, size, word);
                  return 0;
                },
                offset,
                Long.BYTES,
                value,
                MemorySegment.NULL));
  }

  void inBackground(Runnable calls) {
    backgroundCalls.incrementAndGet();
    try {
      calls.run();
    } finally {
      backgroundCalls.decrementAndGet();
    }
  }

  boolean hasCalls() {
    return epoch.inFlight.calls() > backgroundCalls.get();
  }

  boolean isLost() {
    return loss != null;
  }

  @Override
  public synchronized void abandon(Supplier<RuntimeException> cause) {
    if (loss == null) {
      account.close(completed.get());
      loss = cause;
      epoch.inFlight.shut();
      epoch.endpoint.abandon(cause);
      epoch.inFlight.markReplaced();
    }
  }

  @Override
  public void put(long offset, MemorySegment source) {
    issue(
        (to, at, _, _, data) -> {
          to.put(at, data);
          return 0;
        },
        offset,
        0,
        0,
        source);
    traffic.put(source.byteSize());
  }

  @Override
  public void startPut(long offset, MemorySegment source) {
    issue(
        (to, at, _, _, data) -> {
          to.startPut(at, data);
          return 0;
        },
        offset,
        0,
        0,
        source);
    traffic.put(source.byteSize());
  }

  @Override
  public void store(long offset, int width, long bits) {
    issue(
        (to, at, size, word, _) -> {
          to.store(at, size, word);
          return 0;
        },
        offset,
        width,
        bits,
        MemorySegment.NULL);
    traffic.put(width);
  }

  @Override
  public void get(long offset, MemorySegment into) {
    traffic.get(into.byteSize());
    pass(
        (to, at, _, _, data) -> {
          to.get(at, data);
          return 0;
        },
        offset,
        0,
        0,
        into);
  }

  @Override
  public void startGet(long offset, MemorySegment into) {
    issue(
        (to, at, _, _, data) -> {
          to.startGet(at, data);
          return 0;
        },
        offset,
        0,
        0,
        into);
    traffic.get(into.byteSize());
  }

  @Override
  public long load(long offset, int width) {
    traffic.get(width);
    return pass((to, at, size, _, _) -> to.load(at, size), offset, width, 0, MemorySegment.NULL);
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
  public void fence() {
    if (completed.get() < issued.get()) {
      pass(
          (to, _, _, _, _) -> {
            to.fence();
            return 0;
          },
          0,
          0,
          0,
          MemorySegment.NULL);
    }
  }

  @Override
  public void quiet() {
    long before = issued.get();
    if (completed.get() < before) {
      pass(
          (to, _, _, _, _) -> {
            to.quiet();
            return 0;
          },
          0,
          0,
          0,
          MemorySegment.NULL);
      completed.accumulateAndGet(before, Math::max);
    }
  }

  @Override
  public void wake(boolean insist) {
    pass(
        (to, _, _, flag, _) -> {
          to.wake(flag != 0);
          return 0;
        },
        0,
        0,
        insist ? 1 : 0,
        MemorySegment.NULL);
  }

  private void issue(Call call, long offset, int width, long bits, MemorySegment data) {
    try {
      pass(call, offset, width, bits, data);
    } catch (IllegalStateException | Error e) {
      // An arena was closed or memory ran out, but part of the transfer may already be under way.
      issued.incrementAndGet();
      throw e;
    }
    issued.incrementAndGet();
  }

  private long pass(Call call, long offset, int width, long bits, MemorySegment data) {
    while (true) {
      RouteEpoch used = enter();
      try {
        return call.on(used.endpoint, offset, width, bits, data);
      } catch (ReroutedException e) {
        // Retry on the next epoch.
      } finally {
        used.inFlight.leave();
      }
    }
  }

  private RouteEpoch enter() {
    RouteEpoch present = epoch;
    return present.inFlight.enter() ? present : enterNext(present);
  }

  private RouteEpoch enterNext(RouteEpoch shut) {
    RouteEpoch present = shut;
    do {
      if (!present.inFlight.awaitReplacement(
          present.isNone() ? deadline.toNanos() : Long.MAX_VALUE)) {
        // The caller may be half-way through a lock, a collective or a message, and cannot undo
        // that.
        onUnreachable.accept(pe);
        throw noTransport();
      }
      Supplier<RuntimeException> cause = loss;
      if (cause != null) {
        throw cause.get();
      }
      present = epoch;
    } while (!present.inFlight.enter());
    return present;
  }

  private ShmemException noTransport() {
    return new ShmemException(
        "no transport has led to PE "
            + pe
            + " for "
            + deadline.toMillis()
            + " ms; start a transport's bundle, allow one in spml, or raise route.timeout");
  }
}
