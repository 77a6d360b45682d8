package io.jshmem.names;

import io.jshmem.control.MemberId;
import io.jshmem.control.RequestId;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A request that needs members to act. It runs to its end even if its caller fails, so it cannot
 * leak its range. Part of the state machine.
 */
final class NameOperation {
  enum Kind {
    CREATE,
    REMOVE,
    /** The lost parts of an array start from zero. */
    RESET,
    FORCE,
    /** Every journal catches up. */
    FLUSH
  }

  enum Stage {
    /** It waits for an earlier operation on the same name, or for free space. */
    WAITING,
    /**
     * The members do the work that can fail: they zero, retire a handle, test their journals or
     * force.
     */
    PREPARING,
    /** A creation will not happen, but its proposer may still be zeroing the range. */
    CANCELLED,
    /** It is decided, and the members release pages or make a handle usable again. */
    FINISHING
  }

  final long id;
  final RequestId request;
  final Kind kind;

  /** The members whose parts the proposer of a creation zeroes. Any other member zeroes its own. */
  final Set<MemberId> mapped;

  /** The members that have done their part in this stage. */
  final Set<MemberId> reported = new LinkedHashSet<>();

  Entry entry;
  Stage stage = Stage.WAITING;

  /** Rises with each stage, and when the proposer of a creation has zeroed. */
  long step;

  /**
   * The version that a member must have applied before it does its part. Once a removal is decided,
   * this is the removal's own version.
   */
  long version;

  /**
   * Whether this operation has reserved the entry's range, which is then neither free nor an
   * object's.
   */
  boolean holdsRange;

  boolean isOverdue;
  boolean isAnswered;
  Outcome outcome = Outcome.OK;

  NameOperation(long id, RequestId request, Kind kind, Entry entry, List<MemberId> mapped) {
    this.id = id;
    this.request = request;
    this.kind = kind;
    this.entry = entry;
    this.mapped = new LinkedHashSet<>(mapped);
  }

  static NameOperation read(Decoder in) {
    NameOperation read =
        new NameOperation(
            in.getLong(),
            RequestId.read(in),
            in.getEnum(Kind.values()),
            Entry.read(in),
            MemberId.readAll(in));
    read.reported.addAll(MemberId.readAll(in));
    read.stage = in.getEnum(Stage.values());
    read.step = in.getLong();
    read.version = in.getLong();
    read.holdsRange = in.getBoolean();
    read.isOverdue = in.getBoolean();
    read.isAnswered = in.getBoolean();
    read.outcome = Outcome.read(in);
    return read;
  }

  MemberId proposer() {
    return request.sender();
  }

  /** Returns whether it is a removal that has been decided. */
  boolean hasRemoved() {
    return kind == Kind.REMOVE && holdsRange;
  }

  /** Returns whether it is a creation whose proposer has yet to say that it has zeroed. */
  boolean awaitsProposer() {
    return kind == Kind.CREATE
        && (stage == Stage.PREPARING || stage == Stage.CANCELLED)
        && !reported.contains(proposer());
  }

  /** Returns whether a member has a part in the present stage. */
  boolean involves(MemberId member, boolean isStored) {
    return switch (stage) {
      case WAITING -> false;
      case PREPARING ->
          kind != Kind.CREATE || isStored || member.equals(proposer()) || !mapped.contains(member);
      case CANCELLED -> member.equals(proposer());
      case FINISHING -> true;
    };
  }

  /** Returns whether a later operation must wait for this one. */
  boolean blocks(NameOperation later) {
    return !isAnswered
        && !entry.name().isEmpty()
        && entry.name().equals(later.entry.name())
        && !(isOverdue && awaitsProposer())
        && !(kind == Kind.RESET && later.kind == Kind.CREATE);
  }

  void enter(Stage next) {
    stage = next;
    if (next != Stage.CANCELLED) {
      reported.clear();
    }
    nextStep();
  }

  void nextStep() {
    step++;
    isOverdue = false;
  }

  void write(Encoder out) {
    request.write(out.putLong(id));
    entry.write(out.putEnum(kind));
    MemberId.writeAll(mapped, out);
    MemberId.writeAll(reported, out)
        .putEnum(stage)
        .putLong(step)
        .putLong(version)
        .putBoolean(holdsRange)
        .putBoolean(isOverdue)
        .putBoolean(isAnswered);
    outcome.write(out);
  }
}
