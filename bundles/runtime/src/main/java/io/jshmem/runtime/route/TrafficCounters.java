package io.jshmem.runtime.route;

import java.util.concurrent.atomic.AtomicLong;

/** The traffic to one peer that went through calls, the runtime's own included. Thread-safe. */
public final class TrafficCounters {
  /** The counts at one moment. */
  public record Counts(long puts, long bytesPut, long gets, long bytesGot, long atomics) {
    public static final Counts ZERO = new Counts(0, 0, 0, 0, 0);

    public Counts plus(Counts other) {
      return new Counts(
          puts + other.puts,
          bytesPut + other.bytesPut,
          gets + other.gets,
          bytesGot + other.bytesGot,
          atomics + other.atomics);
    }
  }

  private final AtomicLong puts = new AtomicLong();
  private final AtomicLong bytesPut = new AtomicLong();
  private final AtomicLong gets = new AtomicLong();
  private final AtomicLong bytesGot = new AtomicLong();
  private final AtomicLong atomics = new AtomicLong();

  void put(long bytes) {
    puts.incrementAndGet();
    bytesPut.addAndGet(bytes);
  }

  void get(long bytes) {
    gets.incrementAndGet();
    bytesGot.addAndGet(bytes);
  }

  void atomic() {
    atomics.incrementAndGet();
  }

  public Counts counts() {
    return new Counts(puts.get(), bytesPut.get(), gets.get(), bytesGot.get(), atomics.get());
  }
}
