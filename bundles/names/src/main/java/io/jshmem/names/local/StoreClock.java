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
 * Detects an old copy of this PE's files. Writes to an array change only its bytes, so a logical
 * clock in the data file ticks all the time, and the next PEs in the ring record its value in their
 * own files. Files whose clock is behind such a record are an old copy. Thread-safe.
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
    long clock = store.tick(received(), isDurable);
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

  /** Records the clocks that the previous PEs in the ring have sent. */
  void recordPeerClocks() throws IOException {
    store.tick(received(), false);
  }

  /**
   * Exchanges the final clock values, before this PE announces that it has left. It may have
   * written to PEs that had left already, so it waits for their next tick unless they are paused.
   */
  void leave() {
    long[] before = received();
    Deadline deadline = Deadline.after(TICK.multipliedBy(10));
    for (int slot = 0; slot < witnesses; slot++) {
      int other = Math.floorMod(job.pe() - slot - 1, job.size());
      while (presence.hasLeft(other)
          && presence.isListening(other)
          && received()[slot] == before[slot]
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
      recordPeerClocks();
    }
  }

  private void run() {
    while (!closed && !presence.isJobOver()) {
      tryToAdvance();
      LockSupport.parkNanos(TICK.toNanos());
    }
  }

  /**
   * A failure is tolerated: it only means that a copy taken at this moment is not detected as old.
   */
  private void tryToAdvance() {
    try {
      advance(false);
    } catch (IOException | OutOfMemoryError e) {
      job.log(System.Logger.Level.DEBUG, "cannot advance the store's clock");
    }
  }

  private long[] received() {
    long[] received = new long[Store.WITNESSES];
    Arrays.setAll(received, slot -> routes.to(job.pe()).load(word(slot)));
    return received;
  }

  private long word(int slot) {
    return words + (long) Long.BYTES * slot;
  }
}
