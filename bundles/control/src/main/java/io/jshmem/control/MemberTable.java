package io.jshmem.control;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Who is in the job and who votes, with each member's last heartbeat. Part of the state machine.
 */
public final class MemberTable {
  private static final int MOST_VOTERS = 5;

  /** A job on one host cannot lose a host, but a voter's process may still die or pause. */
  private static final int VOTERS_OF_ONE_HOST = 3;

  private static final Command.Heartbeat NO_HEARTBEAT = new Command.Heartbeat(0, 0, -1, -1);

  /** What changes too often to be in a {@link Member}. */
  private static final class Progress {
    Command.Heartbeat heartbeat = NO_HEARTBEAT;
    long heartbeats;

    /** The index of its last {@link Command.Fenced}. */
    long fenced;

    /** The index of the entry that declared it failed. */
    long failure;
  }

  private List<Member> members = List.of();
  private final List<Progress> progress = new ArrayList<>();
  private long lastFailure;
  private boolean isOpen;
  private int listedHosts;
  private long hostChanges;

  void initialize(List<Member> initialMembers) {
    members = List.copyOf(initialMembers);
    initialMembers.forEach(_ -> progress.add(new Progress()));
    // Every host gets one voter before any host gets a second.
    Set<String> hosts = new HashSet<>();
    initialMembers.stream().filter(member -> hosts.add(member.host())).forEach(this::promote);
    initialMembers.stream()
        .limit(VOTERS_OF_ONE_HOST)
        .skip(1)
        .forEach(member -> promote(get(member.pe())));
  }

  void initializeOpen(Member founder, int size, int hosts) {
    members =
        IntStream.range(0, size)
            .mapToObj(pe -> pe == founder.pe() ? founder.asVoter(true) : Member.vacant(pe))
            .toList();
    members.forEach(_ -> progress.add(new Progress()));
    isOpen = true;
    listedHosts = hosts;
  }

  /** Returns whether members come and go. */
  public boolean isOpen() {
    return isOpen;
  }

  /** Returns of how many hosts an open job needs a majority. It is 0 for every other job. */
  public int listedHosts() {
    return listedHosts;
  }

  /**
   * Returns the listed host that a member represents, or -1. No other process does at that time.
   */
  public int representedHost(int pe) {
    return get(pe).hasFailed() ? -1 : lastHeartbeat(pe).host();
  }

  /**
   * Returns the highest value that a majority has reached, or -1 if there is none: a majority of
   * the listed hosts where there are any, and else of the voters.
   */
  public long reachedByMajority(ToLongFunction<Member> value) {
    long[] values = listedHosts == 0 ? voters().mapToLong(value).toArray() : new long[listedHosts];
    if (listedHosts > 0) {
      Arrays.fill(values, -1);
      for (Member member : members) {
        int host = representedHost(member.pe());
        if (host >= 0 && lastHeartbeat(member.pe()).seenIndex() >= 0) {
          values[host] = Math.max(values[host], value.applyAsLong(member));
        }
      }
    }
    Arrays.sort(values);
    return values.length == 0 ? -1 : values[(values.length - 1) / 2];
  }

  /** Returns the latest incarnation of each PE. It is the same object until one changes. */
  public List<Member> all() {
    return members;
  }

  public Member get(int pe) {
    return members.get(pe);
  }

  public Stream<Member> living() {
    return members.stream().filter(member -> !member.hasFailed());
  }

  public Stream<Member> listening() {
    return members.stream().filter(Member::isListening);
  }

  public Stream<Member> voters() {
    return members.stream().filter(Member::isVoter);
  }

  public boolean isLiving(MemberId id) {
    return id.pe() >= 0
        && id.pe() < members.size()
        && get(id.pe()).id().equals(id)
        && !get(id.pe()).hasFailed();
  }

  /**
   * Returns a number that changes when a member begins to speak for a host. It is not replicated.
   */
  long hostChanges() {
    return hostChanges;
  }

  boolean isOnOneHost() {
    String host = null;
    for (Member member : members) {
      if (!member.hasFailed()) {
        if (host != null && !host.equals(member.host())) {
          return false;
        }
        host = member.host();
      }
    }
    return true;
  }

  Command.Heartbeat lastHeartbeat(int pe) {
    return progress.get(pe).heartbeat;
  }

  long heartbeats(int pe) {
    return progress.get(pe).heartbeats;
  }

  /** Returns the index of the last entry that declared a member failed, or 0. */
  public long lastFailure() {
    return lastFailure;
  }

  /** Returns the members that have failed since a PE's last {@link Command.Fenced}. */
  Stream<Member> unfencedBy(int pe) {
    return members.stream().filter(any -> progress.get(any.pe()).failure > progress.get(pe).fenced);
  }

  boolean isFenced() {
    return listening().allMatch(member -> progress.get(member.pe()).fenced >= lastFailure);
  }

  MemberId nextId(int pe) {
    return new MemberId(
        pe, members.stream().mapToInt(member -> member.id().incarnation()).max().orElse(0) + 1);
  }

  /**
   * Records a heartbeat. Voters are replaced here, so that only a member that works becomes one.
   */
  void recordHeartbeat(int pe, Command.Heartbeat heartbeat) {
    Progress own = progress.get(pe);
    if (own.heartbeats == 0 || heartbeat.sentAt() - own.heartbeat.sentAt() > 0) {
      hostChanges += own.heartbeat.seenIndex() < 0 && heartbeat.seenIndex() >= 0 ? 1 : 0;
      own.heartbeat = heartbeat;
      own.heartbeats++;
      promote(get(pe));
      demoteIfClosed(get(pe));
    }
  }

  void noteFenced(int pe, long index) {
    progress.get(pe).fenced = index;
  }

  void depart(int pe, Member.Status status) {
    if (status.compareTo(get(pe).status()) > 0) {
      set(get(pe).with(status, ""));
      demoteIfClosed(get(pe));
    }
  }

  void fail(int pe, Member.Status status, String cause, long index) {
    String host = get(pe).host();
    set(get(pe).with(status, cause));
    lastFailure = index;
    progress.get(pe).failure = index;
    if (voters().findAny().isEmpty()) {
      // Prefer a PE of the same host: one of them has reported the death, so is likely to be alive.
      living()
          .min(Comparator.comparing(member -> !member.host().equals(host)))
          .ifPresent(member -> set(member.asVoter(true)));
    }
  }

  /**
   * Adds a PE that rejoins. It has never used the members that failed before, so it counts as
   * having fenced them.
   */
  void admit(Member member) {
    set(member);
    progress.set(member.pe(), new Progress());
    noteFenced(member.pe(), lastFailure);
  }

  void write(Encoder out) {
    out.putBoolean(isOpen)
        .putInt(listedHosts)
        .putLong(lastFailure)
        .putAll(members, member -> member.write(out))
        .putAll(
            progress,
            each ->
                CommandCodec.write(
                    each.heartbeat,
                    out.putLong(each.heartbeats).putLong(each.fenced).putLong(each.failure)));
  }

  void read(Decoder in) {
    isOpen = in.getBoolean();
    listedHosts = in.getInt();
    lastFailure = in.getLong();
    List<Member> read = in.getAll(() -> Member.read(in));
    members = read.equals(members) ? members : read;
    progress.clear();
    in.repeat(
        () -> {
          Progress each = new Progress();
          each.heartbeats = in.getLong();
          each.fenced = in.getLong();
          each.failure = in.getLong();
          each.heartbeat = (Command.Heartbeat) CommandCodec.read(in);
          progress.add(each);
        });
  }

  /**
   * Takes the vote from a closed member that is one of only two voters. A majority of two needs
   * both, and the closed one may be stopped at any time.
   */
  private void demoteIfClosed(Member member) {
    if (member.isVoter()
        && member.status() == Member.Status.CLOSED
        && voters().count() == 2
        && voters().anyMatch(voter -> voter.status() == Member.Status.ACTIVE)) {
      set(member.asVoter(false));
    }
  }

  private void promote(Member member) {
    if (member.isVoter() || (member.status() != Member.Status.ACTIVE && voters().count() < 2)) {
      return;
    }
    if (listedHosts > 0) {
      promoteRepresentative(member);
    } else if (isOnOneHost()) {
      if (voters().count() < VOTERS_OF_ONE_HOST) {
        set(member.asVoter(true));
      }
    } else if (voters().count() < MOST_VOTERS
        && voters().noneMatch(voter -> voter.host().equals(member.host()))) {
      set(member.asVoter(true));
      Set<String> hosts = new HashSet<>();
      voters()
          .filter(voter -> !hosts.add(voter.host()))
          .forEach(voter -> set(voter.asVoter(false)));
    }
  }

  /**
   * Where hosts are listed, their representatives vote. So no other host is needed for a majority,
   * and a PE that takes a host over knows that its last voter has ended.
   */
  private void promoteRepresentative(Member member) {
    if (representedHost(member.pe()) >= 0 && voters().count() < MOST_VOTERS) {
      set(member.asVoter(true));
      voters()
          .filter(voter -> heartbeats(voter.pe()) > 0 && representedHost(voter.pe()) < 0)
          .forEach(voter -> set(voter.asVoter(false)));
    }
  }

  private void set(Member member) {
    List<Member> changed = new ArrayList<>(members);
    changed.set(member.pe(), member);
    members = Collections.unmodifiableList(changed);
  }
}
