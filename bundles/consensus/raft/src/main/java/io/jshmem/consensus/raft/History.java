package io.jshmem.consensus.raft;

import io.jshmem.spi.StateMachine;
import io.jshmem.spi.StateMachine.Member;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What this node has applied: the state machine, the latest entries, and the present voters. */
final class History {
  private static final int WINDOW_BYTES = 8 << 20;

  private record Applied(Position before, RaftEntry entry) {}

  private final StateMachine machine;
  private final ArrayDeque<Applied> window = new ArrayDeque<>();
  private long windowBytes;
  private Position position;
  private Position base;
  private List<Member> members = List.of();
  private List<String> voters = List.of();

  History(StateMachine machine) {
    this.machine = machine;
    position = new Position(machine.index(), 0, 0);
    base = position;
    if (!isEmpty()) {
      readMembers();
    }
  }

  /** Returns whether this node still waits for its first snapshot. */
  boolean isEmpty() {
    return position.index() < 0;
  }

  Position position() {
    return position;
  }

  /** Returns the position at which the present group began, which identifies that group. */
  Position base() {
    return base;
  }

  List<Member> members() {
    return members;
  }

  /** Returns the addresses of the present group's voters. */
  List<String> voters() {
    return voters;
  }

  List<String> expelled() {
    return machine.expelled();
  }

  boolean isMember(String address) {
    for (Member member : members) {
      if (member.address().equals(address)) {
        return true;
      }
    }
    return false;
  }

  byte[] removal(Member member) {
    return machine.removal(member);
  }

  /** Applies the next entry. If it changes the voters it ends the group, whatever its flag says. */
  void apply(RaftEntry entry) {
    machine.apply(position.index() + 1, entry.command());
    RaftEntry applied = readMembers() ? new RaftEntry(entry.command(), true, entry.forks()) : entry;
    window.add(new Applied(position, applied));
    windowBytes += RaftEntry.weight(applied.command());
    while (windowBytes > WINDOW_BYTES && window.size() > 1) {
      windowBytes -= RaftEntry.weight(window.remove().entry().command());
    }
    position = position.after(applied);
    if (applied.endsGroup()) {
      base = position;
    }
  }

  /**
   * Returns the first entries after an earlier position, or null if they are no longer kept or the
   * position is not of this history.
   */
  @Nullable List<RaftEntry> entriesAfter(Position from, int maxBytes) {
    long count = position.index() - from.index();
    if (count <= 0 || count > window.size()) {
      return null;
    }
    Applied[] missing = new Applied[(int) count];
    Iterator<Applied> newestFirst = window.descendingIterator();
    for (int i = missing.length - 1; i >= 0; i--) {
      missing[i] = newestFirst.next();
    }
    if (!missing[0].before().equals(from)) {
      return null;
    }
    List<RaftEntry> entries = new ArrayList<>();
    long bytes = 0;
    for (int i = 0; i < missing.length && bytes < maxBytes; i++) {
      entries.add(missing[i].entry());
      bytes += RaftEntry.weight(missing[i].entry().command());
    }
    return entries;
  }

  StateMachine.Snapshot snapshot() {
    return machine.snapshot();
  }

  StateMachine.Restore restore() {
    return machine.restore();
  }

  /**
   * Takes over a snapshot of a position, and the position at which the group of that time began.
   */
  void finish(StateMachine.Restore restore, Position at, Position groupBase) {
    restore.finish();
    position = at;
    base = groupBase;
    window.clear();
    windowBytes = 0;
    readMembers();
  }

  /** Returns whether the voters have changed. */
  @SuppressWarnings("ReferenceEquality")
  private boolean readMembers() {
    List<Member> latest = machine.members();
    if (latest == members) {
      return false;
    }
    members = latest;
    List<String> before = voters;
    voters = latest.stream().filter(Member::isVoter).map(Member::address).toList();
    return !voters.equals(before);
  }
}
