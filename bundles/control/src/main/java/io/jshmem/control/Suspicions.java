package io.jshmem.control;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Records whom each member suspects, and decides who is expelled. No member is expelled on the
 * report of a single other, whose own links may be at fault. Part of the state machine.
 */
final class Suspicions {
  static final Command.Suspect NONE = new Command.Suspect(List.of(), List.of());

  private final MemberTable members;
  private final SortedMap<Integer, Command.Suspect> byAccuser = new TreeMap<>();

  /** For each PE that was last expelled as one end of a broken link, the end that stayed. */
  private final SortedMap<Integer, Integer> sparedFor = new TreeMap<>();

  Suspicions(MemberTable members) {
    this.members = members;
  }

  void record(int accuser, Command.Suspect suspicion) {
    byAccuser.put(accuser, suspicion);
    byAccuser.remove(accuser, NONE);
  }

  void forget(int pe) {
    byAccuser.remove(pe);
    sparedFor.remove(pe);
    sparedFor.values().removeIf(spared -> spared == pe);
  }

  /**
   * Returns a member that a majority of the voters accuses. One accuser must be on another host,
   * because to PEs on its own host a silent member is merely paused.
   */
  Optional<Member> accusedByMajority() {
    if (byAccuser.isEmpty()) {
      return Optional.empty();
    }
    long voters = members.voters().count();
    return members
        .living()
        .filter(
            member ->
                2 * accusers(member).filter(Member::isVoter).count() > voters
                    && accusers(member).anyMatch(other -> !other.host().equals(member.host())))
        .findFirst();
  }

  /**
   * Returns whether the link between two members is broken: one has given up its route to the
   * other, or they are on different hosts and neither hears the other.
   */
  boolean isBroken(Member one, Member other) {
    return !one.hasFailed()
        && !other.hasFailed()
        && (of(one).disconnected().contains(other.id())
            || of(other).disconnected().contains(one.id())
            || (accuses(one, other) && accuses(other, one) && !one.host().equals(other.host())));
  }

  /**
   * Returns the end of a broken link to expel: the one that is more likely at fault, or else the
   * one whose loss costs the job less.
   */
  Member loser(Member one, Member other) {
    Comparator<Member> blame =
        Comparator.comparingLong(this::lostHosts)
            .thenComparingLong(
                member -> -members.living().filter(any -> any.host().equals(member.host())).count())
            .thenComparingLong(member -> unreachable(member).count())
            .thenComparing(member -> sparedFor.containsValue(member.pe()))
            .thenComparingLong(member -> accusers(member).count())
            .thenComparingInt(member -> member.id().incarnation())
            .thenComparingInt(Member::pe);
    return blame.compare(one, other) > 0 ? one : other;
  }

  /** Records which end of a broken link has stayed, after the other was expelled. */
  void spare(int pe, int expelled) {
    sparedFor.put(expelled, pe);
  }

  Stream<Member> accusers(Member member) {
    return members.living().filter(other -> accuses(other, member));
  }

  Stream<Member> unreachable(Member member) {
    return byAccuser.isEmpty()
        ? Stream.empty()
        : members.living().filter(other -> isBroken(member, other));
  }

  void write(Encoder out) {
    out.putAll(sparedFor.entrySet(), each -> out.putInt(each.getKey()).putInt(each.getValue()))
        .putAll(
            byAccuser.entrySet(),
            each -> CommandCodec.write(each.getValue(), out.putInt(each.getKey())));
  }

  void read(Decoder in) {
    sparedFor.clear();
    byAccuser.clear();
    in.repeat(() -> sparedFor.put(in.getInt(), in.getInt()));
    in.repeat(() -> byAccuser.put(in.getInt(), (Command.Suspect) CommandCodec.read(in)));
  }

  /**
   * Counts the hosts of the PEs that a member cannot reach, and of those that are out because they
   * could not reach it. Otherwise a PE whose links fail one by one could expel all the others.
   */
  private long lostHosts(Member member) {
    Stream<Member> expelled =
        sparedFor.entrySet().stream()
            .filter(each -> each.getValue() == member.pe())
            .map(each -> members.get(each.getKey()))
            .filter(Member::hasFailed);
    return Stream.concat(unreachable(member), expelled).map(Member::host).distinct().count();
  }

  private boolean accuses(Member accuser, Member member) {
    return of(accuser).silent().contains(member.id())
        || of(accuser).disconnected().contains(member.id());
  }

  private Command.Suspect of(Member accuser) {
    return byAccuser.getOrDefault(accuser.pe(), NONE);
  }
}
