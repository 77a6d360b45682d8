package io.jshmem.consensus.raft;

import io.microraft.executor.RaftNodeExecutor;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;

/**
 * MicroRaft's executor and clock, driven by the polling thread. MicroRaft counts heartbeats in
 * whole seconds, so its time runs {@link #SPEED} times as fast as ours.
 */
final class RaftScheduler extends Clock implements RaftNodeExecutor {
  static final int SPEED = 4;

  private record Timer(long due, long sequence, Runnable task) implements Comparable<Timer> {
    @Override
    public int compareTo(Timer other) {
      return due != other.due
          ? Long.compare(due, other.due)
          : Long.compare(sequence, other.sequence);
    }
  }

  private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
  private final PriorityQueue<Timer> timers = new PriorityQueue<>();
  private long sequence;
  private long now;

  /** Until the first heartbeat, MicroRaft assumes one at time 0. The offset makes that long ago. */
  private long offset = TimeUnit.HOURS.toMillis(1);

  /** Sets the time, in our milliseconds. */
  void setTime(long millis) {
    now = millis * SPEED;
  }

  /** Makes all that has happened seem long ago. Timers keep their times. */
  void expireHeartbeats() {
    offset += TimeUnit.MINUTES.toMillis(1);
  }

  boolean isDue(long millis) {
    Timer first = timers.peek();
    return first != null && first.due() <= millis * SPEED;
  }

  void runTimers() {
    while (!timers.isEmpty() && timers.element().due() <= now) {
      timers.remove().task().run();
      runTasks();
    }
  }

  void runTasks() {
    for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
      task.run();
    }
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
  }

  @Override
  public void submit(Runnable task) {
    tasks.add(task);
  }

  @Override
  public void schedule(Runnable task, long delay, TimeUnit unit) {
    timers.add(new Timer(now + unit.toMillis(delay), sequence++, task));
  }

  @Override
  public long millis() {
    return now + offset;
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(millis());
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    throw new UnsupportedOperationException("this clock tells no time of day");
  }
}
