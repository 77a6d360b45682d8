package io.jshmem.spi.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class SerialExecutorTest {
  private final SerialExecutor executor =
      new SerialExecutor(task -> Thread.ofPlatform().daemon().start(task));

  @Test
  void runReturnsAfterItsTaskAndAllEarlierOnes() {
    List<Integer> done = new ArrayList<>();
    executor.execute(() -> done.add(1));
    executor.execute(() -> done.add(2));
    executor.run(() -> done.add(3));
    assertThat(done).containsExactly(1, 2, 3);
  }

  @Test
  void theCallerGetsWhatItsTaskThrewAndLaterTasksStillRun() {
    RuntimeException exception = new IllegalStateException();
    Error error = new OutOfMemoryError();
    assertThatThrownBy(
            () ->
                executor.run(
                    () -> {
                      throw exception;
                    }))
        .isSameAs(exception);
    assertThatThrownBy(
            () ->
                executor.run(
                    () -> {
                      throw error;
                    }))
        .isSameAs(error);
    assertThat(executor.call(() -> 7)).isEqualTo(7);
  }

  @Test
  void anInterruptDoesNotEndTheWaitAndStaysSet() {
    Thread.currentThread().interrupt();
    long result = executor.call(() -> 7);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(result).isEqualTo(7);
  }
}
