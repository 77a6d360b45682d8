package io.jshmem.runtime.wait;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.util.EventRecorder;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Progress;
import io.jshmem.spi.Transport;
import io.jshmem.spi.Wait;
import io.jshmem.spi.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The waiting primitive. A wait first spins and yields by itself, which is all that most need. Then
 * it joins the {@link WaiterQueue}, where one thread drives progress and watches for the others,
 * who sleep.
 */
public final class WaitEngine implements Waits {
  /** A long wait that is going on, as the operator sees it. */
  public record WaitInfo(String thread, double seconds, String subject) {}

  /**
   * So many looks come first with nothing in between, as a pause takes as long as a cache line does
   * to arrive.
   */
  private static final int BUSY_POLLS = 16;

  /**
   * Until this look, a wait that a neighbour is likely to end makes no system call to poll a
   * network.
   */
  private static final int LOCAL_POLLS = 100;

  /** So many waits in a row must do without a network before that counts as likely. */
  private static final int NETWORK_MEMORY = 32;

  private static final int SPINS = 400;
  private static final int YIELDS = 200;

  // The driver's back-off, by the time since anything happened.
  private static final long SPIN_NANOS = 10_000;
  private static final long YIELD_NANOS = 1_000_000;

  // A plain put wakes nobody, so a nap is an eighth of the wait so far, and at most the first of
  // these. In a long wait it grows to the second.
  private static final long USUAL_NAP_NANOS = 4_000_000;
  private static final long LONGEST_NAP_NANOS = 32_000_000;

  private static final long CHECK_NANOS = 100_000_000;

  /** A driver that has not gone round for so long is demoted. It is well above the longest nap. */
  private static final long STALL_NANOS = 100_000_000;

  private static final Progress NO_PROGRESS =
      new Progress() {
        @Override
        public boolean advance() {
          return false;
        }

        @Override
        public boolean isPending() {
          return false;
        }
      };

  private final Doorbell doorbell;
  private final int spins;

  private final long warnNanos;
  private final Consumer<String> warnings;
  private final EventRecorder events;
  private final WaiterQueue waiters = new WaiterQueue();
  private volatile Progress progress = NO_PROGRESS;
  private volatile Transport[] transports = {};
  private volatile long recheckedAt = System.nanoTime();
  private final AtomicReference<@Nullable Supplier<RuntimeException>> failure =
      new AtomicReference<>();

  /** Whether the program has waited lately. Only a hint, so a lost write does no harm. */
  private boolean driven;

  /** For how many more waits the transports are polled from the start. A hint too. */
  private int networkWaits;

  /**
   * Creates it for one PE. If PEs outnumber cores, a spin would only delay the PE that is awaited.
   */
  public WaitEngine(
      Doorbell doorbell,
      boolean oversubscribed,
      Duration warnAfter,
      Consumer<String> warnings,
      EventRecorder events) {
    this.events = events;
    this.doorbell = doorbell;
    this.spins = oversubscribed ? 0 : SPINS;
    this.warnNanos = warnAfter.toNanos();
    this.warnings = warnings;
  }

  /** Sets the transports that threads poll while they spin. */
  public void poll(List<Transport> running) {
    transports = running.toArray(Transport[]::new);
  }

  public int waiterCount() {
    return waiters.waiters().size();
  }

  public List<WaitInfo> describeWaits() {
    return waiters.waiters().stream().map(Waiter::describe).toList();
  }

  /** Returns them all with one subject. Unlike finding out the real ones, that asks no other PE. */
  public List<WaitInfo> describeWaits(String subject) {
    return waiters.waiters().stream().map(waiter -> waiter.describe(subject)).toList();
  }

  /** Sets the work that waiting threads drive. */
  public void drive(Progress work) {
    progress = work;
  }

  @Override
  public boolean await(Wait wait, Deadline deadline) {
    return awaitBriefly(wait, deadline) || awaitLong(new Waiter(wait, true), deadline);
  }

  /**
   * Waits for something that unparks this thread, and drives nothing meanwhile. So it keeps its
   * time, which a thread that calls a paused PE on behalf of others cannot.
   */
  public boolean awaitPassively(Wait wait, Deadline deadline) {
    for (int spin = 0; spin < spins && !wait.isOver(); spin++) {
      Thread.onSpinWait();
    }
    return wait.isOver() || awaitLong(new Waiter(wait, false), deadline);
  }

  @Override
  public boolean pause(int attempt, Deadline deadline) {
    if (attempt >= spins + YIELDS || waiters.hasDriver()) {
      return false;
    }
    if (attempt < BUSY_POLLS && spins > 0) {
      return true;
    }
    if (!driven) {
      driven = true;
    }
    if ((isTimeToPoll(attempt) && pollTransports()) || progress.advance()) {
      return true;
    }
    // Beside a network's round trip a yield costs nothing, and the peer may be waiting for this
    // core.
    if (attempt < spins && networkWaits == 0) {
      Thread.onSpinWait();
      return true;
    }
    Thread.yield();
    return !deadline.hasExpired();
  }

  private boolean awaitLong(Waiter waiter, Deadline deadline) {
    if (waiters.isNested()) {
      return awaitInQueue(waiter, deadline, true);
    }
    waiters.add(waiter);
    try {
      return awaitInQueue(waiter, deadline, false);
    } finally {
      waiters.leave(waiter);
    }
  }

  /**
   * Ends every long wait, now and later, with an exception from the supplier. The first cause
   * stays.
   */
  public void fail(Supplier<RuntimeException> cause) {
    if (failure.compareAndSet(null, cause)) {
      waiters.wakeAll();
    }
  }

  @Override
  public boolean maySpin() {
    return spins > 0;
  }

  /** Has every long wait check soon whether it can still end. */
  public void recheckAll() {
    recheckedAt = System.nanoTime();
    waiters.wakeAll();
  }

  public boolean hasWaiters() {
    return waiters.hasWaiters();
  }

  /**
   * Returns whether the program has been in one and the same wait since the progressThread's last
   * round.
   */
  boolean isInOldWait() {
    return waiters.hasDriver() && !driven;
  }

  /**
   * The progressThread's round: passes a ring on to the driver, and stands in if there is none or
   * it may lack a carrier.
   */
  void driveInBackground(boolean rung) {
    boolean programDrives = driven;
    driven = false;
    waiters.demoteIfStalled(STALL_NANOS);
    if (rung) {
      waiters.wakeDriver();
    }
    if (!waiters.hasPlatformDriver() && (rung || !programDrives || progress.isPending())) {
      do {
        while (!waiters.hasPlatformDriver() && !driven && progress.advance()) {
          Thread.onSpinWait();
        }
        // An armed bell costs each signaller a system call, so not while the program drives anyway.
      } while (!programDrives && progress.isPending() && doorbell.arm());
    }
  }

  private boolean awaitInQueue(Waiter waiter, Deadline deadline, boolean nested) {
    long start = System.nanoTime();
    long lastEvent = start;
    long nextCheck = CHECK_NANOS;
    long nextWarning = warnNanos;
    String recorded = null;
    boolean interrupted = false;
    try {
      while (true) {
        if (waiter.demoted) {
          waiters.add(waiter);
        }
        waiter.woken = false;
        if (waiter.wait.isOver()) {
          return true;
        }
        long now = System.nanoTime();
        waiter.droveAt = now;
        boolean checkIsDue = now - start >= nextCheck;
        if ((checkIsDue || failure.get() != null) && isOverAfterAll(waiter.wait)) {
          return true;
        }
        if (checkIsDue) {
          nextCheck = now - start + CHECK_NANOS;
          recorded = recorded == null && events.isRecording() ? waiter.wait.describe() : recorded;
        }
        if (now - start >= nextWarning) {
          warnings.accept(
              String.format(
                  Locale.ROOT,
                  "has waited %.1f s for %s",
                  (now - start) / 1e9,
                  waiter.wait.describe()));
          nextWarning = 2 * (now - start);
        }
        if (deadline.hasExpired()) {
          return false;
        }
        // A set flag would make every park return at once.
        interrupted |= !deadline.isInterruptible() && Thread.interrupted();
        if (!nested && !waiters.isDriver(waiter)) {
          sleep(
              waiter,
              Math.min(
                  deadline.nanosLeft(),
                  Math.max(CHECK_NANOS, Math.min(now - start, now - recheckedAt) / 8)));
          lastEvent = System.nanoTime();
        } else if ((now - lastEvent < YIELD_NANOS && pollTransports()) || (!nested && work())) {
          lastEvent = now;
        } else {
          backOff(now - lastEvent, waiter, deadline);
        }
      }
    } finally {
      if (recorded != null) {
        events.longWait(recorded, System.nanoTime() - start);
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** A look that parked, in a transport or for a lock, may have used this sleep's wake-up. */
  private static void sleep(Waiter waiter, long nanos) {
    boolean isDue =
        waiter.woken || waiter.demoted || (!waiter.wait.isPolled() && waiter.wait.isOver());
    if (!isDue) {
      LockSupport.parkNanos(waiter.wait, nanos);
    }
  }

  private boolean isTimeToPoll(int attempt) {
    if (attempt == BUSY_POLLS && networkWaits > 0) {
      networkWaits--;
    }
    return networkWaits > 0 || spins == 0 || attempt >= LOCAL_POLLS;
  }

  private boolean pollTransports() {
    boolean did = false;
    for (Transport transport : transports) {
      did |= transport.poll();
    }
    if (did) {
      networkWaits = NETWORK_MEMORY;
    }
    return did;
  }

  private boolean work() {
    boolean advanced = progress.advance();
    return waiters.wakeSatisfied() || advanced;
  }

  private void backOff(long idleNanos, Waiter waiter, Deadline deadline) {
    if (spins > 0 && idleNanos < SPIN_NANOS) {
      Thread.onSpinWait();
    } else if (idleNanos < YIELD_NANOS) {
      Thread.yield();
    } else if (!doorbell.arm()) {
      long longest = Math.clamp(idleNanos / 32, USUAL_NAP_NANOS, LONGEST_NAP_NANOS);
      LockSupport.parkNanos(
          waiter.wait, Math.min(deadline.nanosLeft(), Math.min(idleNanos / 8, longest)));
    }
  }

  /**
   * Throws if the wait cannot end. A PE may do its part and then go, so a failure counts only if it
   * is still not over.
   */
  private boolean isOverAfterAll(Wait wait) {
    try {
      Supplier<RuntimeException> cause = failure.get();
      if (cause != null) {
        throw cause.get();
      }
      wait.check();
      return false;
    } catch (PeerFailedException e) {
      if (wait.isOver()) {
        return true;
      }
      throw e;
    }
  }
}
