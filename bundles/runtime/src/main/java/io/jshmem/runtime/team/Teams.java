package io.jshmem.runtime.team;

import io.jshmem.HeapExhaustedException;
import io.jshmem.Membership;
import io.jshmem.PeerFailedException;
import io.jshmem.Team;
import io.jshmem.runtime.pe.FailurePolicy;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.Routes;
import io.jshmem.spi.Collectives;
import io.jshmem.spi.MessageEngine;
import io.jshmem.spi.ScollComponent;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Forms a PE's teams. Each member allocates a new team's working memory by itself, so splits of
 * different teams need no coordination.
 */
public final class Teams {
  private static final long NO_ROOM = -1;
  private static final long NOT_A_MEMBER = 0;

  /** The size recorded for working memory in the fixed layout, which is never freed. */
  private static final long NOT_RESERVED = 0;

  private final LocalPe pe;
  private final int host;
  private final Routes routes;
  private final MembershipView membership;
  private final FailurePolicy policy;
  private final ScollComponent component;
  private final MessageEngine messageEngine;
  private final TeamAgreements agreements;
  private final AtomicInteger lastContext = new AtomicInteger();
  private final AtomicBoolean formingLivingTeam = new AtomicBoolean();

  /** The teams that still have working memory, and its size. */
  private final Map<TeamState, Long> reservedBytes = new ConcurrentHashMap<>();

  public Teams(
      LocalPe pe,
      int host,
      Routes routes,
      MembershipView membership,
      FailurePolicy policy,
      ScollComponent component,
      MessageEngine messageEngine,
      TeamAgreements agreements) {
    this.pe = pe;
    this.host = host;
    this.routes = routes;
    this.membership = membership;
    this.policy = policy;
    this.messageEngine = messageEngine;
    this.component = component;
    this.agreements = agreements;
  }

  /** Forms a team of the PEs that started the job, whose working memory has one offset on all. */
  public TypedTeam predefined(
      TeamMembers members, UntypedTeam.Kind kind, long offset, long spareBytes) {
    int context = lastContext.incrementAndGet();
    List<TeamSlot> slots = new ArrayList<>();
    for (int member = 0; member < members.size(); member++) {
      slots.add(
          new TeamSlot(
              0, membership.firstHost(members.worldPe(member)), offset, spareBytes, context));
    }
    return team(members, slots, NOT_RESERVED, kind);
  }

  /** See {@link Membership#livingTeam}. */
  public Team living() {
    if (!formingLivingTeam.compareAndSet(false, true)) {
      throw new IllegalStateException(
          "another thread of PE " + pe.job().pe() + " is forming the team of the living");
    }
    try {
      long bytes = component.bytes(pe.job().size());
      List<TeamAgreements.Vote> votes =
          agreements.collectVotes(
              () -> tryReserve(bytes) + "," + lastContext.incrementAndGet() + "," + host);
      List<TeamSlot> slots = votes.stream().map(Teams::slotOf).toList();
      TeamMembers members =
          TeamMembers.of(votes.stream().mapToInt(vote -> vote.voter().pe()).toArray());
      long offset = slots.get(members.memberOf(pe.job().pe()).orElseThrow()).offset();
      requireRoom(members, slots, offset, bytes);
      return team(members, slots, bytes, UntypedTeam.Kind.FORMED);
    } finally {
      formingLivingTeam.set(false);
    }
  }

  /** Returns whether a thread is still in a collective with a PE. */
  public boolean areBusyWith(int other) {
    return teamsOf(other).anyMatch(TeamState::isBusy);
  }

  /**
   * Frees the working memory of the teams that lost a PE. No member may be in their collectives.
   */
  public void releaseTeamsOf(int other) {
    teamsOf(other).forEach(this::release);
  }

  /**
   * One stage of a split, collective over the parent. Each PE passes the parent's ranks that form
   * its own new team, or none.
   */
  Optional<TypedTeam> form(TeamState parent, Collectives collectives, int[] ranks) {
    long bytes = ranks.length == 0 ? 0 : component.bytes(ranks.length);
    long offset = ranks.length == 0 ? NOT_A_MEMBER : tryReserve(bytes);
    long[] pairs = new long[2 * parent.size()];
    MemorySegment own = MemorySegment.ofArray(new long[] {offset, lastContext.incrementAndGet()});
    try {
      new BufferCollectives(parent)
          .concatenate(
              collectives, CollectiveCall.CONFIRM.plain(), own, MemorySegment.ofArray(pairs));
      parent.agree();
    } catch (PeerFailedException e) {
      // Without agreement another member may have formed the team, and could write to this memory.
      policy.tolerate(e);
      unreserve(offset, bytes);
      throw e;
    }
    List<TeamSlot> slots = new ArrayList<>();
    for (int rank = 0; rank < parent.size(); rank++) {
      slots.add(
          new TeamSlot(
              parent.incarnation(rank),
              parent.host(rank),
              pairs[2 * rank],
              0,
              (int) pairs[2 * rank + 1]));
    }
    requireRoom(parent.members(), slots, offset, bytes);
    if (ranks.length == 0) {
      return Optional.empty();
    }
    TeamMembers members = TeamMembers.of(Arrays.stream(ranks).map(parent::worldPe).toArray());
    List<TeamSlot> ownSlots = Arrays.stream(ranks).mapToObj(slots::get).toList();
    return Optional.of(team(members, ownSlots, bytes, UntypedTeam.Kind.FORMED));
  }

  TeamMessages messages(TeamState state, boolean admitsRejoined) {
    return new TypedMessages(state, membership, messageEngine.mailbox(state), admitsRejoined);
  }

  TeamContext context(UntypedTeam team, Consumer<TeamContext> onClose) {
    return new TeamContext(team, pe, routes, onClose);
  }

  /** Completes this PE's operations and messages on the routes that are not mapped. */
  void completeUnmapped() {
    if (!routes.areAllMapped()) {
      messageEngine.flush();
      routes.quietBeforeBarrier();
    }
  }

  /** The collective part of a team's destruction. */
  void destroyTogether(TeamState state) {
    messageEngine.flush();
    routes.quietUnmapped();
    try {
      state.combine(CollectiveCall.DESTROY.plain(), 0, Long::sum);
      destroy(state);
    } catch (PeerFailedException e) {
      policy.tolerate(e);
      // Others may still be in a collective, so the working memory stays until the PE rejoins.
      state.markDestroyed();
    }
  }

  /** Destroys a team that no member uses any more, and frees its working memory. */
  void destroy(TeamState state) {
    state.markDestroyed();
    release(state);
  }

  private TypedTeam team(
      TeamMembers members, List<TeamSlot> slots, long bytes, UntypedTeam.Kind kind) {
    TeamState state = new TeamState(pe, membership, component, agreements, members, slots);
    reservedBytes.put(state, bytes);
    return new TypedTeam(this, state, kind);
  }

  private static TeamSlot slotOf(TeamAgreements.Vote vote) {
    String[] fields = vote.value().split(",", -1);
    return new TeamSlot(
        vote.voter().incarnation(),
        Integer.parseInt(fields[2]),
        Long.parseLong(fields[0]),
        0,
        Integer.parseInt(fields[1]));
  }

  private Stream<TeamState> teamsOf(int other) {
    return reservedBytes.keySet().stream()
        .filter(state -> state.members().memberOf(other).isPresent());
  }

  private void release(TeamState state) {
    Optional.ofNullable(reservedBytes.remove(state))
        .filter(bytes -> bytes != NOT_RESERVED)
        .ifPresent(bytes -> pe.release(state.offset(state.rank()), bytes));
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

  private void requireRoom(TeamMembers members, List<TeamSlot> slots, long offset, long bytes) {
    for (int member = 0; member < slots.size(); member++) {
      if (slots.get(member).offset() == NO_ROOM) {
        unreserve(offset, bytes);
        throw new HeapExhaustedException(
            "PE %s has no room for another team; destroy teams, raise memheap.private-size, or make room in the heap's folder"
                .formatted(members.worldPe(member)));
      }
    }
  }
}
