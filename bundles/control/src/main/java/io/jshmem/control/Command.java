package io.jshmem.control;

import java.util.List;
import java.util.Map;

/** What an entry of the log asks of the {@link JobState}. */
@SuppressWarnings("ArrayRecordComponent") // Commands are never compared.
public sealed interface Command {
  /** A command that starts a {@link Round}. */
  sealed interface Subject extends Command {}

  /**
   * A heartbeat. Once the sender has applied it, the sender holds a lease that counts from the time
   * of sending.
   *
   * @param sentAt by the sender's clock, which means nothing to the others
   * @param host in an open job, the listed host that the sender represents, or -1
   * @param seenIndex the last entry that the sender has applied, or -1 while it may not speak for
   *     that host yet
   */
  record Heartbeat(long sentAt, long leaseNanos, int host, long seenIndex) implements Command {}

  /**
   * Lists the members that the sender suspects, and replaces its previous list.
   *
   * @param silent the members that it does not hear at present
   * @param disconnected the members whose routes it has given up for good
   */
  record Suspect(List<MemberId> silent, List<MemberId> disconnected) implements Command {}

  /** Asks to expel one end of the sender's link to another member, if that is still broken. */
  record Arbitrate(MemberId other) implements Command {}

  /** States that a member has certainly stopped. In messages, the cause follows "PE 2". */
  record Ended(MemberId member, String cause) implements Command {}

  /** States that a member's program has closed, or that its runtime has then stopped too. */
  record Departed(MemberId member, Member.Status status) implements Command {}

  /**
   * States that the sender has fenced every member that had failed by this log index, and that
   * their leases have expired.
   */
  record Fenced(long index) implements Command {}

  /** Asks for a round that changes settings or transports. The reply is an error, or empty. */
  record Reconfigure(Cause cause, Map<String, String> changes) implements Subject {}

  /**
   * Reports that the sender has done a step of a round, or has failed to if the error is not empty.
   */
  record StepDone(long step, Map<String, String> report, String error) implements Command {}

  /** A step has taken too long. */
  record StepTimedOut(long step) implements Command {}

  /**
   * A PE asks to rejoin. It repeats the request until it is admitted, which also serves as its
   * heartbeat.
   *
   * @param attemptId unique to this attempt
   * @param report empty until the PE has caught up, and then what the members need to connect to it
   */
  record Join(int pe, String attemptId, String host, String address, Map<String, String> report)
      implements Subject {}

  /** A PE gives up its attempt to rejoin. */
  record Withdraw(String attemptId) implements Command {}

  /**
   * The sender's vote in an agreement among some members. The reply is a {@link Decision}.
   *
   * @param voters the members that must vote; an empty list means all active members
   */
  record Vote(String topic, List<MemberId> voters, String value) implements Command {}

  /** A command of the state machine's {@link Extension}. */
  record Extended(byte[] bytes) implements Command {}

  /** A command of the {@link ObjectState}. */
  record Update(byte[] bytes) implements Command {}

  /** Does nothing. Its empty reply shows that the sender has applied all entries before it. */
  record Barrier() implements Command {}
}
