package io.jshmem.names.local;

import io.jshmem.ShmemException;
import io.jshmem.names.store.Store;
import io.jshmem.runtime.memory.PrivateLayout;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.pe.Presence;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.util.Threads;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Job;
import io.jshmem.spi.support.Backoff;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/**
 * Makes an old copy of this PE's files recognizable. Writes to an array leave no trace but their
 * bytes, so a clock in the data file rises all the time, and the next PEs note its value in their
 * own files. Files whose clock is behind such a note are an old copy. Thread-safe.
 */
final class StoreClock implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(100);

  private final Job job;
  private final Routes routes;
  private final MembershipView membership;
  private final Presence presence;
  private final Store store;
  private final int witnesses;
  private final long words;
  private final Thread thread;
  private volatile boolean hasLeft;
  private volatile boolean closed;

  StoreClock(
      Job job,
      Routes routes,
      PrivateLayout layout,
      MembershipView membership,
      Presence presence,
      Store store) {
    this.job = job;
    this.routes = routes;
    this.membership = membership;
    this.presence = presence;
    this.store = store;
    this.witnesses = Math.min(Store.WITNESSES, job.size() - 1);
    this.words = layout.storeClocks();
    this.thread = Threads.named("jshmem-store" + job.pe()).unstarted(this::run);
  }

  void start() throws IOException {
    advance(true);
    if (witnesses > 0) {
      thread.start();
    }
  }

  /**
   * Advances the clock and tells the next PEs.
   *
   * @param isDurable whether the new value must survive a power cut
   */
  void advance(boolean isDurable) throws IOException {
    long clock = store.tick(heard(), isDurable);
    for (int distance = 1; distance <= witnesses; distance++) {
      int other = (job.pe() + distance) % job.size();
      // Of two that have both left, either may be gone at any moment.
      if (!membership.hasFailed(other) && !(hasLeft && presence.hasLeft(other))) {
        try {
          routes.to(other).switcher().storeUntracked(word(distance - 1), clock);
        } catch (ShmemException | IllegalStateException e) {
          job.log(System.Logger.Level.DEBUG, "cannot tell PE " + other + " the clock: " + e);
        }
      }
    }
  }

  /** Writes down what the PEs before this one have told it. */
  void note() throws IOException {
    store.tick(heard(), false);
  }

  /**
   * Trades the last values that must be known, before this PE says that it has left. It may have
   * written to PEs that had left already, so it waits for their next tick unless they are paused.
   */
  void leave() {
    long[] before = heard();
    Deadline deadline = Deadline.after(TICK.multipliedBy(10));
    for (int slot = 0; slot < witnesses; slot++) {
      int other = Math.floorMod(job.pe() - slot - 1, job.size());
      while (presence.hasLeft(other)
          && presence.isListening(other)
          && heard()[slot] == before[slot]
          && !deadline.hasExpired()) {
        Backoff.park(TICK.toNanos() / 20);
      }
    }
    tryToAdvance();
    hasLeft = true;
  }

  boolean hasLeft() {
    return hasLeft;
  }

  @Override
  public void close() throws IOException {
    closed = true;
    if (thread.isAlive()) {
      LockSupport.unpark(thread);
      Threads.join(thread, Duration.ofSeconds(5));
      note();
    }
  }

  private void run() {
    while (!closed && !presence.isJobOver()) {
      tryToAdvance();
      LockSupport.parkNanos(TICK.toNanos());
    }
  }

  /** A tick that is missed only makes a copy of this moment pass for the present files. */
  private void tryToAdvance() {
    try {
      advance(false);
    } catch (IOException | OutOfMemoryError e) {
      job.log(System.Logger.Level.DEBUG, "cannot advance the store's clock");
    }
  }

  private long[] heard() {
    long[] heard = new long[Store.WITNESSES];
    Arrays.setAll(heard, slot -> routes.to(job.pe()).load(word(slot)));
    return heard;
  }

  private long word(int slot) {
    return words + (long) Long.BYTES * slot;
  }
}
