package io.jshmem.spi;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class DeadlineTest {
  @Test
  void aTimeOutOfZeroOrLessHasExpiredAlready() {
    assertThat(Deadline.after(Duration.ZERO).hasExpired()).isTrue();
    assertThat(Deadline.after(Duration.ofSeconds(Long.MIN_VALUE)).hasExpired()).isTrue();
  }

  @Test
  void theLongestDurationDoesNotOverflow() {
    Deadline deadline = Deadline.after(Duration.ofSeconds(Long.MAX_VALUE));
    assertThat(deadline.hasExpired()).isFalse();
    assertThat(deadline.nanosLeft()).isGreaterThan(Duration.ofDays(36_500).toNanos());
  }

  @Test
  void theTimeLeftStartsAtTheTimeOutAndIsUnlimitedWithoutOne() {
    assertThat(Duration.ofNanos(Deadline.after(Duration.ofHours(1)).nanosLeft()))
        .isBetween(Duration.ofMinutes(59), Duration.ofHours(1));
    assertThat(Deadline.ON_INTERRUPT.nanosLeft()).isEqualTo(Long.MAX_VALUE);
    assertThat(Deadline.ON_INTERRUPT.hasExpired()).isFalse();
  }

  @Test
  void anInterruptExpiresEveryDeadlineButNeverAndStaysSet() {
    Thread.currentThread().interrupt();
    List<Boolean> expired =
        Stream.of(Deadline.NEVER, Deadline.ON_INTERRUPT, Deadline.after(Duration.ofHours(1)))
            .map(Deadline::hasExpired)
            .toList();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(expired).containsExactly(false, true, true);
  }
}
