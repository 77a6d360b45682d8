package io.jshmem.simulator;

import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;

/** Simulated time, in nanoseconds, and the events that wait for it. */
final class Scheduler {
  static final long MICROS = 1_000;
  static final long MILLIS = 1_000_000;
  static final long SECONDS = 1_000_000_000;

  private record Event(long time, long sequence, Runnable task) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return time != other.time
          ? Long.compare(time, other.time)
          : Long.compare(sequence, other.sequence);
    }
  }

  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private long now;
  private long scheduled;

  long now() {
    return now;
  }

  void after(long delay, Runnable task) {
    events.add(new Event(now + delay, scheduled++, task));
  }

  void runFor(long duration) {
    long end = now + duration;
    long limit = scheduled + 100_000 + duration / (10 * MICROS);
    while (!events.isEmpty() && events.element().time <= end) {
      Event next = events.remove();
      now = next.time;
      next.task.run();
      if (scheduled > limit) {
        throw new Violation(Property.RECOVERY, "the PEs never come to rest");
      }
    }
    now = end;
  }

  /** Returns whether the condition came to hold before the deadline. */
  boolean runUntil(BooleanSupplier condition, long deadline) {
    while (!condition.getAsBoolean()) {
      if (now >= deadline) {
        return false;
      }
      runFor(20 * MILLIS);
    }
    return true;
  }
}
