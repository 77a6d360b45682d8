package io.jshmem.stress;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.jshmem.runtime.memory.RegionLayout;
import io.jshmem.runtime.util.EventRecorder;
import io.jshmem.runtime.wait.Doorbell;
import io.jshmem.runtime.wait.WaitEngine;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Progress;
import io.jshmem.spi.Wait;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The races of the waiting primitive. */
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

  @JCStressTest
  @Outcome(id = "true, true", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "Nobody drove progress for a thread that still waited.")
  @State
  public static class TheDriverHandsItsDutyOn implements Progress {
    private static final Doorbell DOORBELL =
        new Doorbell(Arena.global().allocate(RegionLayout.DOORBELL + 64, 8));
    private final WaitEngine waits =
        new WaitEngine(DOORBELL, true, Duration.ofHours(1), _ -> {}, new EventRecorder() {});
    private final AtomicInteger steps = new AtomicInteger();

    @SuppressWarnings(
        "this-escape") // jcstress needs the class to be open, and nothing is driven yet.
    public TheDriverHandsItsDutyOn() {
      waits.drive(this);
    }

    /** Moves only for a thread that has gone past the brief stage and has the duty. */
    @Override
    public boolean advance() {
      return waits.hasWaiters() && steps.incrementAndGet() > 0;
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
      return waits.await(enough, Deadline.after(Duration.ofSeconds(10)));
    }
  }
}
