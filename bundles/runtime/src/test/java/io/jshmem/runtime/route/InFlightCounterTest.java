package io.jshmem.runtime.route;

import static io.jshmem.runtime.TestPe.inThread;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.Deadline;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(20)
final class InFlightCounterTest {
  private final InFlightCounter counter = new InFlightCounter();

  @Test
  void aClosedCounterRefusesCallsAndDoesNotCountThem() {
    assertThat(counter.enter()).isTrue();
    counter.close();
    assertThat(counter.enter()).isFalse();
    assertThat(counter.calls()).isOne();
  }

  @Test
  void itDrainsOnlyOnceTheLastCallHasLeft() {
    counter.enter();
    counter.close();
    assertThat(counter.drain(Deadline.after(Duration.ZERO))).isFalse();
    counter.leave();
    assertThat(counter.drain(Deadline.after(Duration.ZERO))).isTrue();
  }

  @Test
  void aVirtualThreadsCallDoesNotHoldUpTheDrainOfPlatformThreads() throws InterruptedException {
    Thread.startVirtualThread(counter::enter).join();
    counter.close();
    counter.drainPlatformThreads();
    assertThat(counter.calls()).isOne();
    assertThat(counter.drain(Deadline.after(Duration.ZERO))).isFalse();
  }

  @Test
  void refusedCallersWaitForTheReplacement() {
    assertThat(counter.awaitReplacement(1000)).isFalse();
    CompletableFuture<Void> caller =
        inThread(() -> assertThat(counter.awaitReplacement(Long.MAX_VALUE)).isTrue());
    counter.markReplaced();
    caller.join();
  }
}
