package io.jshmem.runtime.wait;

import static io.jshmem.runtime.TestPe.inThread;
import static io.jshmem.runtime.TestPe.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.PeerFailedException;
import io.jshmem.ShmemException;
import io.jshmem.runtime.util.EventRecorder;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Progress;
import io.jshmem.spi.Wait;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(20)
final class WaitEngineTest {
  private record Until(BooleanSupplier condition, Runnable onCheck) implements Wait {
    Until(BooleanSupplier condition) {
      this(condition, () -> {});
    }

    @Override
    public boolean isOver() {
      return condition.getAsBoolean();
    }

    @Override
    public String describe() {
      return "a flag";
    }

    @Override
    public void check() {
      onCheck.run();
    }
  }

  private final MemorySegment region = Arena.ofAuto().allocate(1024, 128);
  private final Doorbell doorbell = new Doorbell(region);
  private final List<String> warnings = new CopyOnWriteArrayList<>();
  private final AtomicBoolean flag = new AtomicBoolean();
  private final WaitEngine waits =
      new WaitEngine(doorbell, true, Duration.ofMillis(5), warnings::add, new EventRecorder() {});

  @Test
  void aWaitEndsAtItsDeadlineAndLeavesNoWaiter() {
    long start = System.nanoTime();
    assertThat(waits.await(new Until(flag::get), Deadline.after(Duration.ofMillis(20)))).isFalse();
    assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(20_000_000);
    assertThat(waits.hasWaiters()).isFalse();
  }

  @Test
  void aPlainWriteEndsTheWaitsOfTheDriverAndTheSleepers() {
    List<CompletableFuture<Void>> threads = List.of(waitForFlag(), waitForFlag(), waitForFlag());
    until(() -> waits.waiterCount() == 3);
    assertThat(waits.describeWaits())
        .extracting(WaitEngine.WaitInfo::subject)
        .containsOnly("a flag");
    flag.set(true);
    threads.forEach(CompletableFuture::join);
    assertThat(waits.hasWaiters()).isFalse();
  }

  @Test
  void aWaitingThreadDrivesProgress() {
    AtomicInteger steps = new AtomicInteger();
    waits.drive(
        new Progress() {
          @Override
          public boolean advance() {
            return steps.incrementAndGet() > 0;
          }

          @Override
          public boolean isPending() {
            return true;
          }
        });
    assertThat(waits.await(new Until(() -> steps.get() >= 1000), Deadline.NEVER)).isTrue();
  }

  @Test
  void theFirstFailureEndsCurrentAndLaterWaits() {
    CompletableFuture<Void> current = waitForFlag();
    until(waits::hasWaiters);
    waits.fail(() -> new ShmemException("first"));
    waits.fail(() -> new ShmemException("second"));
    assertThatThrownBy(current::join).hasRootCauseMessage("first");
    assertThatThrownBy(() -> waits.awaitPassively(new Until(flag::get), Deadline.NEVER))
        .hasMessage("first");
  }

  @Test
  void aPeThatDidItsPartBeforeItLeftDoesNotFailTheWait() {
    Wait wait =
        new Until(
            flag::get,
            () -> {
              flag.set(true);
              throw new PeerFailedException(1, "has left");
            });
    assertThat(waits.awaitPassively(wait, Deadline.NEVER)).isTrue();
  }

  @Test
  void aWaitForAPeThatIsGoneThrows() {
    Wait wait =
        new Until(
            flag::get,
            () -> {
              throw new PeerFailedException(1, "has left");
            });
    assertThatThrownBy(() -> waits.await(wait, Deadline.NEVER)).hasMessage("has left");
  }

  @Test
  void aLongWaitIsLoggedAndOutlastsAnInterruptWhichItKeeps() {
    Thread.currentThread().interrupt();
    assertThat(waits.await(new Until(() -> warnings.size() >= 2), Deadline.NEVER)).isTrue();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(warnings)
        .allMatch(
            line ->
                line.matches("has waited \\d+\\.\\d s for a flag, in \\w+ at \\w+\\.java:\\d+"));
  }

  @Test
  void anInterruptEndsAnInterruptibleWait() {
    Thread.currentThread().interrupt();
    assertThat(waits.await(new Until(flag::get), Deadline.ON_INTERRUPT)).isFalse();
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void theDoorbellRingsOnceEachTimeItIsArmed() {
    Doorbell.ring(region);
    assertThat(doorbell.rings()).isZero();
    assertThat(doorbell.arm()).isTrue();
    assertThat(doorbell.arm()).isFalse();
    Doorbell.ring(region);
    Doorbell.ring(region);
    assertThat(doorbell.rings()).isOne();
  }

  private CompletableFuture<Void> waitForFlag() {
    return inThread(() -> waits.await(new Until(flag::get), Deadline.NEVER));
  }
}
