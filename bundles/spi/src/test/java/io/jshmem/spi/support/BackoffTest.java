package io.jshmem.spi.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class BackoffTest {
  @Test
  void itParksOnlyAfterItsSpinsAndYields() {
    Backoff backoff = new Backoff(3, 2, 1, 1);
    for (int attempt = 0; attempt < 10; attempt++) {
      assertThat(backoff.parks(attempt)).as("attempt %d", attempt).isEqualTo(attempt >= 5);
    }
  }

  @Test
  void aCountThatHasOverflowedStillParks() {
    Backoff backoff = new Backoff(100, 100, 1, 1);
    assertThat(backoff.parks(Integer.MAX_VALUE)).isTrue();
    assertThat(backoff.parks(Integer.MIN_VALUE)).isTrue();
    assertThat(backoff.parks(-1)).isTrue();
  }

  /** Without the limit these parks would outlast the test's time. */
  @ParameterizedTest
  @ValueSource(ints = {40, 62, 64, 2000, Integer.MAX_VALUE, -1})
  void noParkIsLongerThanTheLimit(int attempt) {
    new Backoff(0, 0, 1000, 100_000).idle(attempt);
  }

  @Test
  void anInterruptedThreadDoesNotSleepThroughAnUnpark() {
    Thread.currentThread().interrupt();
    LockSupport.unpark(Thread.currentThread());
    Backoff.park(Long.MAX_VALUE);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void anInterruptStaysSetAndDoesNotTurnParksIntoASpin() {
    long start = System.nanoTime();
    Thread.currentThread().interrupt();
    for (int i = 0; i < 10; i++) {
      Backoff.park(1_000_000);
    }
    assertThat(Thread.interrupted()).isTrue();

    assertThat(System.nanoTime() - start).isGreaterThan(2_000_000);
  }
}
