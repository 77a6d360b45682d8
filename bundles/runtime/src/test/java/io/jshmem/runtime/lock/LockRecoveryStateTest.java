package io.jshmem.runtime.lock;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.runtime.TestPe;
import io.jshmem.runtime.lock.LockRecoveryState.Phase;
import io.jshmem.runtime.lock.LockRecoveryState.Slot;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The words on a lock's home, as PEs 0 and 2 use them. */
final class LockRecoveryStateTest {
  private final TestPe pe = new TestPe().mapAll();
  private final LockRecoveryState first = stateOf(0);
  private final LockRecoveryState second = stateOf(2);

  @Test
  void aSlotsWordKeepsItsPhaseIncarnationAndPlace() {
    Random random = new Random(6);
    for (int round = 0; round < 1000; round++) {
      Phase phase = List.of(Phase.values()).get(random.nextInt(4));
      int incarnation = random.nextInt(1 << 26);
      long ticket = random.nextLong();
      assertThat(Slot.of(Slot.word(phase, incarnation, ticket)))
          .isEqualTo(new Slot(phase, incarnation, ticket >> 28 << 28));
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, -1, Long.MAX_VALUE})
  void aLaterArrivalIsBehindEvenWhenPlacesWrapAround(long earlier) {
    long later = earlier + (1L << 28);
    assertThat(Slot.of(Slot.word(Phase.PARKED, 0, later)).isBehind(earlier)).isTrue();
    assertThat(Slot.of(Slot.word(Phase.PARKED, 0, earlier)).isBehind(later)).isFalse();
  }

  @Test
  void aRecoveryVoidsAHoldAndEndsInTheNextGeneration() {
    first.arrive();
    assertThat(first.confirmHold()).isTrue();
    second.beginRecovery();
    first.beginRecovery();
    assertThat(first.confirmHold()).isFalse();
    assertThat(LockRecoveryState.isRecovering(second.arrive())).isTrue();
    second.endRecovery();
    assertThat(LockRecoveryState.generation(first.arrive())).isEqualTo(2);
  }

  @Test
  void onlyAnUnusedHomeBeginsInRecovery() {
    first.beginRecoveryIfUnused();
    assertThat(LockRecoveryState.isRecovering(first.arrive())).isTrue();
    first.endRecovery();
    second.beginRecoveryIfUnused();
    assertThat(LockRecoveryState.isRecovering(second.arrive())).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"HOLDING, true", "QUEUEING, false", "PARKED, false"})
  void cleaningUpClosesASlotAndReportsAHoldersDeathOnce(Phase phase, boolean died) {
    second.record(phase, 0);
    assertThat(first.isOpen(2, first.slot(2))).isTrue();
    first.cleanUp(2, first.slot(2));
    assertThat(first.isOpen(2, first.slot(2))).isFalse();
    assertThat(first.takeHolderDied()).isEqualTo(died);
    assertThat(first.takeHolderDied()).isFalse();
  }

  private LockRecoveryState stateOf(int me) {
    return new LockRecoveryState(me, pe.routes, pe.members, pe.routes.to(1), 2048);
  }
}
