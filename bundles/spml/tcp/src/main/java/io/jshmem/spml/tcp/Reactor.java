package io.jshmem.spml.tcp;

import io.jshmem.spi.Region;
import io.jshmem.spi.support.ProgressLock;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A transport's lock, selector and thread. Whichever thread waits does the work: a caller that is
 * blocked, one that polls, and the background thread only when the program does neither.
 *
 * <p>A virtual thread only adds frames and waits. Sockets, TLS and logging take locks of their own,
 * at which it could lose its carrier while it has this one.
 *
 * <p>Methods need the lock unless they say otherwise.
 */
final class Reactor {
  /** How often timers run. Time-outs count these ticks, so a pause of this JVM ends none. */
  static final Duration TICK = Duration.ofMillis(100);

  private static final long TICK_NANOS = TICK.toNanos();

  /** Up to so many connections, reading each is cheaper than asking the selector first. */
  private static final int FEW = 4;

  /** How often the selector is asked all the same, for new and lost connections. */
  private static final long SELECT_NANOS = 200_000;

  /** Polls this close together mean that the program is spinning, and need no help. */
  private static final long DENSE_NANOS = 150_000;

  private static final int DENSE_POLLS = 3;
  private static final long STAND_BY_NANOS = 250_000;
  private static final long SPIN_NANOS = 50_000;
  private static final long YIELD_NANOS = 500_000;

  private enum Sleep {
    NONE,
    /** In the selector for a millisecond, after which it looks for chores by itself. */
    LIGHT,
    /** In the selector until the next tick. */
    DEEP
  }

  private final ProgressLock lock;
  private final Region region;
  private final Selector selector;
  private final SelectorWakeup waker;
  private final Thread thread;
  private final List<TcpConnection> connections = new ArrayList<>();
  private final Consumer<SelectionKey> serve = this::serve;

  private Runnable timers = () -> {};
  private @Nullable Task firstChore;
  private @Nullable Task lastChore;
  private int chores;
  private long selectedAt = System.nanoTime();
  private long tickedAt = selectedAt;
  private long polls;
  private boolean served;
  private boolean deferredLately;
  private boolean usedSinceTick;
  private boolean wakeUpSent;

  // Threads race on these two, which can only misjudge who should do the work.
  private long polledAt = selectedAt - DENSE_NANOS;
  private int densePolls;

  private volatile long drivenAt = polledAt;

  /** Leaves NONE only under the lock, so whoever sees NONE there may use the selector. */
  private volatile Sleep sleep = Sleep.NONE;

  /** Whether there was traffic lately. Without any, a poll makes no system call. */
  private volatile boolean warm;

  private volatile boolean stopped;

  Reactor(Region region) throws IOException {
    this.region = region;
    lock = new ProgressLock(region.maySpin());
    selector = Selector.open();
    try {
      waker = new SelectorWakeup(selector);
    } catch (IOException | RuntimeException | Error e) {
      Sockets.discard(selector);
      throw e;
    }
    thread =
        Thread.ofPlatform()
            .name("jshmem-tcp-" + region.job().pe())
            .daemon()
            .inheritInheritableThreadLocals(false)
            .unstarted(this::work);
  }

  static long ticks(Duration time) {
    return Math.max(2, time.dividedBy(TICK));
  }

  /** Returns whether the calling thread may use the sockets. Needs no lock. */
  static boolean mayDrive() {
    return !Thread.currentThread().isVirtual();
  }

  /** Starts the thread. Needs no lock. */
  void start(Runnable eachTick) {
    timers = eachTick;
    thread.start();
  }

  /** Ends the thread, and closes every socket. Must not have the lock. */
  void stop() {
    stopped = true;
    selector.wakeup();
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException _) {
        interrupted = true;
      }
    }
    lock.lock();
    try {
      warm = false;
      List.copyOf(connections).forEach(TcpConnection::close);
      selector.keys().forEach(key -> Sockets.discard(key.channel()));
      Sockets.discard(selector);
      waker.close();
    } finally {
      lock.unlock();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  void lock() {
    lock.lock();
  }

  void unlock() {
    lock.unlock();
  }

  /** Needs no lock. */
  ProgressLock.WaitSet newWaitSet() {
    return lock.newWaitSet();
  }

  SelectionKey register(SelectableChannel channel, int interest, Task chore) throws IOException {
    SelectionKey key = channel.register(selector, interest, chore);
    rouse();
    return key;
  }

  void watch(SelectionKey key, int interest) {
    if (key.interestOps() != interest) {
      key.interestOps(interest);
      rouse();
    }
  }

  void add(TcpConnection connection) {
    connections.add(connection);
  }

  /** Forgets a closed connection, whose socket is released when the selector next runs. */
  void remove(TcpConnection connection) {
    connections.remove(connection);
    rouse();
  }

  /** Has the chore run by the next thread that waits, or by the background thread shortly. */
  void defer(Task chore) {
    if (!chore.queued) {
      chore.queued = true;
      if (lastChore == null) {
        firstChore = chore;
      } else {
        lastChore.next = chore;
      }
      lastChore = chore;
      chores++;
      deferredLately = true;
      noteUse();
      if (sleep == Sleep.DEEP) {
        rouse();
      }
    }
  }

  /** Has another thread run the chore at once. */
  void expedite(Task chore) {
    defer(chore);
    summon();
  }

  /** Returns a number that changes whenever the program waits. */
  long polls() {
    return polls;
  }

  /** Does what can be done now, unless another thread is at it. Needs no lock. */
  boolean poll() {
    if (!warm || !mayDrive()) {
      return false;
    }
    long now = System.nanoTime();
    boolean spinning = notePoll(now);
    // Barging in at every turn of a spin would starve a thread that has something to send.
    if (lock.isWanted() || !lock.tryLock()) {
      return false;
    }
    try {
      return drive(now, spinning);
    } finally {
      lock.unlock();
    }
  }

  /**
   * Takes one step of a wait, in which the lock may be released. At first the caller does the work
   * itself; when it has waited for long, it sleeps until the condition is signalled.
   */
  void pause(long since, ProgressLock.WaitSet changed) {
    long now = System.nanoTime();
    boolean maySpin = region.maySpin();
    if (!mayDrive()) {
      polls++;
      if (chores > 0) {
        summon();
      }
      changed.await();
    } else if (drive(now, notePoll(now))) {
      if (lock.isWanted()) {
        stepAside();
      }
    } else if (now - since < (maySpin ? YIELD_NANOS : SPIN_NANOS)) {
      stepAside();
    } else {
      drivenAt = now - DENSE_NANOS;
      LockSupport.unpark(thread);
      changed.await();
    }
  }

  /** Does the work until the condition holds, but no longer than this. */
  void linger(BooleanSupplier done, Duration most) {
    long start = System.nanoTime();
    while (!done.getAsBoolean() && System.nanoTime() - start < most.toNanos()) {
      if (!mayDrive() || !drive(System.nanoTime(), false)) {
        lock.unlock();
        LockSupport.parkNanos(SPIN_NANOS);
        lock.lock();
      }
    }
  }

  /** Never spins: a yield costs little beside a round trip, and the peer may need this core. */
  private void stepAside() {
    lock.unlock();
    Thread.yield();
    lock();
  }

  /** Returns whether the program is spinning. */
  private boolean notePoll(long now) {
    densePolls = now - polledAt < DENSE_NANOS ? Math.min(densePolls + 1, DENSE_POLLS) : 0;
    polledAt = now;
    if (densePolls < DENSE_POLLS) {
      return false;
    }
    drivenAt = now;
    return true;
  }

  /** Notes traffic, after which polls look at the sockets for a while. */
  void noteUse() {
    usedSinceTick = true;
    if (!warm) {
      warm = true;
    }
  }

  /** Gets the background thread out of the selector. */
  private void rouse() {
    if (sleep != Sleep.NONE && !wakeUpSent) {
      waker.wake();
      wakeUpSent = true;
    }
  }

  /** Makes the background thread look, unless the program's threads are doing the work. */
  private void summon() {
    rouse();
    if (System.nanoTime() - drivenAt >= DENSE_NANOS) {
      LockSupport.unpark(thread);
    }
  }

  /**
   * Does the work on a thread of the program. An error here is not that of its call, which must
   * still learn its outcome; what is left undone, the background thread does or reports.
   */
  private boolean drive(long now, boolean spinning) {
    try {
      return !stopped && driveOnce(now, spinning);
    } catch (IOException | RuntimeException | Error _) {
      return false;
    }
  }

  private boolean driveOnce(long now, boolean spinning) throws IOException {
    polls++;
    if (spinning) {
      rouse();
    }
    boolean worked = runChores();
    boolean few = connections.size() <= FEW;
    if (sleep == Sleep.NONE && (!few || now - selectedAt >= SELECT_NANOS)) {
      worked |= select(now);
    } else if (few) {
      worked |= readEach();
    }
    if (worked) {
      noteUse();
      // The time spent working is no gap between polls.
      polledAt = System.nanoTime();
      if (spinning) {
        drivenAt = polledAt;
      }
    }
    return worked;
  }

  private boolean runChores() {
    boolean worked = false;
    for (int left = chores; left > 0 && firstChore != null; left--) {
      Task chore = firstChore;
      firstChore = chore.next;
      if (firstChore == null) {
        lastChore = null;
      }
      chores--;
      chore.next = null;
      chore.queued = false;
      worked |= chore.run();
    }
    return worked;
  }

  private boolean readEach() {
    boolean worked = false;
    for (int i = 0; i < connections.size(); i++) {
      TcpConnection connection = connections.get(i);
      worked |= connection.expectsInput() && connection.run();
    }
    return worked;
  }

  private boolean select(long now) throws IOException {
    selectedAt = now;
    served = false;
    selector.selectNow(serve);
    if (now - tickedAt >= TICK_NANOS) {
      tickedAt = now;
      warm = usedSinceTick;
      usedSinceTick = false;
      timers.run();
    }
    return served;
  }

  private void serve(SelectionKey key) {
    served |= ((Task) key.attachment()).run();
  }

  private void work() {
    long servedAt = System.nanoTime() - SPIN_NANOS;
    while (!stopped) {
      // An interrupt would keep the selector from sleeping.
      Thread.interrupted();
      long now = System.nanoTime();
      if (now - drivenAt < DENSE_NANOS) {
        LockSupport.parkNanos(STAND_BY_NANOS);
        continue;
      }
      try {
        if (turn(now, now - servedAt < SPIN_NANOS)) {
          servedAt = System.nanoTime();
          if (lock.isWanted()) {
            Thread.yield();
          }
        }
      } catch (IOException | RuntimeException | Error e) {
        warn(e);
        LockSupport.parkNanos(TICK_NANOS);
      }
    }
  }

  private void warn(Throwable fault) {
    try {
      region
          .job()
          .log(System.Logger.Level.WARNING, "tcp failed to serve, and tries again: " + fault);
    } catch (RuntimeException | Error _) {
      // There is no memory for the message either. The thread matters more.
    }
  }

  /** Serves the sockets, and returns whether there was anything. If not, it yields or sleeps. */
  private boolean turn(long now, boolean servedLately) throws IOException {
    lock.lock();
    try {
      runChores();
      if (select(now)) {
        noteUse();
        return true;
      }
      // Spinning would take the lock from a program that is sending.
      boolean spin = servedLately && !deferredLately && region.maySpin();
      if (!spin && chores == 0) {
        sleep = deferredLately ? Sleep.LIGHT : Sleep.DEEP;
        deferredLately = false;
        wakeUpSent = false;
      }
    } finally {
      lock.unlock();
    }
    try {
      // The select above may have swallowed the wake-up of stop.
      if (sleep == Sleep.NONE || stopped) {
        Thread.yield();
      } else {
        selector.select(_ -> {}, sleep == Sleep.LIGHT ? 1 : TICK.toMillis());
      }
    } finally {
      sleep = Sleep.NONE;
    }
    return false;
  }
}
