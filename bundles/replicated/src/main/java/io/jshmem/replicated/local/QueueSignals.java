package io.jshmem.replicated.local;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jshmem.replicated.ObjectTable;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.memory.RegionLayout;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.wait.Doorbell;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Wait;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/**
 * Wakes the threads that wait for a queue. Each PE's region has a few words that count changes, and
 * a queue's id picks one. The PE counts a change when it applies it. On one host nothing tells it
 * of a new entry in the log, so the PE that has made the change counts it there too. Thread-safe.
 */
final class QueueSignals implements ObjectTable.Listener {
  private static final VarHandle LONG = JAVA_LONG.varHandle();

  private final LocalPe pe;
  private final MembershipView members;
  private final Regions regions;
  private final MemorySegment own;

  /** A queue may be empty for days, which is no reason for a warning. */
  private final Duration longestWait;

  QueueSignals(LocalPe pe, MembershipView members, Regions regions) {
    this.pe = pe;
    this.members = members;
    this.regions = regions;
    this.own = regions.memory();
    this.longestWait =
        Duration.ofNanos(TimeUnit.NANOSECONDS.convert(pe.job().get(Parameters.WARN_AFTER)) / 2);
  }

  long count(long id) {
    return (long) LONG.getVolatile(own, word(id));
  }

  /** Waits until the count has changed, or the deadline has run out. It may return earlier. */
  void await(long id, long seen, Deadline deadline, String what) {
    Wait wait =
        new Wait() {
          @Override
          public boolean isOver() {
            return count(id) != seen;
          }

          @Override
          public String describe() {
            return what;
          }

          @Override
          public void check() {
            pe.requireOpen();
            members.requireMajority();
          }
        };
    var _ =
        pe.waits()
            .await(
                wait,
                deadline.nanosLeft() < longestWait.toNanos()
                    ? deadline
                    : Deadline.after(longestWait));
  }

  void tellPeers(long id) {
    regions.forEachSameHostPeer(region -> signal(region, id));
  }

  @Override
  public void onQueueChanged(long id) {
    signal(own, id);
  }

  @Override
  public void onAnyChange() {
    LongStream.range(0, RegionLayout.QUEUE_WORDS).forEach(this::onQueueChanged);
  }

  /** The threads that wait for the stores are woken by the same doorbell. */
  @Override
  public void onWritten() {
    Doorbell.ring(own);
  }

  private static void signal(MemorySegment region, long id) {
    LONG.getAndAdd(region, word(id), 1L);
    Doorbell.ring(region);
  }

  private static long word(long id) {
    return RegionLayout.QUEUE_CHANGES + Long.BYTES * (id % RegionLayout.QUEUE_WORDS);
  }
}
