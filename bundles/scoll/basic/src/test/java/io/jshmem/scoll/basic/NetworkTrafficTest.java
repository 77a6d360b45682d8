package io.jshmem.scoll.basic;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.Collectives;
import io.jshmem.spi.ScollComponent;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Counts what one collective sends between four hosts that have eight members each. */
final class NetworkTrafficTest {
  private static final int HOSTS = 4;
  private static final int SIZE = 32;
  private static final int BYTES = 64 << 10;
  private static final String IN_BLOCKS = "aaaaaaaabbbbbbbbccccccccdddddddd";
  private static final String IN_TURN = "abcdabcdabcdabcdabcdabcdabcdabcd";

  private record Traffic(long bytes, long messages) {}

  /** Each call, and the least that must cross: what the other hosts need, or two halves of it. */
  enum Call {
    BARRIER(0, (team, _) -> team.combine(1, 0, 0, Long::sum)),
    BROADCAST((HOSTS - 1) * BYTES, (team, data) -> team.broadcast(1, 5, data)),
    REDUCE(
        2 * (HOSTS - 1) * BYTES,
        (team, data) -> team.reduce(1, CollectivesFixture.SUM, data, data)),
    COLLECT(
        (HOSTS - 1) * BYTES,
        (team, data) ->
            team.collect(
                1, LongStream.rangeClosed(0, SIZE).map(i -> i * BYTES / SIZE).toArray(), data)),
    ALL_TO_ALL(
        SIZE * (SIZE - SIZE / HOSTS) * 64,
        (team, data) ->
            team.allToAll(1, data.asSlice(0, SIZE * 64), data.asSlice(SIZE * 64, SIZE * 64)));

    final long leastBytes;

    @SuppressWarnings("ImmutableEnumChecker")
    final BiConsumer<Collectives, MemorySegment> body;

    Call(long leastBytes, BiConsumer<Collectives, MemorySegment> body) {
      this.leastBytes = leastBytes;
      this.body = body;
    }
  }

  @ParameterizedTest
  @EnumSource
  void dataCrossesOnceForEachHostHoweverTheMembersArePlaced(Call call) {
    for (String hosts : List.of(IN_BLOCKS, IN_TURN)) {
      Traffic flat = count(new BasicScollComponent(), hosts, call);
      Traffic twoLevels = count(new HierarchicalScollComponent(), hosts, call);
      System.out.printf("%s on %s: basic %s, hierarchical %s%n", call, hosts, flat, twoLevels);

      assertThat(twoLevels.bytes).isBetween(call.leastBytes, call.leastBytes + 1024);
      assertThat(twoLevels.messages).isLessThan(flat.messages / 4);
    }
  }

  private static Traffic count(ScollComponent component, String hosts, Call call) {
    CollectivesFixture team = new CollectivesFixture(component, hosts, 1);
    team.run(
        (collectives, _) -> call.body.accept(collectives, MemorySegment.ofArray(new byte[BYTES])));
    return new Traffic(team.job.bytesAcrossHosts(), team.job.wakesAcrossHosts());
  }
}
