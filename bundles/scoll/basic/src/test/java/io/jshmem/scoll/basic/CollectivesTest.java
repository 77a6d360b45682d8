package io.jshmem.scoll.basic;

import static io.jshmem.scoll.basic.CollectivesFixture.COMPOSE;
import static io.jshmem.scoll.basic.CollectivesFixture.SUM;
import static io.jshmem.scoll.basic.CollectivesFixture.data;
import static io.jshmem.scoll.basic.CollectivesFixture.fold;
import static io.jshmem.scoll.basic.CollectivesFixture.segment;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.Combiner;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Every collective against a sequential model. Calls follow each other without a barrier. */
@ParameterizedClass
@ValueSource(
    strings = {
      "a",
      "aa",
      "abc",
      "aaaa",
      "abcde",
      "aaaaaa",
      "aaaaaaa",
      "aaaaaaaa",
      "aaaaaaaaaaa",
      "aaaaaaaaaaaaaaaa",
      "aab",
      "abb",
      "aabb",
      "abab",
      "aaabbc",
      "abcabca",
      "abbbbbbbbb",
      "aabcddeee",
      "abcdefgha"
    })
final class CollectivesTest {
  /** In longs: around the limit of one round, around a chunk, and more than the inbox holds. */
  private static final int[] COUNTS = {0, 1, 256, 257, 4096, 4097, 17_000};

  /** A letter for the host of each member. */
  private final String hosts;

  private final int size;
  private final CollectivesFixture team;

  CollectivesTest(String hosts) {
    this.hosts = hosts;
    this.size = hosts.length();
    this.team = new CollectivesFixture(hosts, size);
  }

  @Test
  void aBarrierLetsNobodyThroughEarly() {
    int[] entered = new int[size];
    team.run(
        (collectives, rank) -> {
          for (int round = 1; round <= 10; round++) {
            entered[rank] = round;
            collectives.combine(1, 0, 0, Long::sum);
            assertThat(Arrays.stream(entered).min().orElseThrow()).isGreaterThanOrEqualTo(round);
          }
        });
  }

  @Test
  void scalarsAreCombinedHostByHostInTheOrderOfRanks() {
    long expected = fold(COMPOSE, byHost(), 1)[0];
    team.run(
        (collectives, rank) ->
            assertThat(collectives.combine(1, 1, data(rank, 1)[0], COMPOSE.operation()))
                .isEqualTo(expected));
  }

  @Test
  void smallVectorsAreCombinedHostByHostInTheOrderOfRanks() {
    reduce(COMPOSE, false, 0, 1, 255, 256);
  }

  @Test
  void aReductionOfAnySizeGivesEveryMemberTheSum() {
    reduce(SUM, false, COUNTS);
  }

  @Test
  void dataOfMoreThanOnePieceGoesThroughBothLevels() {
    int count = size == 3 ? 140_000 : 10;
    reduce(SUM, true, count);
    team.run(
        (collectives, rank) -> {
          long[] values = data(rank, count);
          collectives.scan(1, COMPOSE, false, segment(values), segment(values));
          assertSame(values, fold(COMPOSE, IntStream.range(0, rank), count));
          collectives.broadcast(1, size - 1, segment(values));
          assertSame(values, fold(COMPOSE, IntStream.range(0, size - 1), count));
        });
  }

  @Test
  void aReductionWorksInPlace() {
    reduce(SUM, true, 3, 257, 5000);
  }

  @Test
  void aLargeReductionGivesEveryMemberTheSameBitsThoughRoundingDependsOnOrder() {
    Combiner inexact = new CollectivesFixture.LongCombiner((a, b) -> 3 * a + b, 0);
    Set<Integer> results = new HashSet<>();
    for (int seed = 0; seed < 2; seed++) {
      new CollectivesFixture(hosts, seed)
          .run(
              (collectives, rank) -> {
                long[] values = data(rank, 1000);
                collectives.reduce(1, inexact, segment(values), segment(values));
                results.add(Arrays.hashCode(values));
              });
    }
    assertThat(results).hasSize(1);
  }

  @Test
  void anInclusiveScanCombinesUpToEachMember() {
    scan(true);
  }

  @Test
  void anExclusiveScanCombinesTheMembersBefore() {
    scan(false);
  }

  @Test
  void aBroadcastFromAnyRootReachesAll() {
    team.run(
        (collectives, rank) -> {
          for (int call = 0; call < Math.max(size, COUNTS.length); call++) {
            int count = COUNTS[call % COUNTS.length];
            long[] values = data(rank, count);
            collectives.broadcast(1, call % size, segment(values));
            assertSame(values, data(call % size, count));
          }
        });
  }

  @Test
  void aCollectJoinsPiecesOfDifferentSizesSomeOfThemEmpty() {
    int[] counts = new SplittableRandom(size).ints(size, 0, 6).map(i -> COUNTS[i]).toArray();
    long[] bounds = new long[size + 1];
    IntStream.range(0, size).forEach(i -> bounds[i + 1] = bounds[i] + 8L * counts[i]);
    long[] expected = concatenate(member -> data(member, counts[member]));
    team.run(
        (collectives, rank) -> {
          long[] all = new long[expected.length];
          segment(all).asSlice(bounds[rank]).copyFrom(segment(data(rank, counts[rank])));
          collectives.collect(1, bounds, segment(all));
          assertSame(all, expected);
        });
  }

  @Test
  void anAllToAllTransposesSmallAndLargeBlocks() {
    team.run(
        (collectives, rank) -> {
          for (int block : new int[] {0, 1, 64, 65, 513, size > 4 ? 100 : 17_000}) {
            long[] into = new long[size * block];
            collectives.allToAll(
                1, segment(concatenate(to -> data(100 * rank + to, block))), segment(into));
            assertSame(into, concatenate(from -> data(100 * from + rank, block)));
          }
        });
  }

  @Test
  void aScatterAndAGatherAtAnyRootUndoEachOther() {
    team.run(
        (collectives, rank) -> {
          int call = 0;
          for (int block :
              new int[] {0, 1, 256 / size, 256 / size + 1, 512, 513, size > 4 ? 600 : 17_000}) {
            int root = (size - 1 + 3 * call++) % size;
            long[] all = rank == root ? concatenate(to -> data(to, block)) : new long[0];
            long[] own = new long[block];
            collectives.scatter(1, root, segment(all), segment(own));
            assertSame(own, data(rank, block));
            long[] again = new long[all.length];
            collectives.gather(1, root, segment(own), segment(again));
            assertSame(again, all);
          }
        });
  }

  @Test
  void aReductionToAnyRootLeavesTheSourcesAlone() {
    int[] counts = {0, 1, 256, 257, 4097, size > 4 ? 300 : size == 3 ? 140_000 : 33_000};
    team.run(
        (collectives, rank) -> {
          for (int call = 0; call < counts.length; call++) {
            int root = (size - 1 + 2 * call) % size;
            long[] source = data(rank, counts[call]);
            long[] into =
                rank != root ? new long[0] : call % 2 == 0 ? source : new long[source.length];
            collectives.reduceTo(1, root, SUM, segment(source), segment(into));
            if (rank == root) {
              assertSame(into, fold(SUM, byHost(), source.length));
            } else {
              assertSame(source, data(rank, source.length));
            }
          }
        });
  }

  @Test
  void aReduceScatterGivesEachMemberItsBlockOfTheSum() {
    for (int block : new int[] {0, 1, 256 / size + 1, size > 3 ? 300 : 33_000}) {
      long[] sum = fold(SUM, byHost(), size * block);
      team.run(
          (collectives, rank) -> {
            long[] own = new long[block];
            collectives.reduceScatter(1, SUM, segment(data(rank, size * block)), segment(own));
            assertSame(own, Arrays.copyOfRange(sum, rank * block, (rank + 1) * block));
          });
    }
  }

  @Test
  void anUnevenAllToAllMovesPartsOfAnySizeSomeOfThemEmpty() {
    int[] counts =
        new SplittableRandom(size)
            .ints((long) size * size, 0, size > 5 ? 4 : 7)
            .map(i -> COUNTS[i])
            .toArray();
    team.run(
        (collectives, rank) -> {
          MemorySegment[] outgoing = new MemorySegment[size];
          MemorySegment[] incoming = new MemorySegment[size];
          Arrays.setAll(outgoing, to -> segment(data(100 * rank + to, counts[rank * size + to])));
          Arrays.setAll(incoming, from -> segment(new long[counts[from * size + rank]]));
          collectives.allToAllUneven(1, outgoing, incoming);
          for (int from = 0; from < size; from++) {
            assertThat(
                    incoming[from].mismatch(
                        segment(data(100 * from + rank, counts[from * size + rank]))))
                .isEqualTo(-1);
          }
        });
  }

  @Test
  void valuesOfAnySizeAreCombinedInTheOrderOfRanksWhateverTheHosts() {
    IntFunction<String> value =
        rank -> Character.toString('a' + rank).repeat(rank % 3 * (rank == 1 ? 40_000 : 1));
    String expected = IntStream.range(0, size).mapToObj(value).collect(Collectors.joining());
    BinaryOperator<byte[]> join =
        (left, right) -> (new String(left, UTF_8) + new String(right, UTF_8)).getBytes(UTF_8);
    team.run(
        (collectives, rank) ->
            assertThat(collectives.reduceValues(1, value.apply(rank).getBytes(UTF_8), join))
                .asString(UTF_8)
                .isEqualTo(expected));
  }

  private void reduce(CollectivesFixture.LongCombiner combiner, boolean inPlace, int... counts) {
    List<long[]> expected =
        Arrays.stream(counts).mapToObj(n -> fold(combiner, byHost(), n)).toList();
    team.run(
        (collectives, rank) -> {
          for (long[] result : expected) {
            long[] source = data(rank, result.length);
            long[] into = inPlace ? source : new long[result.length];
            collectives.reduce(1, combiner, segment(source), segment(into));
            assertSame(into, result);
          }
        });
  }

  private void scan(boolean inclusive) {
    team.run(
        (collectives, rank) -> {
          // The last is more than one piece of scratch memory.
          for (int count : new int[] {0, 1, 300, size > 3 ? 4097 : 33_000}) {
            long[] into = new long[count];
            collectives.scan(1, COMPOSE, inclusive, segment(data(rank, count)), segment(into));
            assertSame(into, fold(COMPOSE, IntStream.range(0, inclusive ? rank + 1 : rank), count));
          }
        });
  }

  private IntStream byHost() {
    return hosts
        .chars()
        .distinct()
        .flatMap(host -> IntStream.range(0, size).filter(rank -> hosts.charAt(rank) == host));
  }

  private long[] concatenate(IntFunction<long[]> piece) {
    return IntStream.range(0, size).mapToObj(piece).flatMapToLong(Arrays::stream).toArray();
  }

  private static void assertSame(long[] actual, long[] expected) {
    assertThat(Arrays.mismatch(actual, expected)).as("the first wrong index").isEqualTo(-1);
  }
}
