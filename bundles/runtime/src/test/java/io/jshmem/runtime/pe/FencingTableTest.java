package io.jshmem.runtime.pe;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.runtime.TestPe;
import io.jshmem.spi.FailureListener;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class FencingTableTest {
  private final TestPe pe = new TestPe().mapAll();
  private final FencingTable own = new FencingTable(0, pe.routes, pe.members, pe.layout);
  private final FencingTable ofPe1 = new FencingTable(1, pe.routes, pe.members, pe.layout);

  @Test
  void fencingCoversEarlierIncarnationsButNotLaterOnesOrOtherPes() {
    own.add(2, 3);
    assertThat(IntStream.range(0, 6).filter(incarnation -> ofPe1.isFencedAt(0, 2, incarnation)))
        .containsExactly(0, 1, 2, 3);
    assertThat(own.isFencedAt(1, 2, 0)).isFalse();
  }

  @Test
  void aPeHasCaughtUpOnceItHasFencedTheSameOthers() {
    ofPe1.add(0, 0);
    assertThat(own.hasCaughtUpWith(1)).isTrue();
    ofPe1.add(2, 0);
    assertThat(own.hasCaughtUpWith(1)).isFalse();
    own.add(2, 0);
    assertThat(own.hasCaughtUpWith(1)).isTrue();
  }

  @Test
  void componentsCleanUpBeforeOthersCanSeeTheFence() {
    List<Boolean> seen = new ArrayList<>();
    own.addListener(
        new FailureListener() {
          @Override
          public void onFenced(int other) {
            seen.add(own.isFencedAt(0, other, 0));
          }
        });
    own.add(2, 0);
    assertThat(seen).containsExactly(false);
  }

  @Test
  void aPeThatRejoinsCountsAllEarlierFailuresAsFenced() {
    MembershipView view =
        new MembershipView(
            0,
            List.of(
                new Incarnation(5, false), new Incarnation(2, false), new Incarnation(4, true)));
    FencingTable table = new FencingTable(0, pe.routes, view, pe.layout);
    assertThat(table.isFencedAt(0, 1, 1)).isTrue();
    assertThat(table.isFencedAt(0, 1, 2)).isFalse();
    assertThat(table.isFencedAt(0, 2, 4)).isTrue();
  }
}
