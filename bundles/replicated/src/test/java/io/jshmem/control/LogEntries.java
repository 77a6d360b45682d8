package io.jshmem.control;

/** Lets the tests apply commands, whose format in the log is this package's own. */
public final class LogEntries {
  private LogEntries() {}

  public static void apply(JobState state, int pe, Command command) {
    MemberId sender = state.memberTable().get(pe).id();
    state.apply(state.index() + 1, LogEntry.unnumbered(sender, command).encode());
  }

  /** Makes a PE a member of an open job. */
  public static void admit(JobState state, int pe, String host) {
    MemberTable members = state.memberTable();
    members.admit(
        new Member(members.nextId(pe), host, "at " + pe, Member.Status.ACTIVE, false, ""));
  }
}
