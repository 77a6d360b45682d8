package io.jshmem.simulator;

import static io.jshmem.simulator.Property.ONE_HOLDER;

import io.jshmem.control.Command;
import io.jshmem.control.Entries;
import io.jshmem.control.JobState;
import io.jshmem.control.Member;
import io.jshmem.control.RequestId;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Traces each new entry, counts what it brings about, and checks the leases against it. */
final class LogWatcher implements LogTree.Listener {
  private final World world;
  private final Cluster cluster;
  private final Consumer<Member> onExpulsion;
  private final Set<RequestId> requests = new HashSet<>();

  LogWatcher(Cluster cluster, Consumer<Member> onExpulsion) {
    this.world = cluster.world();
    this.cluster = cluster;
    this.onExpulsion = onExpulsion;
  }

  @Override
  public void onEntry(LogTree.Entry before, LogTree.Entry entry, Node node) {
    JobState state = node.state();
    if (before.index() == 0) {
      requests.clear();
    }
    Command command = entry.command().length == 0 ? null : Entries.command(entry.command());
    if (command != null && !(command instanceof Command.Heartbeat)) {
      world.trace("  entry %d: %s", entry.index(), entry);
      RequestId request = Entries.request(entry.command());
      if (request.sequence() > 0 && !requests.add(request)) {
        world.reach(Situation.COMMAND_ENTERED_TWICE);
      }
      if (command instanceof Command.StepTimedOut) {
        world.reach(Situation.STEP_TIMED_OUT);
      }
    }
    boolean hasChanged = !before.members().equals(entry.members());
    if (hasChanged) {
      entry.members().forEach(member -> compare(before.members().get(member.pe()), member));
      world.trace("  voters: %s", state.memberTable().voters().map(Member::pe).toList());
      if (cluster.run().tree().hasDeadMajority(before)) {
        world.reach(Situation.VOTER_MAJORITY_DEAD);
      }
    }
    if ((hasChanged || command instanceof Command.Fenced) && state.isFenced()) {
      entry.members().stream().filter(Member::hasFailed).forEach(this::checkHasNoLease);
    }
  }

  private void compare(Member before, Member member) {
    if (member.isVoter() && !before.isVoter()) {
      world.reach(Situation.VOTER_REPLACED);
    }
    if (member.status() == before.status() && member.id().equals(before.id())) {
      return;
    }
    Node node = cluster.run().nodeOf(member);
    world.trace("  %s is %s %s", node, member.status(), member.cause());
    if (member.status() == Member.Status.ENDED && node.hasEnded()) {
      world.reach(Situation.CERTAIN_DEATH);
    }
    if (member.status() == Member.Status.EXPELLED) {
      world.reach(
          member.cause().startsWith("was not heard")
              ? Situation.EXPELLED_BY_MAJORITY
              : member.cause().startsWith("has lost its link")
                  ? Situation.EXPELLED_FOR_BROKEN_LINK
                  : Situation.EXPELLED_WHILE_JOINING);
      if (node.pe().isPaused()) {
        world.reach(Situation.EXPELLED_WHILE_PAUSED);
      }
      onExpulsion.accept(member);
    }
  }

  private void checkHasNoLease(Member failed) {
    Node node = cluster.run().nodeOf(failed);
    ONE_HOLDER.check(
        !node.isActing() || !node.control().lease().isValid() || node.place().isDropped(),
        "what %s held may go to others now, and it still has a lease",
        node);
  }
}
