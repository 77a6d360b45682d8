package io.jshmem.control;

import io.jshmem.spi.StateMachine;
import java.util.List;

/** The {@link JobState} as a {@code consensus} component sees it. */
final class StateMachineAdapter implements StateMachine {
  private final JobState state;
  private List<?> source = List.of();
  private List<Member> members = List.of();

  StateMachineAdapter(JobState state) {
    this.state = state;
  }

  static Member of(io.jshmem.control.Member member) {
    return new Member(member.pe(), member.id().incarnation(), member.address(), member.isVoter());
  }

  @Override
  public long index() {
    return state.index();
  }

  @Override
  public void apply(long index, byte[] command) {
    state.apply(index, command);
  }

  @Override
  public boolean isCollectingReports() {
    return state.isCollectingReports();
  }

  @Override
  public Snapshot snapshot() {
    return new JobSnapshot(state);
  }

  @Override
  public Restore restore() {
    return new JobSnapshot.Builder(state);
  }

  @Override
  public long bytes() {
    return state.objects().bytes();
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // The table makes a new list for each change.
  public List<Member> members() {
    if (source != state.memberTable().all()) {
      source = state.memberTable().all();
      members = state.memberTable().living().map(StateMachineAdapter::of).toList();
    }
    return members;
  }

  @Override
  public List<String> expelled() {
    return state.memberTable().all().stream()
        .filter(member -> member.status() == io.jshmem.control.Member.Status.EXPELLED)
        .map(io.jshmem.control.Member::address)
        .toList();
  }

  @Override
  public byte[] removal(Member member) {
    MemberId id = new MemberId(member.pe(), member.incarnation());
    return LogEntry.unnumbered(MemberId.NOBODY, new Command.Ended(id, "has ended")).encode();
  }
}
