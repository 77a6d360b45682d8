package io.jshmem.stress;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.jshmem.Compare;
import io.jshmem.Shmem;
import io.jshmem.Signal;
import io.jshmem.SymmetricLongs;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/**
 * The orderings of one-sided access, through the API, between two real PEs that are threads of this
 * JVM.
 */
public final class Orderings {
  private static final int SLOTS = 1 << 18;
  private static final int SLOT_LONGS = 16;
  private static final AtomicLong TAKEN = new AtomicLong();
  private static final Shmem[] PES = new Shmem[2];
  private static final SymmetricLongs[] WORDS = new SymmetricLongs[2];

  static {
    TwoPes.start(PES, WORDS, (long) SLOTS * SLOT_LONGS);
  }

  private Orderings() {}

  /**
   * Two words on PE 1, in different cache lines, that start as zero. Far fewer are in use at once
   * than there are.
   */
  private static final class Slot {
    final long x = TAKEN.getAndIncrement() % SLOTS * SLOT_LONGS;
    final long y = x + 8;

    Slot() {
      WORDS[1].local().put(x, 0);
      WORDS[1].local().put(y, 0);
    }
  }

  @JCStressTest
  @Outcome(id = "1, 0", expect = FORBIDDEN, desc = "The flag came before the data.")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class FenceOrdersPuts {
    private final Slot slot = new Slot();

    @Actor
    public void writer() {
      WORDS[0].at(1).put(slot.x, 1);
      PES[0].fence();
      WORDS[0].at(1).put(slot.y, 1);
    }

    @Actor
    public void reader(JJ_Result result) {
      result.r1 = WORDS[1].local().test(slot.y, Compare.EQ, 1) ? 1 : 0;
      result.r2 = WORDS[1].local().segment().getAtIndex(JAVA_LONG, slot.x);
    }
  }

  @JCStressTest
  @Outcome(id = "1, 0", expect = FORBIDDEN, desc = "The signal came before its payload.")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class ASignalVouchesForItsPayload {
    private static final MemorySegment ONE = MemorySegment.ofArray(new long[] {1});
    private final Slot slot = new Slot();

    @Actor
    public void writer() {
      WORDS[0].at(1).putSignal(slot.x, ONE, WORDS[0], slot.y, Signal.SET, 1);
    }

    @Actor
    public void reader(JJ_Result result) {
      result.r1 = WORDS[1].local().atomicFetch(slot.y);
      result.r2 = WORDS[1].local().get(slot.x);
    }
  }

  @JCStressTest
  @Outcome(id = "0, 0", expect = FORBIDDEN, desc = "A get overtook a put that was complete.")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class QuietCompletesPuts {
    private final Slot slot = new Slot();

    @Actor
    public void first(JJ_Result result) {
      WORDS[0].at(1).put(slot.x, 1);
      PES[0].quiet();
      result.r1 = WORDS[0].at(1).get(slot.y);
    }

    @Actor
    public void second(JJ_Result result) {
      WORDS[1].at(1).put(slot.y, 1);
      PES[1].quiet();
      result.r2 = WORDS[1].at(1).get(slot.x);
    }
  }

  @JCStressTest
  @Outcome(
      id = {"0, 1", "1, 0"},
      expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "Two atomics on one word overlapped.")
  @State
  public static class AtomicsExcludeEachOther {
    private final Slot slot = new Slot();

    @Actor
    public void remote(JJ_Result result) {
      result.r1 = WORDS[0].at(1).fetchAdd(slot.x, 1);
    }

    @Actor
    public void local(JJ_Result result) {
      result.r2 = WORDS[1].local().compareSwap(slot.x, 0, 1);
    }
  }
}
