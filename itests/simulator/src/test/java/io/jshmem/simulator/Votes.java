package io.jshmem.simulator;

import static io.jshmem.simulator.Property.SAME_DECISION;
import static io.jshmem.simulator.Scheduler.MILLIS;
import static io.jshmem.simulator.Scheduler.SECONDS;

import io.jshmem.control.Command;
import io.jshmem.control.Decision;
import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The programs come to agreements: those of a team, and those of all that are active. */
final class Votes implements Workload {
  private record Learnt(Decision decision, LogTree.Entry entry) {}

  private final World world;
  private final Function<Member, Node> nodes;
  private final Requests requests;

  /** By a team's topic, and for the agreements of all by each vote in them. */
  private final Map<String, Learnt> decisions = new HashMap<>();

  private final Set<Node> waitingForAll = new HashSet<>();
  private int topics;

  Votes(World world, Function<Member, Node> nodes) {
    this.world = world;
    this.nodes = nodes;
    this.requests = new Requests(world);
  }

  @Override
  public void perform(Node node) {
    if (world.chance(0.5)) {
      agreeAsTeam(node, 2 * SECONDS, () -> {});
    } else {
      for (Member member : node.state().memberTable().living().toList()) {
        Node voter = nodes.apply(member);
        voter.after(world.spread(MILLIS, 2 * SECONDS), () -> voteWithAll(voter));
      }
    }
  }

  @Override
  public void probe(Node node, Runnable success) {
    agreeAsTeam(node, 10 * MILLIS, success);
  }

  @Override
  public List<String> unanswered() {
    boolean haveAllVoted =
        waitingForAll.stream()
            .filter(Node::isActing)
            .anyMatch(
                any ->
                    any.state()
                        .memberTable()
                        .living()
                        .map(nodes)
                        .filter(Node::isActing)
                        .allMatch(waitingForAll::contains));
    return haveAllVoted ? List.of("the agreement of all") : requests.unanswered();
  }

  private void agreeAsTeam(Node node, long longestDelay, Runnable success) {
    String topic = "team" + ++topics;
    List<Member> team =
        node.state()
            .memberTable()
            .living()
            .filter(member -> nodes.apply(member).isActing())
            .filter(member -> member.id().equals(node.id()) || world.chance(0.6))
            .toList();
    List<MemberId> ids = team.stream().map(Member::id).toList();
    for (Member member : team) {
      Node voter = nodes.apply(member);
      voter.after(
          world.spread(MILLIS, longestDelay),
          () -> voteInTeam(voter, topic, ids, voter == node ? success : () -> {}));
    }
  }

  private void voteInTeam(Node voter, String topic, List<MemberId> team, Runnable success) {
    if (!voter.isActing()) {
      return;
    }
    requests.await(
        voter,
        topic,
        voter.control().proposer().request(new Command.Vote(topic, team, voter.name())),
        reply -> {
          Decision decision = Decision.decode(reply);
          if (decision.isComplete()) {
            world.reach(Situation.AGREEMENT_COMPLETE);
            List<MemberId> voted = decision.votes().stream().map(Decision.Vote::voter).toList();
            SAME_DECISION.check(voted.equals(team), "%s is complete with only %s", topic, voted);
            compare(voter, topic, decision);
            success.run();
          } else {
            // Whoever votes after the failure is answered at once, without the earlier votes.
            world.reach(Situation.AGREEMENT_BROKEN);
            compare(voter, topic, new Decision(false, List.of()));
          }
        });
  }

  private void voteWithAll(Node voter) {
    if (!voter.isActing() || !waitingForAll.add(voter)) {
      return;
    }
    Decision.Vote own = new Decision.Vote(voter.id(), "vote" + ++topics);
    voter.when(
        voter.control().proposer().request(new Command.Vote("all", List.of(), own.value())),
        reply -> {
          waitingForAll.remove(voter);
          Decision decision = Decision.decode(reply);
          SAME_DECISION.check(
              !voter.isActing() || (decision.isComplete() && decision.votes().contains(own)),
              "%s is not in %s",
              own,
              decision);
          decision.votes().forEach(vote -> compare(voter, vote.value(), decision));
        },
        failure -> Workload.expectRefusal(world, failure));
  }

  private void compare(Node voter, String key, Decision decision) {
    Learnt first = decisions.putIfAbsent(key, new Learnt(decision, voter.place()));
    SAME_DECISION.check(
        first == null
            || first.decision.equals(decision)
            || first.entry.isDropped()
            || voter.place().isDropped(),
        "%s ends as %s for %s, and otherwise for another",
        key,
        decision,
        voter);
  }
}
