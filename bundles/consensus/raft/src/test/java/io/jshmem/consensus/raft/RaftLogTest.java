package io.jshmem.consensus.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.consensus.raft.Cluster.Node;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The log while a majority lives. Times are on the simulated clock; node 0 leads at first. */
@Timeout(120)
class RaftLogTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void aNewGroupCommitsWithoutWaitingForATimeOut(int voters) {
    Cluster cluster = new Cluster(1, voters, 2);
    Node last = cluster.nodes.getLast();
    assertThat(cluster.commit(last)).isLessThan(50);
    cluster.commit(last, "promote " + last.address);
    assertThat(cluster.commit(last)).isLessThan(50);
    cluster.commit(last, "remove e0");
    assertThat(cluster.commit(last)).isLessThan(50);
    cluster.assertWorking(cluster.nodes);
  }

  @Test
  void aLeaderIsReplacedAfterItsTimeOutOrAtOnceIfItHasEnded() {
    for (int seed = 0; seed < 20; seed++) {
      Cluster cluster = new Cluster(seed, seed % 4 < 2 ? 3 : 5, 1);
      cluster.assertWorking(cluster.nodes);
      cluster.run(cluster.random.nextInt(500));
      if (seed % 2 == 0) {
        cluster.node(0).close();
        assertThat(cluster.commit(cluster.nodes.getLast())).isLessThan(150);
      } else {
        cluster.node(0).vanish();
        assertThat(cluster.commit(cluster.nodes.getLast())).isBetween(1000L, 2200L);
      }
    }
  }

  @Test
  void aNewLeaderFindsAtOnceWhereALaggingVoterStopped() {
    Cluster cluster = new Cluster(1, 3, 0);
    cluster.assertWorking(cluster.nodes);
    cluster.cut(List.of(cluster.node(2)), cluster.nodes);
    for (int i = 0; i < RaftGroup.MAX_ENTRIES - 100; i++) {
      cluster.node(0).propose(cluster.nextCommand());
    }
    cluster.run(3000);
    cluster.node(0).close();
    cluster.heal();
    assertThat(cluster.commit(cluster.node(1))).isLessThan(1000);
  }

  @Test
  void neitherHalfOfFourVotersGoesOn() {
    Cluster cluster = new Cluster(1, 4, 0);
    cluster.assertWorking(cluster.nodes);
    cluster.cut(cluster.nodes.subList(0, 2), cluster.nodes.subList(2, 4));
    cluster.assertStalled(cluster.nodes);
    cluster.heal();
    cluster.assertWorking(cluster.nodes);
  }

  @Test
  void nodesThatCannotReachTheLeaderWorkThroughAnother() {
    Cluster cluster = new Cluster(1, 3, 2);
    cluster.assertWorking(cluster.nodes);
    cluster.cutOneWay(cluster.node(2), cluster.node(0));
    cluster.cut(List.of(cluster.node(3)), List.of(cluster.node(0)));
    cluster.cut(List.of(cluster.node(4)), cluster.nodes.subList(0, 3));
    cluster.assertWorking(cluster.nodes);
    cluster.nodes.forEach(node -> assertThat(cluster.commit(node)).isLessThan(50));
  }

  @Test
  void fullGroupsFollowEachOtherAndALaggardGetsASnapshot() {
    Cluster cluster = new Cluster(1, 3, 1);
    cluster.nodes.forEach(node -> node.machine.snapshotPadding = 1 << 20);
    cluster.assertWorking(cluster.nodes);
    cluster.cut(List.of(cluster.node(2)), cluster.nodes);
    for (int i = 0; i < 3 * RaftGroup.MAX_ENTRIES; i++) {
      cluster.node(3).propose("small" + i);
    }
    for (int i = 0; i < 20; i++) {
      cluster.node(1).propose("large" + i + "\n" + "x".repeat(1 << 20));
    }
    cluster.run(1000);
    assertThat(cluster.node(3).machine.applied)
        .filteredOn(entry -> entry.contains("small") || entry.contains("large"))
        .hasSize(3 * RaftGroup.MAX_ENTRIES + 20);
    cluster.heal();
    cluster.loss = 0.1;
    cluster.assertWorking(cluster.nodes);
    assertThat(cluster.node(2).machine.restores).isPositive();
    assertThat(cluster.node(2).machine.snapshotPadding).isEqualTo(1 << 20);
    cluster.node(0).close();
    cluster.assertWorking(cluster.living());
  }

  @Test
  void aReadTakesOneRoundTripAndNoEntry() {
    Cluster cluster = new Cluster(1, 3, 1);
    cluster.assertWorking(cluster.nodes);
    long index = cluster.node(0).machine.index();
    for (Node node : cluster.nodes) {
      long read = node.log.requestRead();
      assertThat(cluster.await("it may read", () -> node.log.completedRead() >= read))
          .isLessThanOrEqualTo(5);
    }
    assertThat(cluster.node(0).machine.index()).isEqualTo(index);
  }

  @Test
  void aLeaderThatIsCutOffReadsNothingUntilItHasWhatTheOthersCommitted() {
    Cluster cluster = new Cluster(1, 3, 0);
    cluster.assertWorking(cluster.nodes);
    Node old = cluster.node(0);
    old.isPaused = true;
    cluster.cut(List.of(old), cluster.nodes);
    cluster.commit(cluster.node(1), "unheard");
    old.isPaused = false;
    long read = old.log.requestRead();
    cluster.run(3000);
    assertThat(old.log.completedRead()).isLessThan(read);
    cluster.heal();
    long again = old.log.requestRead();
    cluster.await("it may read", () -> old.log.completedRead() >= again);
    assertThat(old.machine.has("unheard")).isTrue();
  }

  @Test
  void aLargeCommandIsNotSentAgainWhileItIsUnderWay() {
    Cluster cluster = new Cluster(1, 3, 1);
    cluster.assertWorking(cluster.nodes);
    cluster.bytesPerMilli = 5000;
    int size = 3 << 20;
    String command = "large\n" + "x".repeat(size);
    Node proposer = cluster.node(1);
    for (int i = 0; i < 100 && !proposer.machine.has("large"); i++) {
      proposer.propose(command);
      cluster.run(100);
    }
    cluster.assertWorking(cluster.nodes);
    assertThat(cluster.node(3).machine.has("large")).isTrue();
    // Four crossings are needed. A node that waits for it may also ask a second source.
    assertThat(cluster.bytesSent / size).isBetween(4L, 7L);
  }

  @Test
  void aJoinerOutlivesItsOnlyContact() {
    Cluster cluster = new Cluster(1, 3, 1);
    cluster.assertWorking(cluster.nodes);
    Node joiner = cluster.join(4, cluster.node(3));
    cluster.await("it has a snapshot", () -> joiner.machine.index() >= 0);
    cluster.node(3).close();
    cluster.commit(joiner, "add 4 " + joiner.address);
    assertThat(joiner.log.areContactsDead()).isFalse();
    cluster.assertWorking(cluster.living());
  }

  @Test
  void aJoinerIsDesertedOnlyWhenEveryContactRefuses() {
    Cluster cluster = new Cluster(1, 2, 0);
    cluster.node(0).close();
    cluster.node(1).isPaused = true;
    Node joiner = cluster.join(0, cluster.node(0), cluster.node(1));
    cluster.run(5000);
    assertThat(joiner.log.areContactsDead()).isFalse();
    cluster.node(1).close();
    assertThat(joiner.log.areContactsDead()).isTrue();
  }

  @Test
  void aVoterThatWasRemovedWhileCutOffLearnsOfIt() {
    Cluster cluster = new Cluster(1, 3, 0);
    cluster.assertWorking(cluster.nodes);
    cluster.cut(List.of(cluster.node(0)), cluster.nodes);
    cluster.commit(cluster.node(1), "remove e0");
    cluster.run(20_000);
    cluster.heal();
    cluster.await("it sees its removal", () -> !cluster.node(0).isMember());
  }

  @Test
  void oneThatWasExpelledLearnsOfItThoughAllThatItKnewHaveGone() {
    Cluster cluster = new Cluster(1, 3, 0);
    cluster.assertWorking(cluster.nodes);
    Node expelled = cluster.node(2);
    Node heir = cluster.join(3, cluster.node(0));
    cluster.cut(List.of(expelled), cluster.nodes);
    for (String change : List.of("add 3 e3", "expel e2", "promote e3", "remove e0", "remove e1")) {
      cluster.commit(heir, change);
    }
    cluster.node(0).close();
    cluster.node(1).close();
    cluster.run(20_000);
    cluster.heal();
    cluster.await("it sees its removal", () -> !expelled.isMember());
    cluster.assertWorking(List.of(heir));
  }

  @Test
  void anOrderlyLeaveOfOneOfTwoLeavesTheOtherWorking() {
    for (int seed = 0; seed < 40; seed++) {
      Cluster cluster = new Cluster(seed, 1 + seed / 20, 1 - seed / 20);
      cluster.assertWorking(cluster.nodes);
      cluster.loss = 0.2;
      Node leaver = cluster.node(seed % 2);
      cluster.commit(leaver, "remove " + leaver.address);
      cluster.await("it may go", leaver.log::handOver);
      leaver.close();
      cluster.assertWorking(cluster.living());
    }
  }

  @Test
  void allApplyTheSameEntriesThroughLossCutsPausesAndChangesOfVoters() {
    for (int seed = 0; seed < Integer.getInteger("seeds", 30); seed++) {
      Cluster cluster = disturbed(seed);
      cluster.assertOneHistory(cluster.nodes);
      cluster.heal();
      cluster.assertWorking(cluster.nodes);
    }
  }

  @Test
  void aSeedGivesTheSameRunEachTime() {
    Cluster first = disturbed(7);
    Cluster second = disturbed(7);
    assertThat(first.node(0).machine.applied)
        .isNotEmpty()
        .isEqualTo(second.node(0).machine.applied);
    assertThat(first.messages).isEqualTo(second.messages);
  }

  private static Cluster disturbed(int seed) {
    Cluster cluster = new Cluster(seed, 1 + seed % 5, 2);
    for (int step = 0; step < 150; step++) {
      Node a = cluster.node(cluster.random.nextInt(cluster.nodes.size()));
      Node b = cluster.node(cluster.random.nextInt(cluster.nodes.size()));
      switch (cluster.random.nextInt(30)) {
        case 0, 1 -> cluster.heal();
        case 2, 3 -> cluster.cutOneWay(a, b);
        case 4 -> cluster.cut(List.of(a), cluster.nodes);
        case 5 -> a.isPaused = true;
        case 6 -> cluster.loss = 0.3;
        case 7 -> cluster.maxDelayMillis = 1 + cluster.random.nextInt(800);
        case 8 -> a.propose("promote " + b.address);
        case 9 -> a.propose(b.pe == 0 ? "stay" : "remove " + b.address);
        case 10, 11 -> a.propose("add " + b.pe + " " + b.address);
        default -> a.propose(cluster.nextCommand());
      }
      cluster.run(cluster.random.nextInt(300));
    }
    return cluster;
  }
}
