package io.jshmem.itests.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Codec;
import io.jshmem.Messages;
import io.jshmem.Reduction;
import io.jshmem.Request;
import io.jshmem.ShmemException;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import io.jshmem.Team;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;

/** Values of any size, teams by color, and collectives that run beside the program. */
public final class ValueScenarios extends Scenarios {
  @Scenario
  void valuesTravelWithNoSizeKnown() {
    String own = "é".repeat(me * 3000);
    Request sending =
        shmem.messages().startSend(next, 1, MemorySegment.ofArray(Codec.STRING.encode(own)));
    assertThat(shmem.messages().receive(previous, 1, Codec.STRING)).hasSize(previous * 3000);
    sending.await();
    shmem.messages().send(next, 2, (long) me, Codec.LONG);
    assertThat(shmem.messages().claim(Messages.ANY_SOURCE, 2).receive(Codec.LONG))
        .isEqualTo(previous);
    assertThat(world.broadcast(pes - 1, me == pes - 1 ? own : null, Codec.STRING))
        .hasSize((pes - 1) * 3000);
    assertThat(world.collect(own, Codec.STRING))
        .extracting(String::length)
        .containsExactlyElementsOf(IntStream.range(0, pes).mapToObj(pe -> pe * 3000).toList());
    assertThat(world.reduce(String::concat, "" + me, Codec.STRING))
        .isEqualTo("0123456789".substring(0, pes));
  }

  @Scenario(pes = 2)
  void anOperationOrCodecThatThrowsOnOneMemberFailsAllAndLeavesTheTeamUsable() {
    BinaryOperator<String> failing =
        (_, _) -> {
          throw new IllegalStateException("planted");
        };
    assertThatThrownBy(() -> world.reduce(failing, "a", Codec.STRING))
        .isInstanceOf(ShmemException.class)
        .hasMessageContaining("planted");
    assertThatThrownBy(() -> world.collect(me == 1 ? "\ud800" : "a", Codec.STRING))
        .isInstanceOf(me == 1 ? IllegalArgumentException.class : ShmemException.class);
    assertThat(world.reduce(Reduction.SUM, 1)).isEqualTo(pes);
  }

  @Scenario(pes = 2)
  void membersThatDisagreeLearnBothCalls() {
    long[] one = new long[1];
    assertThatThrownBy(() -> world.gather(me == 0 ? 0 : 1, one, new long[pes]))
        .hasMessageContainingAll("gather of 1 longs to root 1", "to root 0");
    assertThatThrownBy(
            () ->
                (me == 0 ? world.startBarrier() : world.startReduce(Reduction.SUM, one, one))
                    .await())
        .hasMessageContainingAll("barrier", "reduce SUM");
    assertThatThrownBy(() -> heap.lockAt(me)).hasMessageContainingAll("lockAt(0)", "lockAt(1)");
    assertThatThrownBy(() -> world.startBroadcast(me == 0 ? pes : 0, one, one).await())
        .isInstanceOf(me == 0 ? IllegalArgumentException.class : ShmemException.class);
    assertThatThrownBy(() -> world.allToAllUneven(new long[me == 0 ? 0 : pes][0]))
        .isInstanceOf(me == 0 ? IllegalArgumentException.class : ShmemException.class);
    long[] missing = me == 0 ? null : one;
    for (Runnable call :
        List.<Runnable>of(
            () -> world.collectUneven(missing),
            () -> world.gatherUneven(0, missing),
            () -> world.reduceWithLocation(Reduction.MIN, missing, one))) {
      assertThatThrownBy(call::run)
          .isInstanceOf(me == 0 ? NullPointerException.class : ShmemException.class);
    }
  }

  @Scenario
  void aSplitOrdersEachColorByKeyAndThenByNumber() {
    Optional<Team> team = world.split(me == 2 ? -1 : me == 4 ? 7 : 0, me == 0 ? 1 : 0);
    assertThat(team.isPresent()).isEqualTo(me != 2);
    team.ifPresent(
        formed -> {
          IntStream others = IntStream.range(1, pes).filter(pe -> pe != 2 && pe != 4);
          assertThat(formed.collectInt(me))
              .isEqualTo(
                  me == 4 ? new int[] {4} : IntStream.concat(others, IntStream.of(0)).toArray());
          formed.destroy();
        });
  }

  @Scenario(pes = 2)
  void aNonBlockingCollectiveGoesOnWhileItsPeDoesSomethingElse() {
    SymmetricLongs done = heap.longs(1);
    long[] values = new long[50_000];
    Arrays.fill(values, 1);
    Request reducing = world.startReduce(Reduction.SUM, values, values);
    Request passing = world.startBarrier();
    if (me == 0) {
      // It makes no call that could drive them, until another PE has seen both end.
      while (done.local().segment().get(ValueLayout.JAVA_LONG, 0) == 0) {
        LockSupport.parkNanos(1_000_000);
      }
    } else {
      passing.await();
      done.at(0).put(0, 1);
      shmem.quiet();
    }
    world.sync();
    Request.awaitAll(
        reducing,
        shmem.messages().startSend(me, 0, MemorySegment.NULL),
        shmem.messages().startReceive(me, 0, MemorySegment.NULL));
    assertThat(values).containsOnly(pes);
    assertThat(passing.cancel()).isFalse();
    done.free();
  }

  @Scenario
  void aLockLiesWhereItIsAskedFor() {
    SymmetricLock lock = heap.lockAt(pes - 1);
    assertThat(lock.home()).isEqualTo(pes - 1);
    lock.free();
    throwsBadArgument(() -> heap.lockAt(pes));
  }
}
