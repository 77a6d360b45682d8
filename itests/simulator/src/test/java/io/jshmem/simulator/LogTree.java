package io.jshmem.simulator;

import static io.jshmem.simulator.Property.ONE_LOG;

import io.jshmem.control.Entries;
import io.jshmem.control.JobState;
import io.jshmem.control.Member;
import io.jshmem.spi.support.Encoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * All that any PE of one run has applied. It must be one line, with one exception: voters keep the
 * log in memory, so entries that a majority of them has committed can die with that majority. The
 * others then go on from an earlier entry, and those after it are {@linkplain Entry#isDropped
 * dropped}. No member that is in the job at the end may have applied one of these.
 */
final class LogTree {
  /** Comparing snapshots after every entry would take most of the time. */
  private static final int ENTRIES_PER_COMPARISON = 64;

  /** Learns of each entry when the first PE has applied it. */
  interface Listener {
    void onEntry(Entry before, Entry entry, Node node);
  }

  /** An entry, and the members after it. */
  static final class Entry {
    private final int id;
    private final Entry first;
    private final @Nullable Entry before;
    private final long index;
    private final byte[] command;
    private final List<Member> members;
    private final List<Entry> successors = new ArrayList<>(1);
    private byte @Nullable [] snapshot;
    private boolean isDropped;

    private Entry(
        int id, @Nullable Entry before, long index, byte[] command, List<Member> members) {
      this.id = id;
      this.before = before;
      this.first = before == null ? this : before.first;
      this.index = index;
      this.command = command;
      this.members = members;
    }

    int id() {
      return id;
    }

    long index() {
      return index;
    }

    byte[] command() {
      return command;
    }

    List<Member> members() {
      return members;
    }

    /** Nothing is promised of what a PE has learnt from such an entry. */
    boolean isDropped() {
      return isDropped;
    }

    boolean isOfSameRunAs(Entry other) {
      return first == other.first;
    }

    /** Returns whether both are of one run, and neither leads to the other. */
    boolean isOnOtherBranchThan(Entry other) {
      if (!isOfSameRunAs(other) || !(isDropped || other.isDropped)) {
        return false;
      }
      Entry earlier = index < other.index ? this : other;
      Entry later = index < other.index ? other : this;
      while (later.index > earlier.index) {
        later = later.before;
      }
      return later != earlier;
    }

    @Override
    public String toString() {
      return command.length == 0
          ? "(empty)"
          : Entries.request(command).sender() + " " + Entries.command(command);
    }
  }

  private final World world;
  private final Predicate<Member> isDead;
  private final Listener listener;
  private final List<Entry> entries = new ArrayList<>();
  private Entry latest;

  LogTree(World world, List<Member> founders, Predicate<Member> isDead, Listener listener) {
    this.world = world;
    this.isDead = isDead;
    this.listener = listener;
    latest = new Entry(0, null, 0, new byte[0], founders);
    entries.add(latest);
  }

  Entry get(int id) {
    return entries.get(id);
  }

  Entry latest() {
    return latest;
  }

  boolean hasDroppedEntries() {
    return entries.stream().anyMatch(Entry::isDropped);
  }

  /** Takes note that a node has applied a command after an entry, and returns its new place. */
  Entry applied(Node node, Entry before, byte[] command) {
    Entry entry = null;
    for (Entry known : before.successors) {
      entry = Arrays.equals(known.command, command) ? known : entry;
    }
    if (entry == null) {
      entry = add(node, before, command);
    }
    ONE_LOG.check(entry.index == node.state().index(), "%s has entry %s elsewhere", node, entry);
    if (entry.index % ENTRIES_PER_COMPARISON == 0) {
      compare(node, entry);
    }
    return entry;
  }

  void compare(Node node, Entry entry) {
    byte[] snapshot =
        new Encoder()
            .putBytes(node.state().snapshot())
            .putLong(ObjectCalls.digest(node.objects()))
            .toBytes();
    if (entry.snapshot == null) {
      entry.snapshot = snapshot;
    }
    ONE_LOG.check(
        Arrays.equals(entry.snapshot, snapshot),
        "the state of %s differs from another's at index %d",
        node,
        entry.index);
  }

  private Entry add(Node node, Entry before, byte[] command) {
    JobState state = node.state();
    Entry entry =
        new Entry(entries.size(), before, state.index(), command, state.memberTable().all());
    entries.add(entry);
    ONE_LOG.check(!before.isDropped, "%s extends a log that was given up", node);
    for (Entry rival : before.successors) {
      ONE_LOG.check(
          hasDeadMajority(before),
          "%s has %s at index %d, and another PE has %s",
          node,
          entry,
          entry.index,
          rival);
      world.reach(Situation.ENTRIES_DROPPED);
      world.trace("the entries from %d on are dropped", entry.index);
      drop(rival);
    }
    before.successors.add(entry);
    latest = entry;
    listener.onEntry(before, entry, node);
    return entry;
  }

  boolean hasDeadMajority(Entry entry) {
    List<Member> voters = entry.members.stream().filter(Member::isVoter).toList();
    return 2 * voters.stream().filter(isDead).count() > voters.size();
  }

  private static void drop(Entry first) {
    for (Entry entry = first; entry != null; ) {
      entry.isDropped = true;
      entry = entry.successors.isEmpty() ? null : entry.successors.getLast();
    }
  }
}
