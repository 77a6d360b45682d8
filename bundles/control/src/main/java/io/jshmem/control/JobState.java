package io.jshmem.control;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All that the PEs of a job agree on: its members, its settings, the changes under way, its names
 * through an {@link Extension}, and its replicated objects. It is a pure function of the log's
 * entries, so every PE has the same. For one thread.
 */
public final class JobState {
  private final Extension extension;
  private final ObjectState objects;
  private final MemberTable members = new MemberTable();
  private final Sessions sessions = new Sessions();
  private final Suspicions suspicions = new Suspicions(members);
  private final Agreements agreements = new Agreements(members, this::reply);
  private final Rounds rounds = new Rounds(members, new RoundOutcomes());
  private long index = -1;
  private long controlChanges;

  /** The step on which the last entry has reported, or 0. It is not replicated. */
  private long reportedStep;

  /** Creates the state of a PE that rejoins, which is empty until its first snapshot. */
  public JobState(Extension extension, ObjectState objects) {
    this.extension = extension;
    this.objects = objects;
  }

  /** Creates the state of a new job of a fixed size. */
  public JobState(Extension extension, ObjectState objects, List<Member> initialMembers) {
    this(extension, objects);
    members.initialize(initialMembers);
    index = 0;
  }

  /**
   * Returns the state of a new open job, which has only its founder.
   *
   * @param listedHosts of how many hosts a majority must be up, or 0 for a job on one host
   */
  public static JobState open(
      Extension extension, ObjectState objects, Member founder, int size, int listedHosts) {
    JobState state = new JobState(extension, objects);
    state.members.initializeOpen(founder, size, listedHosts);
    state.index = 0;
    extension.onMembersChanged(state);
    return state;
  }

  public MemberTable memberTable() {
    return members;
  }

  /** Returns the parameters that were set on the running job. */
  public Map<String, String> settings() {
    return rounds.settings();
  }

  public Optional<Round> round() {
    return Optional.ofNullable(rounds.open());
  }

  /**
   * Returns whether a PE that rejoins is catching up or being admitted. The names must not change
   * meanwhile.
   */
  public boolean isAdmitting() {
    return rounds.isAdmitting();
  }

  /** Returns whether every member has fenced all failed ones, and their leases have expired. */
  public boolean isFenced() {
    return members.isFenced();
  }

  /** Keeps the reply to a request until its sender has collected it. */
  public void reply(RequestId request, byte[] reply) {
    if (members.isLiving(request.sender())) {
      sessions.reply(request, reply);
    }
  }

  /** Returns the index of the last entry, or -1 before the first snapshot. */
  public long index() {
    return index;
  }

  /**
   * Returns a number that changes with all but the use of replicated objects. It is not replicated.
   */
  public long controlChanges() {
    return controlChanges;
  }

  public void apply(long next, byte[] command) {
    index = next;
    reportedStep = 0;
    if (command.length > 0) {
      LogEntry entry = LogEntry.decode(command);
      MemberId sender = entry.request().sender();
      if (entry.command() instanceof Command.StepDone done) {
        reportedStep = done.step();
      }
      if (sender.equals(MemberId.NOBODY) || (members.isLiving(sender) && sessions.accept(entry))) {
        List<Member> before = members.all();
        long hostsBefore = members.hostChanges();
        apply(entry.request(), entry.command());
        // If the voters have changed, the same accusers may now be a majority.
        if (entry.command() instanceof Command.Suspect || !before.equals(members.all())) {
          expelAccused();
        }
        if (!before.equals(members.all()) || hostsBefore != members.hostChanges()) {
          objects.onMembersChanged(members);
        }
        if (!(entry.command() instanceof Command.Update
            || entry.command() instanceof Command.Barrier)) {
          controlChanges++;
        }
      }
    }
  }

  /** Returns all but the contents of the replicated objects; see {@link JobSnapshot}. */
  public byte[] snapshot() {
    Encoder out = new Encoder().putInt(LogEntry.VERSION).putLong(index);
    members.write(out);
    sessions.write(out);
    suspicions.write(out);
    agreements.write(out);
    rounds.write(out);
    extension.write(out);
    objects.write(out);
    return out.toBytes();
  }

  public void restore(byte[] snapshot) {
    Decoder in = LogEntry.versioned(snapshot);
    index = in.getLong();
    members.read(in);
    sessions.read(in);
    suspicions.read(in);
    agreements.read(in);
    rounds.read(in);
    extension.read(in);
    objects.read(in);
    controlChanges++;
  }

  boolean isCollectingReports() {
    Round open = rounds.open();
    return open != null && open.step() == reportedStep;
  }

  boolean hasExpired(Command.Join join) {
    return rounds.hasExpired(join);
  }

  ObjectState objects() {
    return objects;
  }

  Sessions sessions() {
    return sessions;
  }

  Suspicions suspicions() {
    return suspicions;
  }

  long joinRequests() {
    return rounds.joinRequests();
  }

  boolean isWaiting() {
    return rounds.open() != null || agreements.isWaiting() || extension.isWaiting();
  }

  private void apply(RequestId request, Command command) {
    int from = request.sender().pe();
    switch (command) {
      case Command.Heartbeat heartbeat -> members.recordHeartbeat(from, heartbeat);
      case Command.Suspect suspicion -> suspicions.record(from, suspicion);
      case Command.Arbitrate(var other) -> arbitrate(from, other);
      case Command.Ended(var member, var cause) -> fail(member, Member.Status.ENDED, cause);
      case Command.Departed(var member, var status) -> {
        if (members.isLiving(member)) {
          members.depart(member.pe(), status);
          onMembersChanged();
        }
      }
      case Command.Fenced(long upTo) -> {
        members.noteFenced(from, upTo);
        extension.onMembersChanged(this);
      }
      case Command.Reconfigure change -> rounds.reconfigure(request, change);
      case Command.StepDone done -> rounds.report(from, done);
      case Command.StepTimedOut(long step) -> rounds.timeOut(step);
      case Command.Join join -> {
        if (join.pe() < members.all().size()) {
          rounds.join(request, join);
        }
      }
      case Command.Withdraw(var attemptId) -> rounds.withdraw(attemptId);
      case Command.Vote vote -> agreements.vote(request, vote);
      case Command.Extended(byte[] bytes) -> extension.apply(request, new Decoder(bytes), this);
      case Command.Update(byte[] bytes) -> {
        byte[] reply = objects.apply(request.sender(), bytes, members);
        if (reply != null) {
          sessions.reply(request, reply);
        }
      }
      case Command.Barrier() -> sessions.reply(request, new byte[0]);
    }
  }

  private void expelAccused() {
    suspicions
        .accusedByMajority()
        .ifPresent(
            member -> {
              var accusers = suspicions.accusers(member).map(Member::pe).toList();
              expel(member.id(), "was not heard by PEs " + accusers + " for job.failure-timeout");
              expelAccused();
            });
  }

  private void arbitrate(int pe, MemberId other) {
    if (members.isLiving(other) && suspicions.isBroken(members.get(pe), members.get(other.pe()))) {
      var loser = suspicions.loser(members.get(pe), members.get(other.pe()));
      // On one host a lease may never expire, so the loser must have asked itself, which suspends
      // its lease.
      if (loser.pe() == pe || !loser.host().equals(members.get(pe).host())) {
        var lost = suspicions.unreachable(loser).map(Member::pe).toList();
        expel(loser.id(), "has lost its link to PEs " + lost);
        suspicions.spare(loser.pe() == pe ? other.pe() : pe, loser.pe());
      }
    }
  }

  private void expel(MemberId member, String cause) {
    fail(member, Member.Status.EXPELLED, cause);
  }

  private void fail(MemberId member, Member.Status status, String cause) {
    if (members.isLiving(member)) {
      members.fail(member.pe(), status, cause, index);
      sessions.end(member.pe());
      suspicions.forget(member.pe());
      rounds.onFailure();
      onMembersChanged();
    }
  }

  private void onMembersChanged() {
    agreements.onMembersChanged();
    extension.onMembersChanged(this);
    rounds.advance();
  }

  private final class RoundOutcomes implements Rounds.Outcomes {
    @Override
    public void reply(RequestId request, byte[] reply) {
      JobState.this.reply(request, reply);
    }

    @Override
    public void admit(Command.Join join) {
      members.admit(
          new Member(
              members.nextId(join.pe()),
              join.host(),
              join.address(),
              Member.Status.ACTIVE,
              false,
              ""));
      extension.onAdmission(join.pe(), join.report(), JobState.this);
    }

    @Override
    public void expel(MemberId member, String cause) {
      JobState.this.expel(member, cause);
    }

    @Override
    public void onAdmitting() {
      extension.onMembersChanged(JobState.this);
    }
  }
}
