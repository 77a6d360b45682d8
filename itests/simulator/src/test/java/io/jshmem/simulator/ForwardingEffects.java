package io.jshmem.simulator;

import io.jshmem.control.Command;
import io.jshmem.control.Effects;
import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import io.jshmem.control.Round;
import java.util.List;
import java.util.function.Consumer;

/** A PE of which a subclass changes a part. */
class ForwardingEffects implements Effects {
  private final Effects effects;

  ForwardingEffects(Effects effects) {
    this.effects = effects;
  }

  @Override
  public void onMembers(List<Member> members) {
    effects.onMembers(members);
  }

  @Override
  public void perform(Round round, Consumer<Command.StepDone> report) {
    effects.perform(round, report);
  }

  @Override
  public void finishRound() {
    effects.finishRound();
  }

  @Override
  public void onMajority(boolean hasMajority) {
    effects.onMajority(hasMajority);
  }

  @Override
  public boolean hasEnded(Member member) {
    return effects.hasEnded(member);
  }

  @Override
  public Link link(Member member) {
    return effects.link(member);
  }

  @Override
  public boolean isFenced(Member member) {
    return effects.isFenced(member);
  }

  @Override
  public Member.Status departure(MemberId member) {
    return effects.departure(member);
  }
}
