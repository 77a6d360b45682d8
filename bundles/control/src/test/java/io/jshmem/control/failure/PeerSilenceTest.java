package io.jshmem.control.failure;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class PeerSilenceTest {
  private static final int FAILURE_TICKS = 20;
  private static final int FAILOVER_TICKS = 50;

  private final PeerSilence silence =
      new PeerSilence(
          PeerSilence.TICK.multipliedBy(FAILURE_TICKS),
          PeerSilence.TICK.multipliedBy(FAILOVER_TICKS));
  private int echo;
  private boolean hasRoute = true;
  private boolean hasMajority = true;

  @Test
  void aPeerIsSuspectAfterTheFailureTimeoutAndUntilItAnswers() {
    answer();
    assertThat(ticksUntil(this::isSuspect)).isEqualTo(FAILURE_TICKS + 1);
    answer();
    assertThat(isSuspect()).isFalse();
  }

  @Test
  void aSecondTransportGetsTimeToTakeOver() {
    answer();
    assertThat(ticksUntil(() -> silence.isSuspect(() -> true)))
        .isEqualTo(FAILURE_TICKS + FAILOVER_TICKS + 1);
  }

  @Test
  void theFirstEchoGetsTenSecondsMore() {
    assertThat(ticksUntil(this::isSuspect)).isEqualTo(100 + FAILURE_TICKS + 1);
  }

  @Test
  void aPeerThatDiesBeforeItsFirstEchoCanBeEvictedAfterOneAndAHalfSeconds() {
    assertThat(PeerSilence.TICK.multipliedBy(ticksUntil(silence::isEvictable) - 1)).hasMillis(1500);
    assertThat(isSuspect()).isFalse();
  }

  @Test
  void aPeerWithNoRouteIsNotSuspectButCanBeEvicted() {
    answer();
    hasRoute = false;
    staySilent(1000);
    assertThat(isSuspect()).isFalse();
    assertThat(silence.isEvictable()).isTrue();
  }

  @Test
  void aPeerThatWasSlowToConnectCannotBeEvictedOnceItIsSeenAlive() {
    for (int tick = 0; tick <= PeerSilence.EVICTABLE_TICKS; tick++) {
      silence.tick(false);
    }
    assertThat(silence.isEvictable()).isTrue();
    silence.tick(true);
    assertThat(silence.isEvictable()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"30, 30", "200, 50"})
  void afterAPartitionAPeerGetsAsLongAgainUpToTheRouteTimeout(int partition, int extra) {
    answer();
    hasMajority = false;
    staySilent(partition);
    assertThat(isSuspect()).isFalse();
    hasMajority = true;
    assertThat(ticksUntil(this::isSuspect)).isEqualTo(extra + FAILURE_TICKS + 1);
  }

  @Test
  void anAnswerEndsTheExcuseOfAnEarlierPartition() {
    answer();
    hasMajority = false;
    staySilent(40);
    hasMajority = true;
    answer();
    assertThat(ticksUntil(this::isSuspect)).isEqualTo(FAILURE_TICKS + 1);
  }

  @Test
  void withoutAMajorityARouteIsCutOnceACallHasBlockedForHalfASecond() {
    answer();
    hasMajority = false;
    assertThat(ticksUntil(() -> silence.tickBlocked(false, () -> true)))
        .isEqualTo(FAILURE_TICKS + 6);
  }

  @Test
  void aRouteStaysWhileItIsIdleNowAndThenOrAMajorityCanDecide() {
    answer();
    staySilent(1000);
    for (int tick = 0; tick < 100; tick++) {
      boolean hasCalls = tick % 6 != 0;
      assertThat(silence.tickBlocked(false, () -> hasCalls)).isFalse();
    }
    for (int tick = 0; tick < 100; tick++) {
      assertThat(silence.tickBlocked(true, () -> true)).isFalse();
    }
  }

  private boolean isSuspect() {
    return silence.isSuspect(() -> false);
  }

  private void answer() {
    silence.tick(++echo, hasRoute, hasMajority);
  }

  private void staySilent(int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
      silence.tick(echo, hasRoute, hasMajority);
    }
  }

  private int ticksUntil(BooleanSupplier condition) {
    int ticks = 0;
    do {
      staySilent(1);
    } while (++ticks < 10_000 && !condition.getAsBoolean());
    return ticks;
  }
}
