package io.jshmem.runtime.route;

import io.jshmem.ShmemException;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.ReroutedException;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Moves one peer from epoch to epoch, in a planned swap or in a failover. Thread-safe. */
public final class RouteSwitcher {
  private final SwitchableEndpoint endpoint;
  private volatile @Nullable Endpoint mapping;
  private final Runnable onChange;
  private final AtomicInteger backgroundCalls = new AtomicInteger();

  /** Held while an epoch is replaced, but not while a swap drains one: that may fail over. */
  private final ReentrantLock replacing = new ReentrantLock();

  private volatile @Nullable RouteEpoch successor;
  private volatile @Nullable RouteEpoch retiring;

  RouteSwitcher(SwitchableEndpoint endpoint, Optional<MemorySegment> mapping, Runnable onChange) {
    this.endpoint = endpoint;
    this.mapping = mapping.map(MappedEndpoint::new).orElse(null);
    this.onChange = onChange;
  }

  public RouteEpoch epoch() {
    return endpoint.epoch();
  }

  public TrafficCounters.Counts traffic() {
    return endpoint.traffic.counts();
  }

  /** Returns whether the peer was given up for good. */
  public boolean isLost() {
    return endpoint.isLost();
  }

  /**
   * Returns the endpoint for the runtime's own writes, which work while the program has no route.
   */
  public Optional<Endpoint> controlEndpoint() {
    RouteEpoch last = retiring;
    Endpoint mapped = mapping;
    if (mapped != null) {
      return Optional.of(mapped);
    } else if (!epoch().isNone() || isLost()) {
      return Optional.of(endpoint);
    }
    return Optional.ofNullable(last).filter(old -> !old.isNone()).map(old -> old.endpoint);
  }

  /** Runs calls of the runtime, one at a time, that no thread of the program waits for. */
  public void inBackground(Runnable calls) {
    backgroundCalls.incrementAndGet();
    try {
      calls.run();
    } finally {
      backgroundCalls.decrementAndGet();
    }
  }

  /** Returns whether a call is in flight, other than those in the background. */
  public boolean hasCalls() {
    return epoch().inFlight.calls() > backgroundCalls.get();
  }

  /** Stores a word for the runtime. No quiet waits for it. */
  public void storeUntracked(long offset, long value) {
    Endpoint mapped = mapping;
    if (mapped != null) {
      mapped.store(offset, Long.BYTES, value);
    } else if (!epoch().isNone()) {
      inBackground(() -> endpoint.storeUntracked(offset, value));
    }
  }

  /**
   * Sets the control endpoint's mapping. A failure removes it, and a rejoin may bring a new one.
   */
  void remap(Optional<MemorySegment> next) {
    mapping = next.map(MappedEndpoint::new).orElse(null);
  }

  /** Drains the current epoch and opens the next. The old one works until {@link #retire}. */
  void swapTo(RouteEpoch next) {
    while (!endpoint.isLost()) {
      RouteEpoch last = epoch();
      last.inFlight.close();
      boolean drained;
      try {
        drained = endpoint.drain(last);
        // No route could take the calls over, so keep waiting for them.
        while (!drained && next.isNone()) {
          drained = endpoint.drain(last);
        }
      } catch (ReroutedException | ShmemException e) {
        // The route broke, and another thread is failing it over or giving it up.
        last.inFlight.awaitReplacement(Long.MAX_VALUE);
        continue;
      }
      replacing.lock();
      try {
        if (last.equals(epoch())) {
          if (!drained && !endpoint.handOver(last, next)) {
            break;
          }
          retire();
          retiring = last;
          endpoint.open(next);
          onChange.run();
          return;
        }
      } finally {
        replacing.unlock();
      }
    }
    next.discard();
  }

  public void retire() {
    RouteEpoch last = retiring;
    retiring = null;
    if (last != null) {
      last.discard();
    }
  }

  /**
   * Completes a broken epoch's outstanding operations over the next, unless it was replaced
   * already.
   *
   * @throws ShmemException if an operation's outcome is unknown. The route then stays closed, as
   *     the caller must first fail whatever relies on that operation.
   */
  public void failOver(RouteEpoch broken, RouteEpoch next) {
    replacing.lock();
    try {
      if (!broken.equals(epoch())) {
        return;
      }
      successor = next;
      broken.inFlight.close();
      broken.endpoint.handOver(next.endpoint);
      next.endpoint.quiet();
      endpoint.open(next);
      onChange.run();
    } finally {
      successor = null;
      if (!next.equals(epoch())) {
        next.discard();
      }
      replacing.unlock();
    }
  }

  /** Discards the previous and the next epoch if they have failed, which unblocks their callers. */
  public void discardFailedSpares() {
    Stream.of(successor, retiring)
        .flatMap(Stream::ofNullable)
        .filter(other -> !other.equals(epoch()) && other.hasFailed())
        .forEach(RouteEpoch::discard);
  }

  /** Makes the calls to this peer throw, blocked ones too. A mapping that is in use stays. */
  public void abandon(Supplier<RuntimeException> cause) {
    endpoint.abandon(cause);
    Optional.ofNullable(successor).ifPresent(RouteEpoch::discard);
    retire();
  }
}
