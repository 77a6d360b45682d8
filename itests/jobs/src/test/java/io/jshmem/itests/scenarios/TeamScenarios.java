package io.jshmem.itests.scenarios;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Compare;
import io.jshmem.Grid;
import io.jshmem.HeapExhaustedException;
import io.jshmem.Reduction;
import io.jshmem.ShmemException;
import io.jshmem.Signal;
import io.jshmem.SymmetricLongs;
import io.jshmem.Team;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Teams, and the contract of the scoll framework beyond the element types. */
public final class TeamScenarios extends Scenarios {
  @Scenario
  void everyStridedSplitHasTheRightMembers() {
    for (int stride : new int[] {1, 2, 3, -1, -2, 0}) {
      int start = stride < 0 ? pes - 1 : Math.min(1, pes - 1);
      int[] members =
          IntStream.iterate(start, pe -> pe >= 0 && pe < pes, pe -> pe + stride)
              .limit(stride == 0 ? 1 : pes)
              .toArray();
      Optional<Team> split = world.splitStrided(start, stride, members.length);
      assertThat(split.isPresent()).isEqualTo(Arrays.stream(members).anyMatch(pe -> pe == me));
      split.ifPresent(
          team -> {
            assertThat(team.collectInt(me)).isEqualTo(members);
            assertThat(team.translate(team.myPe(), world)).hasValue(me);
            assertThat(
                    IntStream.range(0, pes)
                        .filter(pe -> world.translate(pe, team).isPresent())
                        .count())
                .isEqualTo(team.size());
            team.destroy();
          });
    }
  }

  @Scenario
  void aSplitOfASplitCountsInItsParent() {
    Team reversed = world.splitStrided(pes - 1, -1, pes).orElseThrow();
    Optional<Team> alternate = reversed.splitStrided(0, 2, (pes + 1) / 2);
    reversed.destroy();
    assertThat(alternate.isPresent()).isEqualTo((pes - 1 - me) % 2 == 0);
    alternate.ifPresent(
        team -> {
          assertThat(team.broadcastInt(0, me)).isEqualTo(pes - 1);
          assertThat(team.myPe()).isEqualTo((pes - 1 - me) / 2);
          team.destroy();
        });
  }

  @Scenario
  void aGridHasRowsAndColumnsEvenIfRagged() {
    for (int width : new int[] {1, 2, 3, pes + 5}) {
      Grid grid = world.split2d(width);
      assertThat(grid.row().collectInt(me))
          .isEqualTo(IntStream.range(0, pes).filter(pe -> pe / width == me / width).toArray());
      assertThat(grid.column().collectInt(me))
          .isEqualTo(IntStream.range(0, pes).filter(pe -> pe % width == me % width).toArray());
      grid.row().destroy();
      grid.column().destroy();
    }
  }

  @Scenario
  void aBadSplitIsRefusedOnEveryPe() {
    int[][] triplets = {
      {0, 1, 0}, {0, 1, pes + 1}, {pes, 1, 1}, {-1, 1, 1}, {0, -1, 2}, {0, 0, 2}, {0, 1 << 30, 5}
    };
    for (int[] triplet : triplets) {
      throwsBadArgument(() -> world.splitStrided(triplet[0], triplet[1], triplet[2]));
    }
    throwsBadArgument(() -> world.split2d(0));
    throwsBadArgument(world::destroy);
    throwsBadArgument(shmem.sameHost()::destroy);
    assertThat(shmem.sameHost().reduce(Reduction.SUM, 1)).isEqualTo(pes);
  }

  @Scenario
  void destroyedTeamsThrowAndTheirRoomIsReused() {
    // More than the private part of this job could hold at once.
    for (int round = 0; round < 150; round++) {
      Team team = world.splitStrided(0, 1, pes).orElseThrow();
      assertThat(team.reduce(Reduction.MAX, round + me)).isEqualTo(round + pes - 1);
      team.destroy();
      throwsBadState(team::barrier);
      throwsBadState(team::messages);
    }
  }

  @Scenario
  void runningOutOfTeamsTellsEveryPe() {
    List<Team> teams = new ArrayList<>();
    assertThatThrownBy(
            () ->
                IntStream.range(0, 1000)
                    .forEach(_ -> world.splitStrided(0, 1, 1).ifPresent(teams::add)))
        .isInstanceOf(HeapExhaustedException.class)
        .hasMessageContaining("memheap.private-size");
    teams.forEach(Team::destroy);
  }

  @Scenario
  void aBarrierCompletesPutsAndLetsNobodyThroughEarly() {
    SymmetricLongs rounds = heap.longs(2L * pes);
    for (long round = 1; round <= 300; round++) {
      long half = round % 2 * pes;
      for (int pe = 0; pe < pes; pe++) {
        rounds.at(pe).put(half + me, round);
      }
      world.barrier();
      assertThat(rounds.local().watch(half, pes, Compare.EQ, round).testAll()).isTrue();
    }
    rounds.free();
  }

  @Scenario
  void dataOfEverySizeIsMovedBackToBackAndInPlace() {
    for (int size : new int[] {0, 1, 512, 513, 32 * 1024, 200_001}) {
      int root = size % pes;
      byte[] data = noise(me, size);
      world.broadcast(root, data, data);
      assertThat(data).isEqualTo(noise(root, size));

      MemorySegment all = MemorySegment.ofArray(new byte[size * pes]);
      world.collect(all.asSlice(0, size).copyFrom(MemorySegment.ofArray(noise(me, size))), all);
      assertThat(all.mismatch(joined(pe -> noise(pe, size)))).isEqualTo(-1);

      MemorySegment uneven = joined(pe -> noise(pe, pe % 3 * size));
      MemorySegment roomy = MemorySegment.ofArray(new byte[2 * size * pes]);
      assertThat(world.collectUneven(MemorySegment.ofArray(noise(me, me % 3 * size)), roomy))
          .isEqualTo(uneven.byteSize());
      assertThat(roomy.asSlice(0, uneven.byteSize()).mismatch(uneven)).isEqualTo(-1);

      MemorySegment blocks = joined(pe -> noise(100L * me + pe, size));
      world.allToAll(blocks, blocks);
      assertThat(blocks.mismatch(joined(pe -> noise(100L * pe + me, size)))).isEqualTo(-1);
    }
  }

  @Scenario
  void largeReductionsWorkOnSymmetricMemoryAndOverlaps() {
    int length = 40_000 * pes + 3;
    SymmetricLongs array = heap.longs(length + 1);
    MemorySegment low = array.local().segment().asSlice(0, 8L * length);
    MemorySegment high = array.local().segment().asSlice(8);
    low.copyFrom(longs(LongStream.range(0, length).map(i -> i * (me + 1)).toArray()));
    world.reduce(Reduction.SUM, JAVA_LONG, low, high);
    world.reduce(Reduction.MAX, JAVA_LONG, high, high);
    world.exclusiveScan(Reduction.SUM, JAVA_LONG, high, high);
    world.inclusiveScan(Reduction.MAX, JAVA_LONG, high, low);
    assertThat(
            low.mismatch(
                longs(
                    LongStream.range(0, length).map(i -> i * pes * (pes + 1) / 2 * me).toArray())))
        .isEqualTo(-1);
    throwsBadArgument(() -> world.reduce(Reduction.SUM, ValueLayout.JAVA_CHAR, low, low));
    array.free();
  }

  @Scenario
  void threadsRunCollectivesOnDifferentTeamsAtOnce() {
    List<Team> teams =
        Stream.generate(() -> world.splitStrided(0, 1, pes).orElseThrow()).limit(3).toList();
    inThreads(
        teams.size(),
        thread -> {
          for (int round = 0; round < 20; round++) {
            Team inner = teams.get(thread).splitStrided(pes - 1, -1, pes).orElseThrow();
            assertThat(inner.reduce(Reduction.SUM, thread + round))
                .isEqualTo((long) pes * (thread + round));
            inner.destroy();
          }
        });
    teams.forEach(Team::destroy);
  }

  @Scenario(pes = 2)
  void aSecondThreadInOneTeamsCollectiveIsRefused() {
    SymmetricLongs go = heap.longs(1);
    if (me == 0) {
      Running<Long> first = inThread(false, () -> world.reduce(Reduction.SUM, 1)).asleep();
      throwsBadState(world::sync).hasMessageContaining("another thread");
      go.at(1).signal(0, Signal.SET, 1);
      assertThat(first.result()).isEqualTo(pes);
    } else {
      go.local().waitUntil(0, Compare.EQ, me == 1 ? 1 : 0);
      assertThat(world.reduce(Reduction.SUM, 1)).isEqualTo(pes);
    }
    go.free();
  }

  @Scenario(pes = 2)
  void callsThatDifferGiveAnErrorThatNamesBoth() {
    for (int odd = 1; odd < pes; odd++) {
      boolean differs = me == odd;
      String who = "PE " + odd + " called ";
      mismatches(
          differs ? world::barrier : () -> world.reduce(Reduction.SUM, 1),
          who + "barrier",
          "PE 0 called reduce SUM");
      mismatches(
          differs ? () -> heap.longs(3) : world::sync,
          who + "an allocation of 3 longs",
          "PE 0 called sync");
      mismatches(
          () -> world.broadcast(differs ? 1 : 0, new int[9000], new int[9000]),
          "from root 1",
          "9000 ints from root 0");
      mismatches(
          () -> world.reduceInt(differs ? Reduction.MIN : Reduction.MAX, 1),
          who + "reduce MIN",
          "MAX");
      long[] data = new long[differs ? 5000 : 4];
      mismatches(
          () -> world.reduce(Reduction.SUM, data, data),
          who + "reduce SUM of 5000 longs",
          "of 4 longs");
      mismatches(
          () -> world.collect(data, new long[pes * data.length]),
          who + "collect of 5000 longs",
          "of 4 longs");
      mismatches(
          () -> world.splitStrided(0, 1, differs ? 1 : 2),
          who + "splitStrided(0, 1, 1)",
          "(0, 1, 2)");
    }
    assertThat(world.reduce(Reduction.SUM, 1)).isEqualTo(pes);
  }

  @Scenario(pes = 2)
  void badArgumentsOnOnePeLeaveNoneWaiting() {
    assertThatThrownBy(() -> world.collect(new int[1], new int[me == 1 ? 1 : pes]))
        .isInstanceOf(me == 1 ? IllegalArgumentException.class : ShmemException.class)
        .hasMessageContaining(
            me == 1
                ? "needs a destination of " + pes + " ints"
                : "PE 1 called a collective with bad arguments");
    throwsBadArgument(() -> world.broadcast(pes, 1));
    throwsBadArgument(() -> world.allToAll(new int[pes + 1], new int[pes + 1]));
    throwsBadArgument(() -> world.collectUneven(longs(1), longs(0)));
    throwsOutOfBounds(() -> world.allToAllStrided(new int[pes], 2, new int[pes], 1, 1));
  }

  @Scenario(pes = 2)
  @SuppressWarnings("MustBeClosedChecker") // When it is closed is the point.
  void aMemberThatFailsHalfWayLeavesNoneWaitingOrMisled() {
    Team pair = world.splitStrided(0, 1, 2).orElse(null);
    Arena arena = Arena.ofShared();
    MemorySegment data = arena.allocate(1 << 20);
    Running<?> victim =
        me != 1
            ? null
            : inThread(false, () -> throwsBadState(() -> pair.broadcast(0, data, data))).asleep();
    if (me != 0) {
      arena.close();
    }
    shmem.barrierAll();
    if (me == 0) {
      mismatches(() -> pair.broadcast(0, data, data), "PE 1 failed in the middle");
      arena.close();
    }
    if (me == 1) {
      victim.result();
    }
    if (pair != null) {
      mismatches(pair::sync, "cannot be used any more");
    }
  }

  private static void mismatches(Runnable call, String... parts) {
    assertThatThrownBy(call::run).isInstanceOf(ShmemException.class).hasMessageContainingAll(parts);
  }

  private MemorySegment joined(IntFunction<byte[]> pieces) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    IntStream.range(0, pes).mapToObj(pieces).forEach(all::writeBytes);
    return MemorySegment.ofArray(all.toByteArray());
  }
}
