package io.jshmem.control.failure;

import io.jshmem.ShmemException;
import io.jshmem.runtime.memory.PrivateLayout;
import io.jshmem.runtime.pe.DepartureFlags;
import io.jshmem.runtime.route.PeerWindow;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.util.Threads;
import io.jshmem.spi.Job;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Tests the routes to the peers that this PE has not mapped. Each PE writes a counter into the
 * other's region, together with an echo of the last counter that it has received from there. So a
 * link that fails in one direction is silent at both ends. A paused peer delays only the heartbeats
 * to itself.
 */
public final class Heartbeats implements AutoCloseable {
  private final Job job;
  private final Routes routes;
  private final DepartureFlags departures;
  private final PeerWindow own;
  private final long base;
  private final ExecutorService senders;
  private final Set<Integer> underWay = ConcurrentHashMap.newKeySet();
  private final AtomicInteger count = new AtomicInteger();

  public Heartbeats(Job job, Routes routes, PrivateLayout layout, DepartureFlags departures) {
    this.job = job;
    this.routes = routes;
    this.departures = departures;
    this.own = routes.to(job.pe());
    this.base = layout.heartbeats();
    this.senders =
        Executors.newCachedThreadPool(Threads.named("jshmem-heartbeat" + job.pe()).factory());
  }

  /** Returns the last of this PE's counters that a peer has echoed, or 0 before the first. */
  int echoOf(int other) {
    return (int) own.load(word(other));
  }

  /** Sends a heartbeat, unless the last one is still on its way. Does not block. */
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
      routes.to(other).switcher().storeUntracked(word(job.pe()), beat);
      departures.repeat(other);
    } catch (ShmemException | IllegalStateException e) {
      job.log(System.Logger.Level.DEBUG, "cannot reach PE " + other + ": " + e.getMessage());
    } finally {
      underWay.remove(other);
    }
  }

  private long word(int other) {
    return base + (long) Long.BYTES * other;
  }
}
