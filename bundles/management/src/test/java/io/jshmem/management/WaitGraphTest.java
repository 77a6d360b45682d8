package io.jshmem.management;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.runtime.wait.BlockedThread;
import io.jshmem.spi.Dependency;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class WaitGraphTest {
  @Test
  void aCycleOfReceivesIsADeadlockThoughAnotherPeComputes() {
    assertThat(deadlocked(3, idle(0, from(1)), idle(1, from(0)), active(2))).containsExactly(0, 1);
  }

  @Test
  void aChainThatEndsAtAnActiveOrSilentPeIsNone() {
    assertThat(deadlocked(3, idle(0, from(1)), idle(1, from(2)), active(2))).isEmpty();
    assertThat(deadlocked(3, idle(0, from(1)), idle(1, from(2)))).isEmpty();
    assertThat(deadlocked(2, idle(0, from(1)), active(1, from(0)))).isEmpty();
  }

  @Test
  void aWaitThatAnyPeCouldEndNeedsAllToBeStuckOrGone() {
    PeWaits first = idle(0, blocked(Dependency.ANY_PE, true));
    assertThat(deadlocked(3, first, idle(1, from(0)), active(2))).isEmpty();
    assertThat(WaitGraph.deadlocked(List.of(first, idle(1, from(0))), 3, pe -> pe == 2))
        .containsOnlyKeys(0, 1);
  }

  @Test
  void aCollectiveIsStuckIfOneMissingMemberIs() {
    BlockedThread barrier = blocked(Dependency.allOf(IntStream.of(1, 2)), false);
    assertThat(deadlocked(3, idle(0, barrier), idle(1, from(0)), active(2))).containsExactly(0, 1);
  }

  @Test
  void otherThreadsCannotEndACycleOfLocksUnlessTheyCanInterruptIt() {
    PeWaits second = active(1, blocked(Dependency.holderOf("a"), false, "b"));
    assertThat(deadlocked(2, active(0, blocked(Dependency.holderOf("b"), false, "a")), second))
        .containsExactly(0, 1);
    assertThat(deadlocked(2, active(0, blocked(Dependency.holderOf("b"), true, "a")), second))
        .isEmpty();
  }

  @Test
  void aThreadOfTheSameJvmWhoseWaitMayEndKeepsThePeAlive() {
    PeWaits shared =
        new PeWaits(0, 0, new JvmThreads(false, List.of(1L, 2L), 0), 0, List.of(from(1)));
    assertThat(deadlocked(2, shared, idle(1, from(0)))).isEmpty();
  }

  @Test
  void onlyWhatHasNotChangedBetweenTwoAnswersCounts() {
    PeWaits before = idle(0, from(0));
    PeWaits moved = new PeWaits(0, 0, before.threads(), 1, before.blocked());
    PeWaits anew = idle(0, new BlockedThread(1, 99, "", from(0).dependency(), true, List.of()));
    assertThat(
            deadlocked(
                1,
                PeWaits.read(new Decoder(before.write(new Encoder()).toBytes()))
                    .unchangedSince(before)))
        .containsExactly(0);
    assertThat(deadlocked(1, moved.unchangedSince(before))).isEmpty();
    assertThat(deadlocked(1, anew.unchangedSince(before))).isEmpty();
  }

  private static Set<Integer> deadlocked(int size, PeWaits... pes) {
    return WaitGraph.deadlocked(List.of(pes), size, _ -> false).keySet();
  }

  private static PeWaits idle(int pe, BlockedThread thread) {
    return new PeWaits(pe, pe, new JvmThreads(false, List.of(1L), 0), 0, List.of(thread));
  }

  private static PeWaits active(int pe, BlockedThread... threads) {
    return new PeWaits(pe, pe, new JvmThreads(true, List.of(), 0), 0, List.of(threads));
  }

  private static BlockedThread from(int pe) {
    return blocked(Dependency.anyOf(IntStream.of(pe)), true);
  }

  private static BlockedThread blocked(
      Dependency dependency, boolean isInterruptible, String... locks) {
    return new BlockedThread(1, 0, "", dependency, isInterruptible, List.of(locks));
  }
}
