package io.jshmem.consensus.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.consensus.raft.Cluster.Node;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The log after its majority is lost. Node 0 leads at first. */
@Timeout(120)
class RecoveryTest {
  private static Cluster working(long seed, int voters, int nonVoters) {
    Cluster cluster = new Cluster(seed, voters, nonVoters);
    cluster.assertWorking(cluster.nodes);
    return cluster;
  }

  @Test
  void oneOfTwoVotersGoesOnOnlyWhenAMemberVouchesForTheOther() {
    Cluster cluster = working(1, 2, 1);
    cluster.node(0).close();
    cluster.assertStalled(cluster.living());
    cluster.node(2).log.confirmDead(cluster.node(0).member());
    cluster.assertWorking(cluster.living());
    assertThat(cluster.node(2).machine.has("remove e0")).isTrue();
  }

  @Test
  void aPeThatStartsAgainVouchesForItsLastIncarnationUnlessThatMayLive() {
    Cluster cluster = working(1, 2, 0);
    cluster.cut(List.of(cluster.node(0)), List.of(cluster.node(1)));
    Node again = cluster.join(0, cluster.node(1));
    cluster.assertStalled(List.of(cluster.node(1), again));
    cluster.node(0).close();
    cluster.heal();
    cluster.commit(again, "add 0 " + again.address);
    cluster.assertWorking(cluster.living());
    assertThat(again.isMember()).isTrue();
  }

  @Test
  void aNodeThatAwaitsARecoveryWhichIsLongOverFollowsTheLaterGroup() {
    Cluster cluster = working(1, 2, 1);
    Node expelled = cluster.node(2);
    Node heir = cluster.join(3, cluster.node(1));
    cluster.cut(List.of(expelled), cluster.nodes);
    cluster.node(0).close();
    expelled.log.confirmDead(cluster.node(0).member());
    cluster.node(1).log.confirmDead(cluster.node(0).member());
    for (String change : List.of("add 3 e3", "expel e2", "promote e3", "remove e1")) {
      cluster.commit(heir, change);
    }
    cluster.node(1).vanish();
    cluster.run(2000);
    cluster.heal();
    cluster.await("it sees its removal", () -> !expelled.isMember());
    cluster.assertWorking(List.of(heir));
  }

  @Test
  void aJoinerThatFindsALeaderDoesNotLeadAnExpelledMemberToGoOnAlone() {
    Cluster cluster = working(1, 3, 0);
    Node expelled = cluster.node(2);
    Node heir = cluster.join(3, cluster.node(0));
    cluster.cut(List.of(expelled), cluster.nodes);
    cluster.commit(heir, "add 3 e3");
    for (String change : List.of("remove e2", "promote e3", "remove e0", "remove e1")) {
      cluster.commit(heir, change);
    }
    cluster.node(0).close();
    cluster.node(1).close();
    cluster.heal();
    cluster.cut(List.of(expelled), List.of(heir));
    Node first = cluster.join(0, expelled, heir);
    cluster.join(1, expelled, heir);
    cluster.run(3000);
    cluster.assertOneHistory(cluster.living());
    cluster.assertWorking(List.of(heir, first));
  }

  @Test
  void whatOnlyTheLostLeaderKnewToBeCommittedSurvives() {
    Cluster cluster = working(1, 4, 0);
    cluster.node(0).propose("last");
    cluster.run(2);
    cluster.nodes.forEach(node -> cluster.cutOneWay(cluster.node(0), node));
    cluster.run(100);
    assertThat(cluster.nodes)
        .filteredOn(node -> node.machine.has("last"))
        .containsExactly(cluster.node(0));
    for (Node lost : List.of(cluster.node(0), cluster.node(3))) {
      lost.vanish();
      cluster.node(1).log.confirmDead(lost.member());
    }
    cluster.assertWorking(cluster.living());
    cluster.assertOneHistory(cluster.nodes);
  }

  @Test
  void whatOnlyTheLostFollowerKnewToBeCommittedSurvives() {
    Cluster cluster = working(1, 2, 0);
    cluster.cutOneWay(cluster.node(1), cluster.node(0));
    cluster.node(0).propose("last");
    cluster.run(5000);
    assertThat(cluster.nodes)
        .filteredOn(node -> node.machine.has("last"))
        .containsExactly(cluster.node(1));
    cluster.node(1).vanish();
    cluster.node(0).log.confirmDead(cluster.node(1).member());
    cluster.assertWorking(cluster.living());
    cluster.assertOneHistory(cluster.nodes);
  }

  @Test
  void theLastOfThreeVotersWaitsUntilBothOthersAreVouchedFor() {
    Cluster cluster = working(1, 3, 0);
    cluster.node(0).vanish();
    cluster.node(1).vanish();
    cluster.node(2).log.confirmDead(cluster.node(0).member());
    cluster.assertStalled(cluster.living());
    cluster.node(2).log.confirmDead(cluster.node(1).member());
    cluster.assertWorking(cluster.living());
    assertThat(cluster.node(2).machine.members()).hasSize(1);
  }

  @Test
  void oneOfTwoKilledVotersThatStartsAgainGetsTheJobGoing() {
    Cluster cluster = working(1, 3, 0);
    cluster.node(0).close();
    cluster.node(1).close();
    cluster.assertStalled(cluster.living());
    Node again = cluster.join(1, cluster.node(2));
    cluster.commit(again, "add 1 " + again.address);
    cluster.assertWorking(cluster.living());
  }

  @Test
  void nonVotersGoOnWithAllThatAnyOfThemHasApplied() {
    Cluster cluster = working(1, 1, 3);
    cluster.cut(List.of(cluster.node(1), cluster.node(2)), cluster.nodes);
    cluster.commit(cluster.node(3), "last");
    cluster.node(0).close();
    cluster.heal();
    cluster.node(3).isPaused = true;
    cluster.node(2).log.confirmDead(cluster.node(0).member());
    cluster.assertStalled(List.of(cluster.node(1), cluster.node(2)));
    cluster.heal();
    cluster.assertWorking(cluster.living());
    assertThat(cluster.node(1).machine.has("last")).isTrue();
  }

  @Test
  void aJoinerThatFollowedADroppedHistoryTakesTheMembersOne() {
    Cluster cluster = working(1, 1, 1);
    Node joiner = cluster.join(2, cluster.node(0));
    cluster.commit(joiner);
    cluster.cut(List.of(cluster.node(1)), cluster.nodes);
    cluster.commit(joiner, "add 2 " + joiner.address);
    cluster.node(0).vanish();
    cluster.node(1).log.confirmDead(cluster.node(0).member());
    cluster.commit(cluster.node(1));
    cluster.heal();
    cluster.assertWorking(List.of(cluster.node(1), joiner));
    assertThat(joiner.isMember()).isFalse();
  }

  @Test
  void aVoterThatIsEvictedWhileItLivesLearnsOfItsRemoval() {
    for (int voters = 2; voters <= 3; voters++) {
      Cluster cluster = working(1, voters, 0);
      cluster.node(1).log.confirmDead(cluster.node(0).member());
      cluster.await("it sees its removal", () -> !cluster.node(0).isMember());
      cluster.assertWorking(cluster.nodes.subList(1, voters));
      cluster.assertOneHistory(cluster.nodes);
    }
  }

  @Test
  void survivorsKeepOneHistoryThroughLossDelayAndFurtherDeaths() {
    for (int seed = 0; seed < Integer.getInteger("seeds", 75); seed++) {
      Cluster cluster = new Cluster(seed, 1 + seed % 5, 1 + seed / 5 % 3);
      cluster.loss = cluster.random.nextInt(3) * 0.1;
      cluster.maxDelayMillis = 1 + cluster.random.nextInt(150);
      cluster.run(2000);
      List<Node> dead = new ArrayList<>();
      for (int step = 0; step < 100; step++) {
        List<Node> living = cluster.living();
        Node any = living.get(cluster.random.nextInt(living.size()));
        switch (cluster.random.nextInt(24)) {
          case 0, 1 -> {
            // The first is the likeliest to lead, or to coordinate.
            Node victim = cluster.random.nextBoolean() ? living.getFirst() : any;
            if (living.size() > 2) {
              if (cluster.random.nextBoolean()) {
                victim.close();
              } else {
                victim.vanish();
              }
              dead.add(victim);
            }
          }
          case 2, 3, 4, 5 -> dead.forEach(node -> any.log.confirmDead(node.member()));
          case 6 -> any.propose("promote " + any.address);
          default -> any.propose(cluster.nextCommand());
        }
        cluster.run(cluster.random.nextInt(60));
        cluster.assertOneHistory(cluster.living());
      }
      cluster.heal();
      dead.forEach(node -> cluster.living().getLast().log.confirmDead(node.member()));
      cluster.assertWorking(cluster.living());
      assertThat(cluster.living()).allMatch(Node::isMember).allMatch(e -> e.machine.restores == 0);
    }
  }
}
