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
 * The messages that one sender holds back for one receiver, in order, and which of them the
 * receiver has asked for.
 */
final class Held {
  /** A send's places in the three orders. */
  static final class Places {
    private final MatchTable.Entry<Send> all;
    private final MatchTable.Entry<Send> ofTeam;
    private final MatchTable.Entry<Send> ofTag;

    private Places(Send send) {
      all = new MatchTable.Entry<>(send);
      ofTeam = new MatchTable.Entry<>(send);
      ofTag = new MatchTable.Entry<>(send);
    }
  }

  /** A held message, and the interest that it answers. */
  record Find(Send send, long interest) {}

  // In place of a source, which is always this PE, the table's second key names the order.
  private static final int ALL = 0;
  private static final int BY_KEY = 1;

  private final MatchTable<Send> table = new MatchTable<>();
  private final Set<Long> interests = new HashSet<>();

  /** The interests for which there may be a message, in the order in which to answer them. */
  private final SequencedSet<Long> ripe = new LinkedHashSet<>();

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
    return send.equals(table.first(Keys.withAnyTag(send.key), BY_KEY));
  }

  void add(Send send) {
    Places places = new Places(send);
    send.places = places;
    table.add(places.all, 0, ALL);
    table.add(places.ofTeam, Keys.withAnyTag(send.key), BY_KEY);
    table.add(places.ofTag, send.key, BY_KEY);
    if (!interests.isEmpty()) {
      LongStream.of(Keys.withAnyTag(send.key), send.key)
          .filter(interests::contains)
          .forEach(ripe::add);
    }
  }

  void remove(Send send) {
    Places places = requireNonNull(send.places);
    send.places = null;
    table.remove(places.all);
    table.remove(places.ofTeam);
    table.remove(places.ofTag);
  }

  void addInterest(long key) {
    interests.add(key);
    ripe.add(key);
  }

  void clearInterests() {
    interests.clear();
    ripe.clear();
  }

  /** Returns the first message of an interest that has one, which uses that interest up. */
  @Nullable Find search() {
    while (!ripe.isEmpty()) {
      long interest = ripe.removeFirst();
      Send send = table.first(interest, BY_KEY);
      if (send != null) {
        interests.remove(interest);
        return new Find(send, interest);
      }
    }
    return null;
  }
}
