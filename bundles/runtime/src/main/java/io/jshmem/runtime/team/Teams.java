package io.jshmem.runtime.team;

import io.jshmem.HeapExhaustedException;
import io.jshmem.Membership;
import io.jshmem.PeerFailedException;
import io.jshmem.Team;
import io.jshmem.control.Decision;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.Members;
import io.jshmem.spi.Collectives;
import io.jshmem.spi.MessageEngine;
import io.jshmem.spi.ScollComponent;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Forms a PE's teams. Each member finds room for a new team by itself, so splits on different teams
 * never meet.
 */
public final class Teams {
  private static final long NO_ROOM = -1;
  private static final long NOT_A_MEMBER = 0;

  private final LocalPe pe;
  private final ScollComponent component;
  private final MessageEngine messageEngine;
  private final Agreements agreements;
  private final AtomicInteger lastContext = new AtomicInteger();
  private final AtomicBoolean gathering = new AtomicBoolean();

  /** The teams that still have their room, and its size. */
  private final Map<Crew, Long> rooms = new ConcurrentHashMap<>();

  public Teams(
      LocalPe pe, ScollComponent component, MessageEngine messageEngine, Agreements agreements) {
    this.pe = pe;
    this.messageEngine = messageEngine;
    this.component = component;
    this.agreements = agreements;
  }

  /**
   * Forms a team of the job's founders, for which every PE reserves the same room at the same
   * offset.
   */
  public TypedTeam predefined(Members members, UntypedTeam.Kind kind) {
    long bytes = component.bytes(pe.job().size());
    Berth berth = new Berth(0, pe.reserve(bytes), lastContext.incrementAndGet());
    return team(members, Collections.nCopies(members.size(), berth), bytes, kind);
  }

  /** See {@link Membership#livingTeam}. */
  public Team living() {
    if (!gathering.compareAndSet(false, true)) {
      throw new IllegalStateException(
          "another thread of PE " + pe.job().pe() + " is forming the team of the living");
    }
    try {
      long bytes = component.bytes(pe.job().size());
      List<Decision.Ballot> votes =
          agreements.ofTheLiving(() -> tryReserve(bytes) + "," + lastContext.incrementAndGet());
      List<Berth> berths =
          votes.stream()
              .map(
                  vote -> {
                    String[] fields = vote.value().split(",", -1);
                    return new Berth(
                        vote.voter().incarnation(),
                        Long.parseLong(fields[0]),
                        Integer.parseInt(fields[1]));
                  })
              .toList();
      Members members = Members.of(votes.stream().mapToInt(vote -> vote.voter().pe()).toArray());
      long offset = berths.get(members.memberOf(pe.job().pe()).orElseThrow()).offset();
      requireRoom(members, berths, offset, bytes);
      return team(members, berths, bytes, UntypedTeam.Kind.FORMED);
    } finally {
      gathering.set(false);
    }
  }

  /** Returns whether a thread is still in a collective with a PE. */
  public boolean areBusyWith(int other) {
    return teamsOf(other).anyMatch(Crew::isBusy);
  }

  /**
   * Gives back the room of the teams that have lost a PE, once no member is in a collective on
   * them.
   */
  public void releaseTeamsOf(int other) {
    teamsOf(other).forEach(this::release);
  }

  /**
   * A stage of a split, on all of the parent. Each PE passes the parent's members that form its own
   * new team, or none.
   */
  Optional<TypedTeam> form(Crew parent, Collectives lent, int[] ranks) {
    long bytes = ranks.length == 0 ? 0 : component.bytes(ranks.length);
    long offset = ranks.length == 0 ? NOT_A_MEMBER : tryReserve(bytes);
    long[] pairs = new long[2 * parent.size()];
    try {
      new Transfers(parent)
          .gather(
              lent,
              Call.SETTLE.plain(),
              MemorySegment.ofArray(new long[] {offset, lastContext.incrementAndGet()}),
              MemorySegment.ofArray(pairs));
      parent.agree();
    } catch (PeerFailedException e) {
      // Without an agreement another member may have the team, and write to this room.
      pe.policy().tolerate(e);
      unreserve(offset, bytes);
      throw e;
    }
    List<Berth> berths =
        IntStream.range(0, parent.size())
            .mapToObj(
                rank ->
                    new Berth(parent.incarnation(rank), pairs[2 * rank], (int) pairs[2 * rank + 1]))
            .toList();
    requireRoom(parent.members(), berths, offset, bytes);
    return ranks.length == 0
        ? Optional.empty()
        : Optional.of(
            team(
                Members.of(Arrays.stream(ranks).map(parent::worldPe).toArray()),
                Arrays.stream(ranks).mapToObj(berths::get).toList(),
                bytes,
                UntypedTeam.Kind.FORMED));
  }

  TeamMessages messages(Crew crew, boolean takesReturned) {
    return new TypedMessages(crew, messageEngine.mailbox(crew), takesReturned);
  }

  /** Completes this PE's operations on the routes that are no mappings, its messages' too. */
  void completeDistant() {
    if (!pe.routes().areAllMapped()) {
      messageEngine.flush();
      pe.routes().quietDistant();
    }
  }

  /** Gives back the room of a team that no member uses any more. */
  void dissolve(Crew crew) {
    crew.markDestroyed();
    release(crew);
  }

  private TypedTeam team(Members members, List<Berth> berths, long bytes, UntypedTeam.Kind kind) {
    Crew crew = new Crew(pe, component, agreements, members, berths);
    rooms.put(crew, bytes);
    return new TypedTeam(this, crew, kind);
  }

  private Stream<Crew> teamsOf(int other) {
    return rooms.keySet().stream().filter(crew -> crew.members().memberOf(other).isPresent());
  }

  private void release(Crew crew) {
    Optional.ofNullable(rooms.remove(crew))
        .ifPresent(bytes -> pe.release(crew.offset(crew.rank()), bytes));
  }

  private long tryReserve(long bytes) {
    try {
      return pe.reserve(bytes);
    } catch (HeapExhaustedException e) {
      return NO_ROOM;
    }
  }

  private void unreserve(long offset, long bytes) {
    if (offset > 0) {
      pe.release(offset, bytes);
    }
  }

  private void requireRoom(Members members, List<Berth> berths, long offset, long bytes) {
    for (int member = 0; member < berths.size(); member++) {
      if (berths.get(member).offset() == NO_ROOM) {
        unreserve(offset, bytes);
        throw new HeapExhaustedException(
            "PE "
                + members.worldPe(member)
                + " has no room for another team; destroy teams, raise memheap.private-size, or make room in the heap's folder");
      }
    }
  }
}
