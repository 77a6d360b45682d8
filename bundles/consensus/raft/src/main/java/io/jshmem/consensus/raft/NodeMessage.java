package io.jshmem.consensus.raft;

import io.microraft.model.message.RaftMessage;
import java.util.List;

/** The messages between the nodes of the log. {@link NodeMessageCodec} encodes them. */
@SuppressWarnings("ArrayRecordComponent")
sealed interface NodeMessage {
  /** A message carries no further entry or command once it has this many bytes of them. */
  int BATCH_BYTES = 128 << 10;

  /**
   * The sender's state, sent now and then and when it changes.
   *
   * @param joiningAs the PE that the sender wants to become, if it finds no leader; else -1
   * @param hearsYou whether the receiver's messages have arrived lately
   * @param subscribes whether the sender wants the receiver's status too
   * @param wantsReply whether it wants that at once
   * @param lost the addresses of members that will never act again
   */
  record Status(
      Position position,
      LeaderRoute route,
      int joiningAs,
      boolean isMember,
      boolean hearsYou,
      boolean subscribes,
      boolean wantsReply,
      List<String> lost)
      implements NodeMessage {}

  /** Commands on their way to the leader, which may be passed on {@code hopsLeft} more times. */
  record Proposals(int hopsLeft, List<byte[]> commands) implements NodeMessage {}

  /**
   * Asks for what follows a position. It is answered once, as soon as there is something.
   *
   * @param transfer that of the snapshot which the sender has begun to receive, or 0
   * @param part how many parts of that it has
   */
  record Fetch(Position position, long transfer, int part) implements NodeMessage {}

  /** Committed entries that follow a position. */
  record Entries(Position after, List<RaftEntry> entries) implements NodeMessage {}

  /**
   * A part of a snapshot.
   *
   * @param transfer rises with each snapshot that the sender begins
   * @param position the sender's, and in the last part the snapshot's
   * @param base where the group of that position began
   */
  record SnapshotPart(
      long transfer, int number, boolean isLast, Position position, Position base, byte[] bytes)
      implements NodeMessage {}

  /** Asks a voter for the end of its log; see {@link QuorumReads}. */
  record ReadRequest(long round) implements NodeMessage {}

  /** No entry after this index has been committed with the sender's vote. */
  record ReadReply(long round, long index) implements NodeMessage {}

  /**
   * MicroRaft's own message, within the group that began at {@code base}.
   *
   * @param answerCanWait see {@link SoleProposer}
   */
  record Raft(Position base, boolean answerCanWait, RaftMessage message) implements NodeMessage {}

  /**
   * Asks a node to stop its group for a {@link QuorumRecovery}, and to report if it is at a
   * position.
   */
  record RecoveryRequest(long round, Position position, List<String> lost) implements NodeMessage {}

  /** The end of the sender's Raft log, and its entries that follow the position asked for. */
  record RecoveryReport(long round, int lastTerm, long lastIndex, List<RaftEntry> tail)
      implements NodeMessage {}
}
