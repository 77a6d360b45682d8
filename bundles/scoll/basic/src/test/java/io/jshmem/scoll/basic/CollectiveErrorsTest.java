package io.jshmem.scoll.basic;

import static io.jshmem.scoll.basic.CollectivesFixture.SUM;
import static io.jshmem.scoll.basic.CollectivesFixture.data;
import static io.jshmem.scoll.basic.CollectivesFixture.fold;
import static io.jshmem.scoll.basic.CollectivesFixture.segment;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.PeerFailedException;
import io.jshmem.ShmemException;
import io.jshmem.spi.Combiner;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class CollectiveErrorsTest {
  @ParameterizedTest
  @ValueSource(strings = {"aa", "aaa", "aaaa", "aaaaa", "aaaaaaa", "aab", "abab", "aaabbcc"})
  void aDifferentCallOnAnyMemberFailsAllAndLeavesTheTeamUsable(String hosts) {
    int size = hosts.length();
    new CollectivesFixture(hosts, size)
        .run(
            (collectives, rank) -> {
              for (int odd = 1; odd < size; odd++) {
                long call = rank == odd ? 2 : 1;
                assertThatThrownBy(() -> collectives.combine(call, 0, 0, Long::sum))
                    .hasMessage(
                        "member %d made call 2 with count 0, but member 0 made call 1 with count 0",
                        odd);
                assertThat(collectives.combine(1, 0, 1, Long::sum)).isEqualTo(size);
              }
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"aaa", "aab", "abb"})
  void membersThatWouldUseDifferentAlgorithmsStillMeet(String hosts) {
    new CollectivesFixture(hosts, 1)
        .run(
            (collectives, rank) -> {
              MemorySegment values = segment(new long[rank == 2 ? 5000 : 1]);
              assertThatThrownBy(() -> collectives.reduce(1, SUM, values, values))
                  .hasMessage(
                      "member 2 made call 1 with count 40000, but member 0 made call 1 with count 8");
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"aaaa", "aabb", "abab"})
  void aMismatchLeavesTheDestinationAsItWas(String hosts) {
    new CollectivesFixture(hosts, 1)
        .run(
            (collectives, rank) -> {
              long[] into = {7};
              assertThatThrownBy(
                      () ->
                          collectives.reduce(rank / 3, SUM, segment(data(rank, 1)), segment(into)))
                  .isInstanceOf(ShmemException.class);
              assertThat(into).containsExactly(7);
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"aaaa", "aabb", "abab"})
  void aMemberThatLeavesInsteadOfCallingIsNamed(String hosts) {
    CollectivesFixture team = new CollectivesFixture(hosts, 1);
    team.run(
        (collectives, rank) -> {
          if (rank == 1) {
            team.job.leave(team.peOf(1));
            return;
          }
          assertThatThrownBy(() -> collectives.combine(1, 0, 0, Long::sum))
              .isInstanceOfSatisfying(
                  PeerFailedException.class, e -> assertThat(e.pe()).isEqualTo(team.peOf(1)));
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"aaaaa", "aabbb"})
  void aMemberThatLeavesAfterItsCallFailsNobody(String hosts) {
    for (int seed = 0; seed < 20; seed++) {
      CollectivesFixture team = new CollectivesFixture(hosts, seed);
      team.run(
          (collectives, rank) -> {
            assertThat(collectives.combine(1, 0, 1, Long::sum)).isEqualTo(5);
            team.job.leave(team.peOf(rank));
          });
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"aaa", "aab", "abb"})
  void aDeathAtAnyStepLeavesNobodyWaitingOrWithAWrongResult(String hosts) {
    long[] expected = fold(SUM, IntStream.range(0, 3), 300);
    for (int steps = 0; steps < 120; steps += 3) {
      CollectivesFixture team = new CollectivesFixture(hosts, steps);
      team.job.pe(1).dieAfter(steps);
      team.run(
          (collectives, rank) -> {
            long[] values = data(rank, 300);
            try {
              collectives.reduce(1, SUM, segment(values), segment(values));
              assertThat(values).isEqualTo(expected);
            } catch (PeerFailedException e) {
              assertThat(e.pe()).isEqualTo(1);
            }
          });
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"aaa", "aab", "abb"})
  void aMemberThatThrowsHalfWayBreaksTheTeamForAll(String hosts) {
    Combiner throwing = new CollectivesFixture.LongCombiner((a, _) -> Math.divideExact(a, 0), 0);
    new CollectivesFixture(hosts, 1)
        .run(
            (collectives, rank) -> {
              MemorySegment values = segment(data(rank, 1000));
              assertThatThrownBy(
                      () -> collectives.reduce(1, rank == 0 ? throwing : SUM, values, values))
                  .isInstanceOf(rank == 0 ? ArithmeticException.class : ShmemException.class);
              assertThatThrownBy(() -> collectives.combine(1, 0, 0, Long::sum))
                  .hasMessageContaining("failed in the middle of a collective");
            });
  }
}
