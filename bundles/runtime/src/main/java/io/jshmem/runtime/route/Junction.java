package io.jshmem.runtime.route;

import io.jshmem.ShmemException;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.ReroutedException;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How one peer's legs follow each other: in a planned swap, or after a break. Thread-safe. */
public final class Junction {
  private final Gate gate;
  private volatile @Nullable Endpoint mapping;
  private final Runnable onChange;

  /** Held while a leg is replaced, but not while a swap drains one: that one may break. */
  private final ReentrantLock replacing = new ReentrantLock();

  private volatile @Nullable Leg successor;
  private volatile @Nullable Leg retiring;

  Junction(Gate gate, Optional<MemorySegment> mapping, Runnable onChange) {
    this.gate = gate;
    this.mapping = mapping.map(MappedEndpoint::new).orElse(null);
    this.onChange = onChange;
  }

  public Leg leg() {
    return gate.leg();
  }

  public Traffic.Counts traffic() {
    return gate.traffic.counts();
  }

  /** Returns whether the peer was given up for good. */
  public boolean isLost() {
    return gate.isLost();
  }

  /**
   * Returns the way for the runtime's own words, which must pass while the program has no route.
   */
  public Optional<Endpoint> controlEndpoint() {
    Leg last = retiring;
    Endpoint mapped = mapping;
    if (mapped != null) {
      return Optional.of(mapped);
    } else if (!leg().isNone() || isLost()) {
      return Optional.of(gate);
    }
    return Optional.ofNullable(last).filter(old -> !old.isNone()).map(old -> old.endpoint);
  }

  /** Runs calls of the runtime, one at a time, that no thread of the program waits for. */
  public void inBackground(Runnable calls) {
    gate.inBackground(calls);
  }

  /** Returns whether a call is on the route, other than those in the background. */
  public boolean hasCalls() {
    return gate.hasCalls();
  }

  /** Puts a word of the runtime's that no quiet waits for. */
  public void whisper(long offset, long value) {
    Endpoint mapped = mapping;
    if (mapped != null) {
      mapped.store(offset, Long.BYTES, value);
    } else if (!leg().isNone()) {
      gate.whisper(offset, value);
    }
  }

  /**
   * Sets the mapping that the control endpoint takes, which goes with a failure and may come with a
   * return.
   */
  void remap(Optional<MemorySegment> next) {
    mapping = next.map(MappedEndpoint::new).orElse(null);
  }

  /** Drains the present leg and opens the next. The last stays usable until {@link #retire}. */
  void swapTo(Leg next) {
    while (!gate.isLost()) {
      Leg last = leg();
      last.turnstile.shut();
      boolean drained;
      try {
        drained = gate.drain(last);
        // With no route to take the calls over, nobody could go on anyway.
        while (!drained && next.isNone()) {
          drained = gate.drain(last);
        }
      } catch (ReroutedException | ShmemException e) {
        // It broke, and is being failed over or given up.
        last.turnstile.awaitReplacement(Long.MAX_VALUE);
        continue;
      }
      replacing.lock();
      try {
        if (last.equals(leg())) {
          if (!drained && !gate.handOver(last, next)) {
            break;
          }
          retire();
          retiring = last;
          gate.open(next);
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
    Leg last = retiring;
    retiring = null;
    if (last != null) {
      last.discard();
    }
  }

  /**
   * Finishes over the next leg what a broken one has outstanding, unless that was replaced already.
   *
   * @throws ShmemException if something's fate is unknown. No call gets through then, as the caller
   *     must first fail whoever relies on it.
   */
  public void failOver(Leg broken, Leg next) {
    replacing.lock();
    try {
      if (!broken.equals(leg())) {
        next.discard();
        return;
      }
      successor = next;
      broken.turnstile.shut();
      broken.endpoint.handOver(next.endpoint);
      next.endpoint.quiet();
      gate.open(next);
      onChange.run();
    } finally {
      successor = null;
      replacing.unlock();
    }
  }

  /** Gives up the legs beside the present one that have failed, which frees whoever is in them. */
  public void discardFailedSpares() {
    Stream.of(successor, retiring)
        .flatMap(Stream::ofNullable)
        .filter(spare -> !spare.equals(leg()) && spare.hasFailed())
        .forEach(Leg::discard);
  }

  /** Makes the calls to this peer throw, blocked ones too. A mapping that is in use stays. */
  public void abandon(Supplier<RuntimeException> cause) {
    gate.abandon(cause);
    Optional.ofNullable(successor).ifPresent(Leg::discard);
    retire();
  }
}
