package io.jshmem.runtime.lock;

import static io.jshmem.runtime.TestPe.inThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.ShmemException;
import io.jshmem.spi.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(20)
final class AsyncAcquisitionTest implements AsyncAcquisition.Cleanup {
  private final List<String> cleanups = new CopyOnWriteArrayList<>();

  @Override
  public void abandon() {
    cleanups.add("abandoned");
  }

  @Override
  public void finish(boolean acquired) {
    cleanups.add("finished " + acquired);
  }

  @Test
  void theCallerGetsTheHelpersResult() {
    AsyncAcquisition attempt = new AsyncAcquisition(() -> true, this);
    CompletableFuture<Void> helper = inThread(attempt);
    assertThat(attempt.await(Deadline.NEVER)).isTrue();
    assertThat(attempt.result()).isTrue();
    helper.join();
    assertThat(cleanups).isEmpty();
  }

  @Test
  void theCallerGetsTheHelpersException() {
    AsyncAcquisition attempt =
        new AsyncAcquisition(
            () -> {
              throw new ShmemException("no home");
            },
            this);
    inThread(attempt).join();
    assertThat(attempt.await(Deadline.after(Duration.ZERO))).isTrue();
    assertThatThrownBy(attempt::result).hasMessage("no home");
  }

  @Test
  void theHelperFinishesAnAbandonedAttemptAlone() {
    AsyncAcquisition attempt = new AsyncAcquisition(() -> true, this);
    assertThat(attempt.await(Deadline.after(Duration.ZERO))).isFalse();
    inThread(attempt).join();
    assertThat(cleanups).containsExactly("abandoned", "finished true");
  }

  @Test
  void anInterruptReachesEvenAHelperThatStartsLate() {
    AsyncAcquisition attempt = new AsyncAcquisition(() -> !Thread.interrupted(), this);
    Thread.currentThread().interrupt();
    attempt.await(Deadline.ON_INTERRUPT);
    assertThat(Thread.interrupted()).isTrue();
    inThread(attempt).join();
    assertThat(cleanups).containsExactly("abandoned", "finished false");
  }
}
