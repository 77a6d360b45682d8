package io.jshmem.control;

import java.util.List;
import java.util.Map;

/** What an entry of the log asks of the {@link JobState}. */
@SuppressWarnings("ArrayRecordComponent") // Commands are never compared.
public sealed interface Command {
  /** A command for which a {@link Round} is held. */
  sealed interface Subject extends Command {}

  /**
   * A sign of life. Once its sender has applied it, it has a lease from the time of sending.
   *
   * @param sentAt by the sender's clock, which means nothing to the others
   */
  record Heartbeat(long sentAt, long leaseNanos) implements Command {}

  /**
   * Replaces what the sender has said of the others.
   *
   * @param silent those that it does not hear at present
   * @param disconnected those whose routes it has given up for good
   */
  record Suspect(List<MemberId> silent, List<MemberId> disconnected) implements Command {}

  /** Asks to expel one end of the sender's link to another member, if that is still broken. */
  record Arbitrate(MemberId other) implements Command {}

  /** States that a member is certain to do nothing more. The cause follows "PE 2". */
  record Ended(MemberId member, String cause) implements Command {}

  /** States that a member has closed, or is gone after that. */
  record Departed(MemberId member, Member.Status status) implements Command {}

  /** The sender uses no member that was out by this index, and their leases have run out. */
  record Fenced(long index) implements Command {}

  /** Asks for a round that changes settings or transports. The reply is an error, or empty. */
  record Reconfigure(Cause cause, Map<String, String> changes) implements Subject {}

  /** The sender has done a step of a round, or with an error could not. */
  record StepDone(long step, Map<String, String> report, String error) implements Command {}

  /** A step has taken too long. */
  record StepTimedOut(long step) implements Command {}

  /**
   * A PE asks to rejoin. It repeats this until it is in, which also shows that it lives.
   *
   * @param ticket tells this attempt from all others
   * @param report what the members need of it, once it has caught up, and else empty
   */
  record Join(int pe, String ticket, String host, String address, Map<String, String> report)
      implements Subject {}

  /** A PE gives up its attempt to rejoin. */
  record Withdraw(String ticket) implements Command {}

  /**
   * The sender has come to an agreement among some members. The reply is a {@link Decision}.
   *
   * @param voters all of them, or none for all that are active
   */
  record Vote(String topic, List<MemberId> voters, String value) implements Command {}

  /** A command of the state machine's {@link Extension}. */
  record Extended(byte[] bytes) implements Command {}
}
