package io.jshmem.runtime.team;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Reduction;
import io.jshmem.runtime.type.Element;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The messages for members whose calls differ. */
final class CollectiveCallTest {
  private static final long LONGS = CollectiveCall.ALLOCATE.on(Element.LONG, 64);

  @Test
  void allocationsOfDifferentLengthsAreNamed() {
    assertThat(mismatch(LONGS, 777, LONGS, 555))
        .isEqualTo(
            "PE 1 asked for 777 longs but PE 0 for 555; every PE must make the same allocations in the same order");
  }

  @Test
  void anAllocationsTypeAndAlignmentAreNamedWhereTheyDiffer() {
    assertThat(mismatch(LONGS, 1, CollectiveCall.ALLOCATE.on(Element.INT, 4096), 1))
        .contains("but PE 0 for 1 ints aligned to 4096;");
  }

  @Test
  void collectivesAreNamedWithTheirArgumentsAndCountedInElements() {
    assertThat(
            mismatch(
                CollectiveCall.BROADCAST.on(Element.INT, 2),
                12,
                CollectiveCall.REDUCE.on(Element.DOUBLE, Reduction.MAX),
                16))
        .startsWith(
            "PE 1 called broadcast of 3 ints from root 2 but PE 0 called reduce MAX of 2 doubles on the team of PEs 0, 1;");
  }

  @Test
  void negativeArgumentsSurviveThePacking() {
    assertThat(mismatch(CollectiveCall.SPLIT_STRIDED.with(-1), -2L << 32 | 3, LONGS, 1))
        .contains("splitStrided(-1, -2, 3)");
  }

  @Test
  void differentCallsNeverShareAWordAndAllCanBeDescribed() {
    List<Long> words = new ArrayList<>();
    for (CollectiveCall kind : CollectiveCall.values()) {
      for (Element element : Element.values()) {
        for (Reduction operation : Reduction.values()) {
          long word = kind.on(element, operation);
          words.add(word);
          assertThat(mismatch(word, 8, CollectiveCall.BARRIER.plain(), 0))
              .startsWith("PE 1 called " + CollectiveCall.label(word));
        }
      }
    }
    assertThat(words).doesNotHaveDuplicates().doesNotContain(0L);
  }

  private static String mismatch(long call, long count, long otherCall, long otherCount) {
    return CollectiveCall.mismatch(
        1, call, count, 0, otherCall, otherCount, TeamMembers.of(new int[] {0, 1}));
  }
}
