package io.jshmem.consensus.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.consensus.raft.Cluster.Node;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a command and a read cost. A message takes a millisecond, and node 0 leads. */
class RoundTripsTest {
  private static final int ROUND_TRIP = 2;

  @ParameterizedTest
  @CsvSource({"2, 1", "3, 1", "4, 2", "5, 2"})
  void aFollowerOfThreeVotersAppliesItsCommandAfterOneRoundTrip(int voters, int roundTrips) {
    Cluster cluster = working(voters);

    assertThat(commit(cluster, cluster.node(1))).isEqualTo((long) roundTrips * ROUND_TRIP);
  }

  @Test
  void whatAFollowerHasAppliedOutlivesItAndTheLeadersTerm() {
    Cluster cluster = working(3);
    cluster.cut(List.of(cluster.node(2)), cluster.nodes);
    cluster.node(1).propose("applied");
    cluster.run(2);
    cluster.cutOneWay(cluster.node(1), cluster.node(0));
    cluster.await("it is applied", () -> cluster.node(1).machine.has("applied"));
    cluster.run(5000);
    assertThat(cluster.node(0).machine.has("applied")).isFalse();

    cluster.node(1).vanish();
    cluster.heal();

    cluster.assertWorking(cluster.living());
    assertThat(cluster.node(2).machine.has("applied")).isTrue();
  }

  @Test
  void theCommandsOfASoleProposerTakeAboutTwoWritesEach() {
    Cluster cluster = working(3);
    long before = cluster.writes;

    for (int i = 0; i < 100; i++) {
      assertThat(commit(cluster, cluster.node(1))).isEqualTo(ROUND_TRIP);
    }

    assertThat(cluster.writes - before).isLessThan(260);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void anotherNodeDoesNotWaitForWhatIsHeldBack(int other) {
    Cluster cluster = working(3);
    for (int round = 0; round < 10; round++) {
      for (int i = 0; i < 20 + round; i++) {
        commit(cluster, cluster.node(1));
      }
      Node node = cluster.node(other);

      assertThat(round % 2 == 0 ? read(cluster, node) : commit(cluster, node))
          .isLessThanOrEqualTo(3 * ROUND_TRIP);
      assertThat(node.machine.applied).containsAll(cluster.node(1).machine.applied);
    }
  }

  @Test
  void aReadAsksOneOtherVoterUntilThatFails() {
    Cluster cluster = working(3);
    read(cluster, cluster.node(1));
    long before = cluster.messages;

    for (int i = 0; i < 50; i++) {
      assertThat(read(cluster, cluster.node(1))).isEqualTo(ROUND_TRIP);
    }
    assertThat(cluster.messages - before).isLessThan(115);

    cluster.node(0).vanish();
    assertThat(read(cluster, cluster.node(1))).isLessThan(50);
    assertThat(read(cluster, cluster.node(1))).isEqualTo(ROUND_TRIP);
  }

  private static Cluster working(int voters) {
    Cluster cluster = new Cluster(1, voters, 0);
    cluster.assertWorking(cluster.nodes);
    cluster.run(100);
    return cluster;
  }

  private static long commit(Cluster cluster, Node node) {
    String command = cluster.nextCommand();
    node.propose(command);
    return time(cluster, node, () -> node.machine.has(command));
  }

  private static long read(Cluster cluster, Node node) {
    long number = node.log.requestRead();
    return time(cluster, node, () -> node.log.completedRead() >= number);
  }

  private static long time(Cluster cluster, Node caller, BooleanSupplier isDone) {
    long start = cluster.now;
    caller.log.catchUp();
    while (!isDone.getAsBoolean() && cluster.now - start < 1000) {
      cluster.run(1);
    }
    return cluster.now - start;
  }
}
