package io.jshmem.names;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** PE 1, whose journal has the first of four arrays. It was absent from the last. */
final class RecoveryPlanTest {
  private static final List<Entry> ARRAYS =
      LongStream.rangeClosed(1, 4)
          .mapToObj(serial -> new Entry("a" + serial, EntryType.LONG, 1, serial, 64 * serial))
          .toList();
  private static final AbsentPes ABSENT_FROM_LAST = AbsentPes.NONE.without(1, 4);

  @Test
  void aPeWhoseJournalLagsKeepsWhatWasMadeWhileItWasAMember() {
    RecoveryPlan plan = plan(ABSENT_FROM_LAST, true, Set.of(), false);
    assertThat(ARRAYS).map(plan::keeps).containsExactly(true, true, true, false);
    assertThat(plan.lost()).isEmpty();
  }

  @Test
  void itZeroesAllThatItsJournalLacksIfTheLatestDoesNotSayWhoWasAMember() {
    RecoveryPlan plan = plan(AbsentPes.UNKNOWN, true, Set.of(), false);
    assertThat(ARRAYS).map(plan::keeps).containsExactly(true, false, false, false);
  }

  @Test
  void oldFilesHaveLostWhatTheyLackAndTheReportSaysJustThat() {
    RecoveryPlan plan = plan(ABSENT_FROM_LAST, false, Set.of(), false);
    NavigableMap<Long, Entry> bySerial = new TreeMap<>();
    ARRAYS.forEach(array -> bySerial.put(array.serial(), array));
    assertThat(plan.lost()).containsOnly(2L, 3L);
    assertThat(RecoveryPlan.lostIn(plan.report(), bySerial)).containsExactly(2L, 3L);
  }

  @Test
  void aLossThatOnlyItsOwnJournalKnowsStaysALossUnlessTheOperatorSaysZero() {
    assertThat(plan(ABSENT_FROM_LAST, true, Set.of(1L), false).lost()).containsOnly(1L);
    RecoveryPlan zeroing = plan(ABSENT_FROM_LAST, true, Set.of(1L), true);
    assertThat(zeroing.lost()).isEmpty();
    assertThat(zeroing.keeps(ARRAYS.getFirst())).isFalse();
  }

  private static RecoveryPlan plan(
      AbsentPes absences, boolean isComplete, Set<Long> lost, boolean zeroesLost) {
    List<Entry> own = ARRAYS.subList(0, 1);
    return new RecoveryPlan(
        new RecoveryPlan.JobView(1, ARRAYS, 4, absences, absences, Set.of(), Optional.empty()),
        new RecoveredState(own, AbsentPes.UNKNOWN, 1, own::contains, isComplete, lost, zeroesLost));
  }
}
