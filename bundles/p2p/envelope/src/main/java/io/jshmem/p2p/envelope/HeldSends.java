package io.jshmem.p2p.envelope;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The sends to one receiver that wait for rings, room or credit, in order, and the keys in which
 * that receiver has declared an interest. Needs the lock.
 */
final class HeldSends {
  /** A held send, and the interest that it answers. */
  record Match(Send send, long interest) {}

  // The source is always this PE, so the table's second key tells the kinds of queue apart.
  private static final int ALL = 0;
  private static final int BY_KEY = 1;

  private final MatchTable<Send> table = new MatchTable<>();
  private final Set<Long> interests = new HashSet<>();

  /** The interests for which a send may be held, in the order in which to answer them. */
  private final SequencedSet<Long> candidates = new LinkedHashSet<>();

  boolean isEmpty() {
    return table.size() == 0;
  }

  @Nullable Send first() {
    return table.first(0, ALL);
  }

  List<Send> all() {
    List<Send> sends = new ArrayList<>();
    for (var entry = table.head(0, ALL); entry != null; entry = entry.next()) {
      sends.add(entry.item);
    }
    return sends;
  }

  boolean isFirstOfTeam(Send send) {
    return send.equals(table.first(MatchKey.withAnyTag(send.key), BY_KEY));
  }

  void add(Send send) {
    Send.HeldEntries entries = new Send.HeldEntries(send);
    send.heldEntries = entries;
    table.add(entries.all, 0, ALL);
    table.add(entries.ofTeam, MatchKey.withAnyTag(send.key), BY_KEY);
    table.add(entries.ofTag, send.key, BY_KEY);
    if (!interests.isEmpty()) {
      LongStream.of(MatchKey.withAnyTag(send.key), send.key)
          .filter(interests::contains)
          .forEach(candidates::add);
    }
  }

  void remove(Send send) {
    Send.HeldEntries entries = requireNonNull(send.heldEntries);
    send.heldEntries = null;
    table.remove(entries.all);
    table.remove(entries.ofTeam);
    table.remove(entries.ofTag);
  }

  void addInterest(long key) {
    interests.add(key);
    candidates.add(key);
  }

  void clearInterests() {
    interests.clear();
    candidates.clear();
  }

  /** Returns the oldest send for the next interest that has one, and removes that interest. */
  @Nullable Match nextMatch() {
    while (!candidates.isEmpty()) {
      long interest = candidates.removeFirst();
      Send send = table.first(interest, BY_KEY);
      if (send != null) {
        interests.remove(interest);
        return new Match(send, interest);
      }
    }
    return null;
  }
}
