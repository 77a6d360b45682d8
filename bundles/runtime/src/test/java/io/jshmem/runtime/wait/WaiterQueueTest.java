package io.jshmem.runtime.wait;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.Deadline;
import io.jshmem.spi.Wait;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

final class RotaTest {
  /** A look at a word of a PE that does not answer. */
  private record Stuck(CompletableFuture<Void> asked, CompletableFuture<Boolean> answer)
      implements Wait {
    Stuck() {
      this(new CompletableFuture<>(), new CompletableFuture<>());
    }

    @Override
    public boolean isOver() {
      asked.complete(null);
      return answer.join();
    }

    @Override
    public String describe() {
      return "a silent PE";
    }
  }

  /** Whoever would end that look, by declaring a PE dead, first wakes all waiters. */
  @Test
  void aDriverThatIsStuckInASleepersWaitHoldsUpNobody() {
    WaiterQueue waiters = new WaiterQueue();
    Stuck stuck = new Stuck();
    Waiter sleeper = new Waiter(stuck, Deadline.NEVER, true);
    waiters.add(new Waiter(new Stuck(), Deadline.NEVER, true));
    waiters.add(sleeper);
    CompletableFuture<Boolean> driver =
        CompletableFuture.supplyAsync(waiters::wakeSatisfied, Thread.ofPlatform()::start);
    try {
      assertThat(stuck.asked).succeedsWithin(Duration.ofSeconds(30));
      Runnable others =
          () -> {
            waiters.wakeAll();
            waiters.add(new Waiter(stuck, Deadline.NEVER, true));
            waiters.leave(sleeper);
          };
      assertThat(CompletableFuture.runAsync(others, Thread.ofPlatform()::start))
          .succeedsWithin(Duration.ofSeconds(10));
    } finally {
      stuck.answer.complete(true);
    }
    assertThat(driver.join()).isTrue();
  }

  @Test
  void aPlatformThreadTakesTheDutyFromAVirtualOneAndGivesItBack() {
    WaiterQueue waiters = new WaiterQueue();
    Waiter virtual =
        CompletableFuture.supplyAsync(
                () -> new Waiter(new Stuck(), Deadline.NEVER, true), Thread::startVirtualThread)
            .join();
    Waiter platform = new Waiter(new Stuck(), Deadline.NEVER, true);
    waiters.add(virtual);
    waiters.add(platform);
    assertThat(waiters.isDriver(platform)).isTrue();
    waiters.leave(platform);
    assertThat(waiters.isDriver(virtual)).isTrue();
  }

  @Test
  void aStalledDriverIsPassedOverUntilItRunsAgain() {
    WaiterQueue waiters = new WaiterQueue();
    Waiter stalled = new Waiter(new Stuck(), Deadline.NEVER, true);
    Waiter next = new Waiter(new Stuck(), Deadline.NEVER, true);
    waiters.add(stalled);
    waiters.add(new Waiter(new Stuck(), Deadline.NEVER, false));
    waiters.add(next);
    waiters.demoteIfStalled(0);
    assertThat(waiters.isDriver(next)).isTrue();
    waiters.leave(next);
    assertThat(waiters.hasDriver()).isFalse();
    waiters.add(stalled);
    assertThat(waiters.isDriver(stalled)).isTrue();
    assertThat(waiters.waiters()).hasSize(2);
  }
}
