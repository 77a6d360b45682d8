package io.jshmem.runtime.wait;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.util.EventRecorder;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Progress;
import io.jshmem.spi.Transport;
import io.jshmem.spi.Wait;
import io.jshmem.spi.Waits;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Every wait goes through this class. A thread first spins and yields, which is enough for most
 * waits. Then it joins the {@link WaiterQueue}, where one thread, the driver, makes progress and
 * polls the conditions of the others, which park.
 */
public final class WaitEngine implements Waits {
  /** A long wait in progress, as the operator sees it. */
  public record WaitInfo(String thread, double seconds, String subject) {
    /** Returns the rest of a sentence that starts like "PE 2". */
    public String sentence() {
      return (thread.matches("main|pe-\\d+") ? "" : "(thread " + thread + ") ")
          + "waits for "
          + subject;
    }
  }

  /** The first polls skip onSpinWait, which takes as long as a cache line does to arrive. */
  private static final int BUSY_POLLS = 16;

  /** The first polls make no system call for a network if a same-host peer will likely answer. */
  private static final int LOCAL_POLLS = 100;

  /** That counts as likely after this many waits in a row that needed no network. */
  private static final int NETWORK_MEMORY = 32;

  /** After a yield that took so long, this many waits yield without spinning first. */
  private static final long SHARED_CORE_NANOS = 10_000;

  private static final int SHARED_CORE_MEMORY = 16;

  private static final int SPINS = 400;
  private static final int YIELDS = 200;

  // The driver spins, and then yields, until it has been idle for this long.
  private static final long SPIN_NANOS = 10_000;
  private static final long YIELD_NANOS = 1_000_000;

  // A plain put wakes nobody, so the driver parks for an eighth of its idle time, up to the first
  // limit. In a long wait the limit grows to the second.
  private static final long USUAL_PARK_NANOS = 4_000_000;
  private static final long LONGEST_PARK_NANOS = 64_000_000;

  private static final long CHECK_NANOS = 100_000_000;

  /** A driver that has not polled for this long is demoted. It is above the longest park. */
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

  final Doorbell doorbell;
  private final int spins;

  private final long warnNanos;
  private final Consumer<String> warnings;
  private final EventRecorder events;
  private final WaiterQueue waiters = new WaiterQueue();
  private final LongAdder lockWaits = new LongAdder();
  private final LongAdder lockWaitNanos = new LongAdder();
  private volatile Progress progress = NO_PROGRESS;
  private volatile Transport[] transports = {};
  private volatile long recheckedAt = System.nanoTime();
  private final AtomicReference<@Nullable Supplier<RuntimeException>> failure =
      new AtomicReference<>();

  /** Whether the program has waited recently. Only a hint, so a lost write does no harm. */
  private boolean driven;

  /** For how many more waits the transports are polled from the start. A hint too. */
  private int networkWaits;

  /** For how many more waits there is no spinning. A hint too. */
  private int sharedCoreWaits;

  /** Changes whenever messages move. A lost write does no harm, as long as one is not lost. */
  private int advances;

  private final Set<OwnedLock> locks =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  /** If PEs outnumber cores, waits do not spin, as that would only delay the awaited PE. */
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

  /** Counts the waits for locks that have outlasted their spinning, and have ended. */
  public long lockWaits() {
    return lockWaits.sum();
  }

  public long lockWaitNanos() {
    return lockWaitNanos.sum();
  }

  public List<WaitInfo> describeWaits() {
    return waiters.waiters().stream().map(Waiter::describe).toList();
  }

  /** Lists the waits with the given subject. Finding their real subjects would call other PEs. */
  public List<WaitInfo> describeWaits(String subject) {
    return waiters.waiters().stream().map(waiter -> waiter.describe(subject)).toList();
  }

  /** Makes a lock known to {@link #blockedThreads}, for as long as it is in use. */
  public void register(OwnedLock lock) {
    locks.add(lock);
  }

  /** Returns when the newest wait without a time limit began, if there is one. */
  public OptionalLong newestEndlessWait() {
    return hasWaiters()
        ? waiters.waiters().stream()
            .filter(Waiter::hasNoTimeLimit)
            .mapToLong(waiter -> waiter.since)
            .reduce((one, other) -> one - other > 0 ? one : other)
        : OptionalLong.empty();
  }

  /** Returns the threads that only some program can release. May block for a paused PE. */
  public List<BlockedThread> blockedThreads() {
    List<OwnedLock> all = List.of(locks.toArray(new OwnedLock[0]));
    List<Waiter> before = failure.get() == null ? waiters.waiters() : List.of();
    Map<Waiter, BlockedThread> blocked = new LinkedHashMap<>();
    before.forEach(
        waiter -> waiter.asBlocked(all).ifPresent(thread -> blocked.put(waiter, thread)));
    // A wait that has ended meanwhile may be in use for another.
    blocked.keySet().retainAll(new HashSet<>(waiters.waiters()));
    return List.copyOf(blocked.values());
  }

  /** Moves the messages that can move, and returns a number that changes whenever some have. */
  public int activity() {
    advance();
    return advances;
  }

  /** Sets the work that waiting threads drive. */
  public void drive(Progress work) {
    progress = work;
  }

  @Override
  public boolean await(Wait wait, Deadline deadline) {
    return awaitBriefly(wait, deadline) || awaitLong(new Waiter(wait, deadline, true));
  }

  /**
   * Waits for something that unparks this thread, without driving progress. So it meets its
   * deadline, which a driver cannot promise: it may be stuck in a call to a paused PE.
   */
  public boolean awaitPassively(Wait wait, Deadline deadline) {
    for (int spin = 0; spin < spins && !wait.isOver(); spin++) {
      Thread.onSpinWait();
    }
    return wait.isOver() || awaitLong(new Waiter(wait, deadline, false));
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
    // What a poll has brought is taken in before the next, which would be a system call in vain.
    boolean received = isTimeToPoll(attempt) && pollTransports();
    if (advance() || received) {
      return true;
    }
    // A yield is cheap beside a network round trip, and the peer may be waiting for this core.
    if (attempt < spins && networkWaits == 0 && !isCoreShared(attempt)) {
      Thread.onSpinWait();
      return true;
    }
    yieldCore();
    return !deadline.hasExpired();
  }

  private boolean awaitLong(Waiter waiter) {
    if (waiters.isNested()) {
      return awaitInQueue(waiter, true);
    }
    waiters.add(waiter);
    try {
      return awaitInQueue(waiter, false);
    } finally {
      waiters.leave(waiter);
    }
  }

  /** Makes every long wait throw, now and later. Only the first cause is kept. */
  public void fail(Supplier<RuntimeException> cause) {
    if (failure.compareAndSet(null, cause)) {
      waiters.wakeAll();
    }
  }

  @Override
  public boolean maySpin() {
    return spins > 0;
  }

  /** Makes every long wait check soon whether it can still end. */
  public void recheckAll() {
    recheckedAt = System.nanoTime();
    waiters.wakeAll();
  }

  public boolean hasWaiters() {
    return waiters.hasWaiters();
  }

  /**
   * Returns whether the program has been in the same wait since the progress thread's last tick.
   */
  boolean isInSameWait() {
    return waiters.hasDriver() && !driven;
  }

  /**
   * One tick of the progress thread. Passes a ring on to the driver, and makes progress itself if
   * there is no driver or the driver is virtual, and so may have no carrier.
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
        while (!waiters.hasPlatformDriver() && !driven && advance()) {
          Thread.onSpinWait();
        }
        // Each signal to an armed doorbell is a system call, so not while the program drives.
      } while (!programDrives && progress.isPending() && doorbell.arm());
    }
  }

  private boolean awaitInQueue(Waiter waiter, boolean nested) {
    Deadline deadline = waiter.deadline;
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
        waiter.polledAt = now;
        boolean checkIsDue = now - start >= nextCheck;
        if ((checkIsDue || failure.get() != null) && isOverDespiteFailure(waiter.wait)) {
          return true;
        }
        if (checkIsDue) {
          nextCheck = now - start + CHECK_NANOS;
          recorded = recorded == null && events.isRecording() ? waiter.wait.describe() : recorded;
        }
        if (now - start >= nextWarning) {
          String seconds = String.format(Locale.ROOT, "%.1f", (now - start) / 1e9);
          warnings.accept("has waited " + seconds + " s for " + waiter.explain());
          nextWarning = 2 * (now - start);
        }
        if (deadline.hasExpired()) {
          return false;
        }
        // Clear the interrupt flag, or every park would return at once.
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
      if (waiter.wait.isForLock()) {
        lockWaits.increment();
        lockWaitNanos.add(System.nanoTime() - start);
      }
      if (recorded != null) {
        events.longWait(recorded, System.nanoTime() - start);
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Checks first: a poll that parked in a transport or a lock may have consumed the unpark. */
  private static void sleep(Waiter waiter, long nanos) {
    boolean isDue =
        waiter.woken || waiter.demoted || (!waiter.wait.isPolled() && waiter.wait.isOver());
    if (!isDue) {
      LockSupport.parkNanos(waiter.wait, nanos);
    }
  }

  private boolean isCoreShared(int attempt) {
    if (attempt == BUSY_POLLS && sharedCoreWaits > 0) {
      sharedCoreWaits--;
    }
    return sharedCoreWaits > 0;
  }

  /**
   * A yield that takes long has run another thread: the awaited PE, or a compiler that it needs.
   */
  private void yieldCore() {
    long before = System.nanoTime();
    Thread.yield();
    if (System.nanoTime() - before > SHARED_CORE_NANOS) {
      sharedCoreWaits = SHARED_CORE_MEMORY;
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

  private boolean advance() {
    boolean advanced = progress.advance();
    if (advanced) {
      advances++;
    }
    return advanced;
  }

  private boolean work() {
    boolean advanced = advance();
    return waiters.wakeSatisfied() || advanced;
  }

  private void backOff(long idleNanos, Waiter waiter, Deadline deadline) {
    if (spins > 0 && idleNanos < SPIN_NANOS) {
      Thread.onSpinWait();
    } else if (idleNanos < YIELD_NANOS) {
      Thread.yield();
    } else if (!doorbell.arm()) {
      long longest = Math.clamp(idleNanos / 16, USUAL_PARK_NANOS, LONGEST_PARK_NANOS);
      LockSupport.parkNanos(
          waiter.wait, Math.min(deadline.nanosLeft(), Math.min(idleNanos / 8, longest)));
    }
  }

  /**
   * Throws if the wait can never end. A peer may do its part and then leave, so its failure counts
   * only if the wait is still not over; if it is, this returns true.
   */
  private boolean isOverDespiteFailure(Wait wait) {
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
