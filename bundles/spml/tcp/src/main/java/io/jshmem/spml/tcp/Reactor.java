package io.jshmem.spml.tcp;

import io.jshmem.spi.Region;
import io.jshmem.spi.support.Backoff;
import io.jshmem.spi.support.ProgressLock;
import io.jshmem.spi.support.ServiceThreads;
import io.jshmem.spi.support.Sockets;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A transport's event loop, with its lock, selector and background thread. A thread of the program
 * that blocks or polls does the I/O itself, which saves a thread switch. The background thread does
 * it only while no such thread does.
 *
 * <p>A virtual thread only adds frames and waits. Sockets, TLS and logging take locks of their own,
 * at which it could lose its carrier while it holds this lock.
 *
 * <p>Methods need the lock unless they say otherwise.
 */
final class Reactor {
  /** How often timers run. Time-outs count these ticks, so a pause of this JVM triggers none. */
  static final Duration TICK = Duration.ofMillis(100);

  private static final long TICK_NANOS = TICK.toNanos();

  /** Up to so many connections, reading each is cheaper than asking the selector first. */
  private static final int FEW_CONNECTIONS = 4;

  private static final int READS_PER_TURN = 2;

  /** How often the selector is asked even then, to find new and lost connections. */
  private static final long SELECT_NANOS = 200_000;

  /** Polls this close together show that the program is spinning, and does the I/O itself. */
  private static final long DENSE_NANOS = 150_000;

  private static final int DENSE_POLLS = 3;

  /**
   * The background thread parks for an eighth of the time for which the program has done the I/O,
   * within these limits. Each wake-up takes a core from the program for a moment.
   */
  private static final long SHORTEST_STAND_BY_NANOS = 250_000;

  private static final long LONGEST_STAND_BY_NANOS = 2_000_000;
  private static final long SPIN_NANOS = 50_000;
  private static final long YIELD_NANOS = 1_000_000;

  /**
   * After serving, the background thread looks for more for this many times as long as that took. A
   * large transfer has long gaps, and a sleep in each would double its time.
   */
  private static final int SPIN_PER_WORK = 8;

  private enum Sleep {
    NONE,
    /** In the selector for a millisecond, after which it looks for deferred tasks by itself. */
    LIGHT,
    /** In the selector until the next tick. */
    DEEP
  }

  final ProgressLock lock;
  private final Region region;
  private final Selector selector;
  private final SelectorWakeup wakeup;
  private final Thread thread;
  private final List<TcpConnection> connections = new ArrayList<>();
  private final Consumer<SelectionKey> serve = this::serve;

  private Runnable timers = () -> {};
  private @Nullable Task firstTask;
  private @Nullable Task lastTask;
  private int tasks;
  private @Nullable TcpConnection lastRead;
  private int reads;
  private long selectedAt = System.nanoTime();
  private long tickedAt = selectedAt;
  private long polls;
  private boolean served;
  private boolean deferredLately;
  private boolean usedSinceTick;
  private boolean wakeUpSent;

  // Threads race on these two. At worst, the wrong thread does the I/O for a moment.
  private long polledAt = selectedAt - DENSE_NANOS;
  private int densePolls;

  private volatile long drivenAt = polledAt;

  /**
   * The background thread's state. It leaves NONE only under the lock, so a thread that holds the
   * lock and sees NONE may use the selector.
   */
  private volatile Sleep sleep = Sleep.NONE;

  /** Whether there was traffic lately. Without any, a poll makes no system call. */
  private volatile boolean active;

  private volatile boolean stopped;

  Reactor(Region region) throws IOException {
    this.region = region;
    lock = new ProgressLock(region.maySpin());
    selector = Selector.open();
    try {
      wakeup = new SelectorWakeup(selector);
    } catch (IOException | RuntimeException | Error e) {
      Sockets.closeQuietly(selector);
      throw e;
    }
    thread = ServiceThreads.create("jshmem-tcp-" + region.job().pe(), this::work);
  }

  static long ticks(Duration time) {
    return Math.max(2, TimeUnit.NANOSECONDS.convert(time) / TICK_NANOS);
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

  /** Ends the thread, and closes every socket. The caller must not hold the lock. */
  void stop() {
    stopped = true;
    selector.wakeup();
    ServiceThreads.join(thread);
    lock.lock();
    try {
      active = false;
      List.copyOf(connections).forEach(TcpConnection::close);
      selector.keys().forEach(key -> Sockets.closeQuietly(key.channel()));
      Sockets.closeQuietly(selector);
      wakeup.close();
    } finally {
      lock.unlock();
    }
  }

  SelectionKey register(SelectableChannel channel, int interest, Task task) throws IOException {
    SelectionKey key = channel.register(selector, interest, task);
    wakeSelector();
    return key;
  }

  void watch(SelectionKey key, int interest) {
    if (key.interestOps() != interest) {
      key.interestOps(interest);
      wakeSelector();
    }
  }

  void add(TcpConnection connection) {
    connections.add(connection);
  }

  /** Forgets a closed connection, whose socket is released when the selector next runs. */
  void remove(TcpConnection connection) {
    connections.remove(connection);
    lastRead = null;
    wakeSelector();
  }

  /** Queues a task for the next thread that waits, or else for the background thread. */
  void defer(Task task) {
    if (!task.queued) {
      task.queued = true;
      if (lastTask == null) {
        firstTask = task;
      } else {
        lastTask.next = task;
      }
      lastTask = task;
      tasks++;
      deferredLately = true;
      noteUse();
      if (sleep == Sleep.DEEP) {
        wakeSelector();
      }
    }
  }

  /** Queues a task, and wakes the background thread for it. */
  void deferAndWake(Task task) {
    defer(task);
    wakeThread();
  }

  /** Returns a number that changes whenever the program waits. */
  long polls() {
    return polls;
  }

  /** Does the I/O that is ready, unless another thread holds the lock. Needs no lock. */
  boolean poll() {
    if (!active || !mayDrive()) {
      return false;
    }
    long now = System.nanoTime();
    boolean spinning = notePoll(now);
    // Taking the lock at every turn of a spin would starve a thread that wants to send.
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
   * Takes one step of a wait, and may release the lock meanwhile. At first the caller does the I/O
   * itself. After a long wait it sleeps until {@code changed} is signalled.
   */
  void pause(long since, ProgressLock.WaitSet changed) {
    long now = System.nanoTime();
    boolean maySpin = region.maySpin();
    if (!mayDrive()) {
      polls++;
      if (tasks > 0) {
        wakeThread();
      }
      changed.await();
    } else if (drive(now, notePoll(now))) {
      if (lock.isWanted()) {
        yieldLock();
      }
    } else if (now - since < (maySpin ? YIELD_NANOS : SPIN_NANOS)) {
      yieldLock();
    } else {
      drivenAt = now - DENSE_NANOS;
      LockSupport.unpark(thread);
      changed.await();
    }
  }

  /** Does the I/O until the condition holds, or the time is over. */
  void driveUntil(BooleanSupplier done, Duration most) {
    long start = System.nanoTime();
    while (!done.getAsBoolean() && System.nanoTime() - start < most.toNanos()) {
      if (!mayDrive() || !drive(System.nanoTime(), false)) {
        lock.unlock();
        Backoff.park(SPIN_NANOS);
        lock.lock();
      }
    }
  }

  /**
   * Yields without spinning first: that is cheap beside a round trip, and the peer may need the
   * core.
   */
  private void yieldLock() {
    lock.unlock();
    Thread.yield();
    lock.lock();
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
    if (!active) {
      active = true;
    }
  }

  /** Gets the background thread out of the selector. */
  private void wakeSelector() {
    if (sleep != Sleep.NONE && !wakeUpSent) {
      wakeup.wake();
      wakeUpSent = true;
    }
  }

  /** Wakes the background thread, unless threads of the program are doing the I/O. */
  private void wakeThread() {
    wakeSelector();
    if (System.nanoTime() - drivenAt >= DENSE_NANOS) {
      LockSupport.unpark(thread);
    }
  }

  /**
   * Does the I/O on a thread of the program. It swallows errors, because they do not belong to that
   * thread's call, which must still get its result. The background thread retries or reports them.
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
      wakeSelector();
    }
    boolean worked = runTasks();
    boolean few = connections.size() <= FEW_CONNECTIONS;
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

  private boolean runTasks() {
    boolean worked = false;
    for (int left = tasks; left > 0 && firstTask != null; left--) {
      Task task = firstTask;
      firstTask = task.next;
      if (firstTask == null) {
        lastTask = null;
      }
      tasks--;
      task.next = null;
      task.queued = false;
      worked |= task.run();
    }
    return worked;
  }

  /** Reads the connection that had the last input, and in turns the others. */
  private boolean readEach() {
    TcpConnection likely = lastRead;
    boolean readsAll = likely == null || !likely.expectsInput() || ++reads % READS_PER_TURN == 0;
    boolean worked = likely != null && likely.expectsInput() && likely.run();
    for (int i = 0; readsAll && i < connections.size(); i++) {
      TcpConnection connection = connections.get(i);
      if (!connection.equals(likely) && connection.expectsInput() && connection.run()) {
        lastRead = connection;
        worked = true;
      }
    }
    return worked;
  }

  private boolean select(long now) throws IOException {
    selectedAt = now;
    served = false;
    selector.selectNow(serve);
    if (now - tickedAt >= TICK_NANOS) {
      tickedAt = now;
      active = usedSinceTick;
      usedSinceTick = false;
      timers.run();
    }
    return served;
  }

  private void serve(SelectionKey key) {
    served |= ((Task) key.attachment()).run();
  }

  private void work() {
    long spinsUntil = System.nanoTime();
    long workedAt = spinsUntil;
    while (!stopped) {
      // An interrupt would keep the selector from sleeping.
      Thread.interrupted();
      long now = System.nanoTime();
      if (now - drivenAt < DENSE_NANOS) {
        LockSupport.parkNanos(
            Math.clamp((now - workedAt) / 8, SHORTEST_STAND_BY_NANOS, LONGEST_STAND_BY_NANOS));
        continue;
      }
      workedAt = now;
      try {
        if (serveOnce(now, spinsUntil - now > 0)) {
          long end = System.nanoTime();
          long credit = Math.max(0, spinsUntil - end - SPIN_NANOS) + SPIN_PER_WORK * (end - now);
          spinsUntil = end + Math.clamp(credit, SPIN_NANOS, YIELD_NANOS);
          if (lock.isWanted()) {
            Thread.yield();
          }
        }
      } catch (IOException | RuntimeException | Error e) {
        ServiceThreads.recover(region.job(), "tcp", e);
      }
    }
  }

  /** Serves the sockets, and returns whether there was anything. If not, it yields or sleeps. */
  private boolean serveOnce(long now, boolean servedLately) throws IOException {
    lock.lock();
    try {
      runTasks();
      boolean readsDirectly = servedLately && connections.size() <= FEW_CONNECTIONS;
      if ((readsDirectly && now - selectedAt < SELECT_NANOS) ? readEach() : select(now)) {
        noteUse();
        return true;
      }
      // Spinning would take the lock from a program that is sending.
      boolean spin = servedLately && !deferredLately && region.maySpin();
      if (!spin && tasks == 0) {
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
