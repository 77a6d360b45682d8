package io.jshmem.runtime.failure;

import io.jshmem.ShmemException;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.route.Peer;
import io.jshmem.runtime.wait.Threads;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Tests the routes to the peers that this PE has not mapped. Each PE writes a count into the
 * other's region, beside the last count that it has seen from there. So a link that fails in one
 * direction is silent at both ends. A peer that is paused holds up only what goes to itself.
 */
final class Heartbeats implements AutoCloseable {
  private final LocalPe pe;
  private final Peer own;
  private final long base;
  private final ExecutorService senders;
  private final Set<Integer> underWay = ConcurrentHashMap.newKeySet();
  private final AtomicInteger count = new AtomicInteger();

  /** Reserves its words, at the same offset on every PE. */
  Heartbeats(LocalPe pe) {
    this.pe = pe;
    this.own = pe.window(pe.job().pe());
    this.base = pe.reserve((long) Long.BYTES * pe.job().size());
    this.senders =
        Executors.newCachedThreadPool(Threads.named("jshmem-heartbeat" + pe.job().pe()).factory());
  }

  /** Returns a number that changes for as long as a peer answers. */
  int echoOf(int other) {
    return (int) own.load(word(other));
  }

  /** Does not block. */
  void send(int other) {
    if (underWay.add(other)) {
      long beat = (long) count.incrementAndGet() << 32 | own.load(word(other)) >>> 32;
      senders.execute(() -> write(other, beat));
    }
  }

  @Override
  public void close() {
    senders.shutdown();
  }

  private void write(int other, long beat) {
    try {
      pe.window(other).junction().whisper(word(pe.job().pe()), beat);
      pe.presence().repeatDeparture(other);
    } catch (ShmemException | IllegalStateException e) {
      pe.job().log(System.Logger.Level.DEBUG, "cannot reach PE " + other + ": " + e.getMessage());
    } finally {
      underWay.remove(other);
    }
  }

  private long word(int other) {
    return base + (long) Long.BYTES * other;
  }
}
