package io.jshmem.stress;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.jshmem.Request;
import io.jshmem.p2p.envelope.Loan;
import io.jshmem.p2p.envelope.Transfer;
import io.jshmem.runtime.memory.RegionLayout;
import io.jshmem.runtime.wait.Doorbell;
import io.jshmem.runtime.wait.Waiting;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Progress;
import io.jshmem.spi.Wait;
import io.jshmem.spi.Waits;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The races of the waiting primitive and of the message engine. */
public final class WakeUps {

  private WakeUps() {}

  @JCStressTest
  @Outcome(
      id = "false, false",
      expect = FORBIDDEN,
      desc = "The sleeper missed the word, and nobody rang.")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class ASleeperSeesTheSignalOrIsRung {
    private static final VarHandle WORD = JAVA_LONG.varHandle();
    private final MemorySegment region = Arena.ofAuto().allocate(RegionLayout.DOORBELL + 64, 8);
    private final Doorbell doorbell = new Doorbell(region);

    @Actor
    public void signaller() {
      WORD.setRelease(region, 0L, 1L);
      Doorbell.ring(region);
    }

    @Actor
    public void sleeper(ZZ_Result result) {
      doorbell.arm();
      result.r1 = (long) WORD.getAcquire(region, 0L) == 1;
    }

    @org.openjdk.jcstress.annotations.Arbiter
    public void listener(ZZ_Result result) {
      result.r2 = doorbell.rings() != 0;
    }
  }

  /**
   * Waits that park with no time-out to rescue them, so that only a wake-up ends one. They report a
   * wait that is over, long after, and whose thread was never unparked.
   */
  private static final class Parking implements Waits {
    private static final long LOST_NANOS = 5_000_000_000L;
    volatile boolean lost;

    @Override
    public boolean await(Wait wait, Deadline deadline) {
      while (!wait.isOver()) {
        long start = System.nanoTime();
        LockSupport.parkNanos(LOST_NANOS);
        if (System.nanoTime() - start >= LOST_NANOS && wait.isOver()) {
          lost = true;
        }
      }
      return true;
    }

    @Override
    public boolean pause(int attempt, Deadline deadline) {
      return false;
    }

    @Override
    public boolean maySpin() {
      return false;
    }
  }

  /** A transfer whose engine is a monitor. */
  private static final class Parcel extends Transfer {
    Parcel(Waits waits) {
      super(waits);
    }

    void deliver(int tag) {
      exclusively(() -> complete(0, tag, 0));
    }

    void reuse() {
      exclusively(this::reset);
    }

    @Override
    protected synchronized void exclusively(Runnable action) {
      action.run();
    }

    @Override
    protected void poll() {}

    @Override
    public boolean cancel() {
      return false;
    }

    @Override
    public String describe() {
      return "a parcel";
    }
  }

  @JCStressTest
  @Outcome(id = "true, false", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The wait ended early, or its wake-up was lost.")
  @State
  public static class TheLastCompletionWakesTheWaiter {
    private final Parking waits = new Parking();
    private final Parcel first = new Parcel(waits);
    private final Parcel second = new Parcel(waits);

    @Actor
    public void signaller() {
      second.deliver(0);
      first.deliver(0);
    }

    @Actor
    public void waiter(ZZ_Result result) {
      Request.awaitAll(first, second);
      result.r1 = first.isOver() && second.isOver();
      result.r2 = waits.lost;
    }
  }

  @JCStressTest
  @Outcome(id = "1, 2", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "A signal of the first wait reached the second, or was lost.")
  @State
  public static class AReusedRequestIsSafeFromItsLastSignaller {
    private final Parking waits = new Parking();
    private final Parcel parcel = new Parcel(waits);
    private volatile boolean reused;

    @Actor
    public void signaller() {
      parcel.deliver(1);
      while (!reused) {
        Thread.yield();
      }
      parcel.deliver(2);
    }

    @Actor
    public void waiter(JJ_Result result) {
      result.r1 = parcel.await().tag();
      parcel.reuse();
      reused = true;
      result.r2 = parcel.await().tag() + (waits.lost ? 100L : 0L);
    }
  }

  @JCStressTest
  @Outcome(id = "true, true", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "Nobody drove progress for a thread that still waited.")
  @State
  public static class TheDriverHandsItsDutyOn implements Progress {
    private static final Doorbell DOORBELL =
        new Doorbell(Arena.global().allocate(RegionLayout.DOORBELL + 64, 8));
    private final Waiting waiting = new Waiting(DOORBELL, true, Duration.ofHours(1), _ -> {});
    private final AtomicInteger steps = new AtomicInteger();

    @SuppressWarnings(
        "this-escape") // jcstress needs the class to be open, and nothing is driven yet.
    public TheDriverHandsItsDutyOn() {
      waiting.drive(this);
    }

    /** Moves only for a thread that has gone past the brief stage and has the duty. */
    @Override
    public boolean advance() {
      return waiting.hasWaiters() && steps.incrementAndGet() > 0;
    }

    @Override
    public boolean isPending() {
      return true;
    }

    @Actor
    public void early(ZZ_Result result) {
      result.r1 = awaitSteps(20);
    }

    @Actor
    public void late(ZZ_Result result) {
      result.r2 = awaitSteps(40);
    }

    private boolean awaitSteps(int count) {
      Wait enough =
          new Wait() {
            @Override
            public boolean isOver() {
              return steps.get() >= count;
            }

            @Override
            public String describe() {
              return count + " steps";
            }
          };
      return waiting.await(enough, Deadline.after(Duration.ofSeconds(10)));
    }
  }

  @JCStressTest
  @Outcome(
      id = {"0, 7", "1, 7"},
      expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The receiver read a buffer that the sender had taken back.")
  @State
  public static class ASenderReusesItsBufferOnlyIfItWonTheRace {
    private final long[] buffer = {7};
    private final Loan loan = new Loan(MemorySegment.ofArray(buffer));

    @Actor
    public void sender(JJ_Result result) {
      if (loan.setAside()) {
        buffer[0] = 9;
        result.r1 = 1;
      }
    }

    @Actor
    public void receiver(JJ_Result result) {
      long[] into = new long[1];
      loan.read(0, MemorySegment.ofArray(into), Long.BYTES);
      result.r2 = into[0];
    }
  }
}
