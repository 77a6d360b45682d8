package io.jshmem.runtime.team;

import io.jshmem.HeapExhaustedException;
import io.jshmem.Messages;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.Members;
import io.jshmem.spi.Collectives;
import io.jshmem.spi.Postbox;
import io.jshmem.spi.ScollComponent;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Forms a PE's teams. Each member finds room for a new team by itself, so splits on different teams
 * never meet.
 */
public final class Teams {
  private static final long NO_ROOM = -1;
  private static final long NOT_A_MEMBER = 0;

  private final LocalPe pe;
  private final ScollComponent component;
  private final Postbox postbox;
  private final AtomicInteger lastContext = new AtomicInteger();

  public Teams(LocalPe pe, ScollComponent component, Postbox postbox) {
    this.pe = pe;
    this.postbox = postbox;
    this.component = component;
  }

  /** Forms a team at start-up, when every PE reserves the same room at the same offset. */
  public TypedTeam predefined(Members members) {
    long[] offsets = new long[members.size()];
    Arrays.fill(offsets, pe.reserve(component.bytes(pe.job().size())));
    int[] contexts = new int[members.size()];
    Arrays.fill(contexts, lastContext.incrementAndGet());
    return new TypedTeam(this, new Crew(pe, component, members, offsets, contexts), true);
  }

  /**
   * A stage of a split, on all of the parent. Each PE passes the parent's members that form its own
   * new team, or none.
   */
  Optional<TypedTeam> form(Crew parent, Collectives lent, int[] ranks) {
    long offset = NOT_A_MEMBER;
    HeapExhaustedException fault = null;
    try {
      if (ranks.length > 0) {
        offset = pe.reserve(component.bytes(ranks.length));
      }
    } catch (HeapExhaustedException e) {
      offset = NO_ROOM;
      fault = e;
    }
    long[] pairs = new long[2 * parent.size()];
    new Transfers(parent)
        .gather(
            lent,
            Call.SETTLE.plain(),
            MemorySegment.ofArray(new long[] {offset, lastContext.incrementAndGet()}),
            MemorySegment.ofArray(pairs));
    OptionalInt full =
        IntStream.range(0, parent.size())
            .filter(member -> pairs[2 * member] == NO_ROOM)
            .findFirst();
    if (full.isPresent()) {
      if (offset > 0) {
        pe.release(offset, component.bytes(ranks.length));
      }
      throw fault != null
          ? fault
          : new HeapExhaustedException(
              "PE "
                  + parent.worldPe(full.getAsInt())
                  + " has no room for another team; destroy teams, or raise memheap.private-size");
    }
    if (ranks.length == 0) {
      return Optional.empty();
    }
    int[] worldPes = Arrays.stream(ranks).map(parent::worldPe).toArray();
    String shown =
        Arrays.stream(worldPes)
            .limit(8)
            .mapToObj(Integer::toString)
            .collect(Collectors.joining(", "));
    Members members =
        new Members(
            Arrays.stream(worldPes),
            "the team of PEs " + shown + (ranks.length > 8 ? ", ..." : ""));
    long[] offsets = Arrays.stream(ranks).mapToLong(rank -> pairs[2 * rank]).toArray();
    int[] contexts = Arrays.stream(ranks).map(rank -> (int) pairs[2 * rank + 1]).toArray();
    return Optional.of(
        new TypedTeam(this, new Crew(pe, component, members, offsets, contexts), false));
  }

  Messages messages(Crew crew) {
    return new TypedMessages(crew, postbox.mailbox(crew));
  }

  /** Gives back the room of a team that no member uses any more. */
  void dissolve(Crew crew) {
    crew.markDestroyed();
    pe.release(crew.offset(crew.rank()), component.bytes(crew.size()));
  }
}
