package io.jshmem.control.driver;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(20)
final class SerialWorkerTest {
  private final SerialWorker worker = new SerialWorker("test-worker");

  @AfterEach
  void close() {
    worker.close(Duration.ofSeconds(10));
  }

  @Test
  void runsTasksInOrderOnItsOwnThread() {
    List<Integer> order = new ArrayList<>();
    for (int task = 0; task < 1000; task++) {
      int number = task;
      var _ = worker.submit(() -> order.add(number));
    }
    assertThat(worker.submit(() -> Thread.currentThread().getName()).join())
        .isEqualTo("test-worker");
    assertThat(order).hasSize(1000).isSorted();
  }

  @Test
  void aTaskThatThrowsFailsOnlyItsOwnResult() {
    Error failure = new OutOfMemoryError();
    CompletableFuture<Integer> failed =
        worker.submit(
            () -> {
              throw failure;
            });
    assertThat(worker.submit(() -> 7).join()).isEqualTo(7);
    assertThat(failed.exceptionNow()).isSameAs(failure);
  }

  @Test
  void isNotIdleWhileATaskRuns() {
    assertThat(worker.isIdle()).isTrue();
    assertThat(worker.submit(worker::isIdle).join()).isFalse();
  }

  @Test
  void closingWaitsForTheQueuedTasksButOnlyUpToItsLimit() {
    CompletableFuture<Boolean> gate = new CompletableFuture<>();
    var _ = worker.submit(gate::join);
    CompletableFuture<Boolean> last = worker.submit(() -> true);
    worker.close(Duration.ofMillis(1));
    assertThat(last).isNotDone();
    gate.complete(true);
    worker.close(Duration.ofSeconds(10));
    assertThat(last).isDone();
    assertThat(worker.isIdle()).isTrue();
  }
}
