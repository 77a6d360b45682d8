package io.jshmem.names;

import static java.util.Objects.requireNonNull;

import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import io.jshmem.control.MemberTable;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.LongStream;

/** The homes of the named locks, by their serials. Part of the state machine. */
final class LockHomes {
  private final SortedMap<Long, Home> homes = new TreeMap<>();
  private final SortedMap<MemberId, SortedSet<Long>> byMember =
      new TreeMap<>(Comparator.comparingInt(MemberId::pe).thenComparingInt(MemberId::incarnation));
  private long moves;

  SortedMap<Long, Home> all() {
    return Collections.unmodifiableSortedMap(homes);
  }

  /** Returns a number that rises whenever a lock moves. */
  long moves() {
    return moves;
  }

  /** Spreads the locks over the PEs in turn. */
  void add(long serial, MemberTable members) {
    int pes = members.all().size();
    Member home =
        LongStream.range(serial - 1, serial - 1 + pes)
            .mapToObj(turn -> members.get(Math.floorMod(turn, pes)))
            .filter(member -> !member.hasFailed())
            .findFirst()
            .orElse(members.get(0));
    put(serial, new Home(home.id(), 0));
  }

  void remove(long serial) {
    Home home = homes.remove(serial);
    if (home != null) {
      byMember.computeIfPresent(
          home.member(),
          (_, serials) -> serials.remove(serial) && serials.isEmpty() ? null : serials);
    }
  }

  /** Moves the locks whose home has failed. Every member must have fenced that home first. */
  void moveFromFailed(MemberTable members) {
    for (MemberId old : List.copyOf(byMember.keySet())) {
      List<Member> successors = members.isLiving(old) ? List.of() : successorsOf(old, members);
      if (!successors.isEmpty()) {
        moves++;
        for (long serial : requireNonNull(byMember.remove(old))) {
          MemberId successor = successors.get(Math.floorMod(serial, successors.size())).id();
          put(serial, new Home(successor, requireNonNull(homes.get(serial)).epoch() + 1));
        }
      }
    }
  }

  void write(Encoder out) {
    out.putLong(moves)
        .putAll(
            homes.entrySet(),
            each ->
                each.getValue()
                    .member()
                    .write(out.putLong(each.getKey()))
                    .putLong(each.getValue().epoch()));
  }

  void read(Decoder in) {
    homes.clear();
    byMember.clear();
    moves = in.getLong();
    in.repeat(() -> put(in.getLong(), new Home(MemberId.read(in), in.getLong())));
  }

  /**
   * Returns the members that can take over a failed home's locks. An expelled PE may still have the
   * memory of its host mapped, and a new home there must wait for that to end. So other hosts come
   * first.
   */
  private static List<Member> successorsOf(MemberId old, MemberTable members) {
    List<Member> expelled =
        members.all().stream().filter(any -> any.status() == Member.Status.EXPELLED).toList();
    // Of the expelled PEs, the old home is the likeliest to be still running.
    List<Member> successors =
        preferDistant(
            members.listening().toList(),
            expelled.stream().filter(any -> any.id().equals(old)).toList());
    return preferDistant(successors, expelled);
  }

  /** Returns the candidates that share a host with none of the others, or else all. */
  private static List<Member> preferDistant(List<Member> candidates, List<Member> others) {
    List<Member> distant =
        candidates.stream()
            .filter(any -> others.stream().noneMatch(other -> other.host().equals(any.host())))
            .toList();
    return distant.isEmpty() ? candidates : distant;
  }

  private void put(long serial, Home home) {
    homes.put(serial, home);
    byMember.computeIfAbsent(home.member(), _ -> new TreeSet<>()).add(serial);
  }
}
