package io.jshmem.consensus.raft;

import io.jshmem.consensus.raft.NodeMessage.RecoveryReport;
import io.microraft.RaftConfig;
import io.microraft.RaftEndpoint;
import io.microraft.RaftNode;
import io.microraft.RaftRole;
import io.microraft.impl.RaftNodeImpl;
import io.microraft.impl.state.FollowerState;
import io.microraft.model.log.LogEntry;
import io.microraft.model.message.AppendEntriesFailureResponse;
import io.microraft.model.message.AppendEntriesRequest;
import io.microraft.model.message.AppendEntriesSuccessResponse;
import io.microraft.model.message.PreVoteRequest;
import io.microraft.model.message.PreVoteResponse;
import io.microraft.model.message.RaftMessage;
import io.microraft.statemachine.StateMachine;
import io.microraft.transport.Transport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * This voter's part in one MicroRaft group. A group has fixed voters and lives in memory. It ends
 * with the entry that changes the voters or fills its log, so it needs neither MicroRaft's
 * membership changes nor its snapshots. Its entry {@code i} is the job's entry {@code base + i}.
 */
final class RaftGroup {
  static final int MAX_ENTRIES = 8192;
  private static final int MAX_BYTES = 16 << 20;
  private static final int LEADER_TIMEOUT_MILLIS = 1500;
  private static final int ELECTION_TIMEOUT_MILLIS = 300;

  /** Voters stand for election this far apart, so that they seldom split the vote. */
  private static final int STAGGER_MILLIS = 50;

  /**
   * How often to retry an election, since the others refuse until they too know that the leader
   * died.
   */
  private static final int EARLY_CAMPAIGNS = 3;

  private static final byte[] NO_OP = {};

  private final Position base;
  private final List<String> voters;
  private final String self;
  private final RaftPeers peers;
  private final SoleProposer proposer;
  private final RaftScheduler scheduler = new RaftScheduler();
  private final RaftNodeImpl node;
  private final ArrayDeque<RaftEntry> committed = new ArrayDeque<>();
  private final RepeatFilter repeats = new RepeatFilter();
  private long taken;
  private long committedBytes;
  private int appendingTerm;
  private long appendedBytes;
  private boolean isHoldingBackElection;

  /** The message that MicroRaft is handling. */
  private NodeMessage.@Nullable Raft handled;

  private int campaignsLeft;
  private long campaignAt;

  RaftGroup(
      Position base, List<String> voters, RaftPeers peers, SoleProposer proposer, Random random) {
    this.base = base;
    this.voters = voters;
    this.self = peers.self();
    this.peers = peers;
    this.proposer = proposer;
    List<RaftEndpoint> endpoints = new ArrayList<>();
    voters.forEach(address -> endpoints.add(new Voter(address)));
    if (voters.size() % 2 == 0) {
      // With an even number of voters, MicroRaft commits with half of them. An extra voter that
      // never answers makes it need a true majority, so the leader's side of an even split stops
      // too.
      endpoints.add(new Voter(""));
    }
    Callbacks callbacks = new Callbacks();
    // Only the implementation shows the log's uncommitted end, and lets us speed up elections.
    node =
        (RaftNodeImpl)
            RaftNode.newBuilder()
                .setGroupId(base)
                .setLocalEndpoint(new Voter(self))
                .setInitialGroupMembers(endpoints)
                .setConfig(config(voters.indexOf(self)))
                .setExecutor(scheduler)
                .setClock(scheduler)
                .setRandom(random)
                .setTransport(callbacks)
                .setStateMachine(callbacks)
                .build();
  }

  private static RaftConfig config(int rank) {
    long electionMillis = ELECTION_TIMEOUT_MILLIS + (long) rank * STAGGER_MILLIS;
    return RaftConfig.newBuilder()
        .setLeaderHeartbeatPeriodSecs(1)
        .setLeaderHeartbeatTimeoutSecs(LEADER_TIMEOUT_MILLIS * RaftScheduler.SPEED / 1000)
        .setLeaderElectionTimeoutMillis(electionMillis * RaftScheduler.SPEED)
        .setMaxPendingLogEntryCount(MAX_ENTRIES)
        .setCommitCountToTakeSnapshot(2 * MAX_ENTRIES)
        .setRaftNodeReportPublishPeriodSecs(Integer.MAX_VALUE)
        .build();
  }

  /** Starts the node. One voter stands for election at once, and the others only if that fails. */
  void start(boolean standsFirst, long now) {
    scheduler.setTime(now);
    isHoldingBackElection = !standsFirst;
    var _ = node.start();
    scheduler.runTasks();
    isHoldingBackElection = false;
  }

  Position base() {
    return base;
  }

  /** Returns the index in the job's log of this voter's last entry, committed or not. */
  long lastIndex() {
    return base.index() + lastLogIndex();
  }

  int term() {
    return node.state().term();
  }

  boolean isLeader() {
    return node.state().role() == RaftRole.LEADER;
  }

  @Nullable String leader() {
    return node.getLeaderEndpoint() instanceof Voter leader ? leader.address() : null;
  }

  boolean isDue(long now) {
    return scheduler.isDue(now) || (campaignsLeft > 0 && now >= campaignAt);
  }

  void setTime(long now) {
    scheduler.setTime(now);
  }

  /** Runs the timers that are due, and replaces a leader that is known to be gone. */
  void runTimers(long now, Predicate<String> isGone) {
    scheduler.runTimers();
    String leader = leader();
    if (leader != null && !leader.equals(self) && isGone.test(leader)) {
      scheduler.expireHeartbeats();
      node.leader(null);
      campaignsLeft = EARLY_CAMPAIGNS;
      campaignAt =
          now
              + (long) STAGGER_MILLIS
                  * voters.stream().filter(isGone.negate()).toList().indexOf(self);
    } else if (leader != null || node.state().role() != RaftRole.FOLLOWER) {
      campaignsLeft = 0;
    }
    if (campaignsLeft > 0 && now >= campaignAt) {
      campaignsLeft--;
      campaignAt = now + 2 * STAGGER_MILLIS;
      node.runPreVote();
    }
  }

  void handle(NodeMessage.Raft raft) {
    RaftMessage message = raft.message();
    // MicroRaft would count a late answer from an earlier term as a copy of this term's entries.
    boolean isAnswer =
        message instanceof AppendEntriesSuccessResponse
            || message instanceof AppendEntriesFailureResponse;
    if (isAnswer && message.getTerm() < term()) {
      return;
    }
    if (message instanceof AppendEntriesFailureResponse failure
        && isLeader()
        && message.getTerm() == term()) {
      FollowerState follower = node.state().leaderState().getFollowerState(failure.getSender());
      long next = failure.getExpectedNextIndex();
      if (next < follower.nextIndex() && next - 1 > follower.matchIndex()) {
        follower.nextIndex(next);
      }
    }
    // MicroRaft ignores a later term in a refused pre-vote. If the voter with that term has
    // the shorter log, the two would refuse each other for ever. A refusal may also just echo
    // the proposed term, which is this term plus one.
    if (message instanceof PreVoteResponse refusal
        && !refusal.isGranted()
        && refusal.getTerm() > term() + 1
        && node.state().role() == RaftRole.FOLLOWER) {
      node.toFollower(refusal.getTerm());
    }
    handled = raft;
    node.handle(message);
    scheduler.runTasks();
    handled = null;
  }

  /**
   * MicroRaft's leader goes back one entry per round trip to find where a follower's log matches,
   * and commits nothing meanwhile if it needs that follower. Committed entries always match. So the
   * follower names the request that is one step short of those, and {@link #handle} jumps there.
   */
  private RaftMessage withCommitHint(AppendEntriesFailureResponse failure) {
    return node.getModelFactory()
        .createAppendEntriesFailureResponseBuilder()
        .setGroupId(base)
        .setSender(failure.getSender())
        .setTerm(failure.getTerm())
        .setFlowControlSequenceNumber(failure.getFlowControlSequenceNumber())
        .setExpectedNextIndex(node.state().commitIndex() + 2)
        .build();
  }

  /**
   * MicroRaft limits only the number of entries in a request. It sends the rest when the first are
   * confirmed. A repeat that is held back goes as a mere heartbeat.
   */
  private RaftMessage withFirstBatch(AppendEntriesRequest request, RaftEndpoint target) {
    List<LogEntry> entries = request.getLogEntries();
    int count = 0;
    long bytes = 0;
    while (count < entries.size() && bytes < NodeMessage.BATCH_BYTES) {
      bytes += RaftEntry.weight((byte[]) entries.get(count++).getOperation());
    }
    Object key = List.of(target, request.getTerm(), request.getPreviousLogIndex());
    if (!repeats.admits(key, bytes, scheduler.millis() / RaftScheduler.SPEED)) {
      count = 0;
    }
    int lastTerm = count == 0 ? request.getPreviousLogTerm() : entries.get(count - 1).getTerm();
    long commitIndex =
        isCommittedOnArrival(lastTerm)
            ? Math.max(request.getCommitIndex(), request.getPreviousLogIndex() + count)
            : request.getCommitIndex();
    return node.getModelFactory()
        .createAppendEntriesRequestBuilder()
        .setGroupId(base)
        .setSender(request.getSender())
        .setTerm(request.getTerm())
        .setPreviousLogTerm(request.getPreviousLogTerm())
        .setPreviousLogIndex(request.getPreviousLogIndex())
        .setCommitIndex(commitIndex)
        .setFlowControlSequenceNumber(request.getFlowControlSequenceNumber())
        .setLogEntries(entries.subList(0, count))
        .build();
  }

  /**
   * Of up to three voters, the leader and one follower are a majority. So an entry of the leader's
   * own term is committed once it arrives, and the follower can apply it a round trip sooner.
   */
  private boolean isCommittedOnArrival(int entryTerm) {
    return voters.size() <= 3 && entryTerm == term();
  }

  /** Returns whether a request only tells a follower of a commit that it knows of already. */
  private boolean isNeedless(RaftMessage message) {
    return handled != null
        && handled.message() instanceof AppendEntriesSuccessResponse
        && message instanceof AppendEntriesRequest request
        && request.getLogEntries().isEmpty()
        && request.getPreviousLogIndex() == lastLogIndex()
        && request.getFlowControlSequenceNumber() == 0
        && isCommittedOnArrival(request.getPreviousLogTerm());
  }

  private void post(String address, RaftMessage message) {
    String sole = proposer.address();
    boolean isForSole =
        message instanceof AppendEntriesRequest request
            && voters.size() <= 3
            && voters.contains(sole)
            && !sole.equals(self)
            && !isFull(lastLogIndex(), appendedBytes)
            && request.getPreviousLogIndex() + request.getLogEntries().size() == lastLogIndex();
    boolean canWait =
        message instanceof AppendEntriesSuccessResponse
            ? handled != null && handled.answerCanWait()
            : isForSole && !address.equals(sole);
    NodeMessage raft = new NodeMessage.Raft(base, isForSole && !canWait, message);
    if (canWait) {
      peers.sendLater(address, raft);
    } else {
      peers.send(address, raft);
    }
  }

  private long lastLogIndex() {
    return node.state().log().lastLogOrSnapshotIndex();
  }

  /** On the leader: appends a command, unless the group's last entry is under way already. */
  boolean append(byte[] command) {
    if (appendingTerm != term()) {
      appendingTerm = term();
      appendedBytes = 0;
    }
    if (isFull(lastLogIndex(), appendedBytes)) {
      return false;
    }
    appendedBytes += command.length;
    node.state()
        .log()
        .appendEntry(
            node.getModelFactory()
                .createLogEntryBuilder()
                .setTerm(term())
                .setIndex(lastLogIndex() + 1)
                .setOperation(command)
                .build());
    return true;
  }

  /** Sends what was appended. MicroRaft's own call would send the first entry of a batch alone. */
  void replicate() {
    if (!node.tryAdvanceCommitIndex()) {
      node.broadcastAppendEntriesRequest();
    }
  }

  /** Returns the committed entry that follows an index of the job's log, if there is one. */
  @Nullable RaftEntry takeCommitted(long applied) {
    for (RaftEntry entry = committed.poll(); entry != null; entry = committed.poll()) {
      if (base.index() + ++taken > applied) {
        return entry;
      }
    }
    return null;
  }

  /** Returns the log's end and its entries after an index of the job's log, committed or not. */
  RecoveryReport report(long round, long applied) {
    var log = node.state().log();
    List<RaftEntry> tail = new ArrayList<>();
    long bytes = 0;
    for (long index = 1; index <= log.lastLogOrSnapshotIndex(); index++) {
      byte[] command = (byte[]) log.getLogEntry(index).getOperation();
      bytes += command.length;
      if (base.index() + index > applied) {
        tail.add(new RaftEntry(command, isFull(index, bytes), false));
      }
    }
    return new RecoveryReport(
        round, log.lastLogOrSnapshotTerm(), log.lastLogOrSnapshotIndex(), tail);
  }

  private static boolean isFull(long entries, long bytes) {
    return entries >= MAX_ENTRIES || bytes >= MAX_BYTES;
  }

  /** MicroRaft swallows what its callbacks throw, so the entries are only queued here. */
  private final class Callbacks implements Transport, StateMachine {
    @Override
    public void send(RaftEndpoint target, RaftMessage message) {
      if (isReachable(target)
          && !isNeedless(message)
          && !(isHoldingBackElection && message instanceof PreVoteRequest)) {
        RaftMessage sent =
            switch (message) {
              case AppendEntriesRequest request -> withFirstBatch(request, target);
              case AppendEntriesFailureResponse failure -> withCommitHint(failure);
              default -> message;
            };
        post(((Voter) target).address(), sent);
      }
    }

    @Override
    public boolean isReachable(RaftEndpoint endpoint) {
      return !((Voter) endpoint).address().isEmpty();
    }

    @Override
    public Object runOperation(long index, Object operation) {
      byte[] command = (byte[]) operation;
      committedBytes += command.length;
      committed.add(new RaftEntry(command, isFull(index, committedBytes), false));
      return NO_OP;
    }

    @Override
    public Object getNewTermOperation() {
      return NO_OP;
    }

    @Override
    public void takeSnapshot(long index, Consumer<Object> chunks) {
      throw new IllegalStateException("a group ends before its first snapshot");
    }

    @Override
    public void installSnapshot(long index, List<Object> chunks) {
      throw new IllegalStateException("a group ends before its first snapshot");
    }
  }
}
