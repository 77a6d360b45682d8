package io.jshmem.runtime.team;

import static java.util.Objects.requireNonNull;

import io.jshmem.Grid;
import io.jshmem.HeapExhaustedException;
import io.jshmem.Messages;
import io.jshmem.PeerFailedException;
import io.jshmem.Reduction;
import io.jshmem.Team;
import io.jshmem.runtime.type.Element;
import io.jshmem.runtime.type.Kernel;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;

/** All of a team that does not depend on an element type. */
public abstract class UntypedTeam implements Team {
  /** How a team came to be. */
  public enum Kind {
    WORLD,
    SAME_HOST,
    FORMED
  }

  private record Axes(Team row, Team column) implements Grid {}

  final Crew crew;
  final Transfers transfers;
  private final Teams teams;
  private final boolean predefined;
  private final TeamMessages messages;
  private final Set<TeamContext> contexts = ConcurrentHashMap.newKeySet();

  UntypedTeam(Teams teams, Crew crew, Kind kind) {
    this.teams = teams;
    this.crew = crew;
    this.predefined = kind != Kind.FORMED;
    this.transfers = new Transfers(crew);
    this.messages = teams.messages(crew, kind == Kind.WORLD);
  }

  public Crew crew() {
    return crew;
  }

  @Override
  public int myPe() {
    crew.requireAlive();
    return crew.rank();
  }

  @Override
  public int size() {
    crew.requireAlive();
    return crew.size();
  }

  @Override
  public Messages messages() {
    crew.requireAlive();
    return messages;
  }

  @Override
  public OptionalInt translate(int pe, Team other) {
    crew.requireAlive();
    if (!(requireNonNull(other) instanceof UntypedTeam team) || !team.crew.pe().equals(crew.pe())) {
      throw new IllegalArgumentException("the other team is not one of this PE's");
    }
    team.crew.requireAlive();
    return team.crew.members().memberOf(crew.worldPe(pe));
  }

  @Override
  public TeamContext newContext() {
    crew.requireAlive();
    TeamContext context = new TeamContext(this, contexts::remove);
    contexts.add(context);
    return context;
  }

  @Override
  public Optional<Team> splitStrided(int start, int stride, int size) {
    return crew.call(
        lent -> {
          lent.combine(
              Call.SPLIT_STRIDED.with(start),
              (long) stride << 32 | Integer.toUnsignedLong(size),
              0,
              Long::sum);
          long last = start + (size - 1L) * stride;
          if (size < 1
              || (stride == 0 && size > 1)
              || Math.min(start, last) < 0
              || Math.max(start, last) >= crew.size()) {
            throw new IllegalArgumentException(
                "splitStrided("
                    + start
                    + ", "
                    + stride
                    + ", "
                    + size
                    + ") must name one or more different PEs from 0 to "
                    + (crew.size() - 1)
                    + ", without wrapping around");
          }
          int[] ranks = IntStream.range(0, size).map(index -> start + index * stride).toArray();
          boolean member = Arrays.stream(ranks).anyMatch(rank -> rank == crew.rank());
          return teams.form(crew, lent, member ? ranks : new int[0]).map(Team.class::cast);
        });
  }

  @Override
  public Grid split2d(int width) {
    return crew.call(
        lent -> {
          lent.combine(Call.SPLIT_2D.with(width), 0, 0, Long::sum);
          if (width < 1) {
            throw new IllegalArgumentException("split2d needs a width of at least 1, not " + width);
          }
          TypedTeam row =
              teams
                  .form(crew, lent, ranksWhere(rank -> rank / width == crew.rank() / width))
                  .orElseThrow();
          try {
            return new Axes(
                row,
                teams
                    .form(crew, lent, ranksWhere(rank -> rank % width == crew.rank() % width))
                    .orElseThrow());
          } catch (HeapExhaustedException e) {
            teams.dissolve(row.crew);
            throw e;
          }
        });
  }

  @Override
  public void destroy() {
    if (predefined) {
      throw new IllegalArgumentException(
          crew.members() + " is predefined, and cannot be destroyed");
    }
    crew.requireAlive();
    teams.completeDistant();
    try {
      crew.combine(Call.DESTROY.plain(), 0, Long::sum);
      teams.dissolve(crew);
    } catch (PeerFailedException e) {
      crew.pe().policy().tolerate(e);
      // Others may still be in a collective, so the room stays until the PE returns.
      crew.markDestroyed();
    }
    try {
      messages.close();
    } finally {
      List.copyOf(contexts).forEach(TeamContext::close);
    }
  }

  @Override
  public void barrier() {
    crew.pe().requireOpen();
    // On mapped memory the release and acquire of the collective itself are all the order that is
    // needed.
    teams.completeDistant();
    crew.combine(Call.BARRIER.plain(), 0, Long::sum);
  }

  @Override
  public void sync() {
    crew.combine(Call.SYNC.plain(), 0, Long::sum);
  }

  @Override
  public void broadcast(int root, MemorySegment source, MemorySegment into) {
    transfers.broadcast(Element.BYTE, root, source, into);
  }

  @Override
  public void collect(MemorySegment source, MemorySegment into) {
    transfers.collect(Element.BYTE, source, into);
  }

  @Override
  public long collectUneven(MemorySegment source, MemorySegment into) {
    return transfers
        .collectUneven(
            Element.BYTE,
            source,
            total -> {
              if (total > into.byteSize()) {
                throw new IllegalArgumentException(
                    "collectUneven needs a destination of "
                        + total
                        + " bytes, but it has "
                        + into.byteSize());
              }
              return into.asSlice(0, total);
            })
        .byteSize();
  }

  @Override
  public void allToAll(MemorySegment source, MemorySegment into) {
    transfers.allToAll(Element.BYTE, source, into);
  }

  @Override
  public void reduce(
      Reduction operation, ValueLayout element, MemorySegment source, MemorySegment into) {
    transfers.combine(Call.REDUCE, elementOf(element), operation, source, into);
  }

  @Override
  public void inclusiveScan(
      Reduction operation, ValueLayout element, MemorySegment source, MemorySegment into) {
    transfers.combine(Call.INCLUSIVE_SCAN, elementOf(element), operation, source, into);
  }

  @Override
  public void exclusiveScan(
      Reduction operation, ValueLayout element, MemorySegment source, MemorySegment into) {
    transfers.combine(Call.EXCLUSIVE_SCAN, elementOf(element), operation, source, into);
  }

  @Override
  public String toString() {
    return crew.members().toString();
  }

  final long broadcastBits(Element element, int root, long bits) {
    long result =
        crew.combine(
            Call.BROADCAST_ONE.on(element, root), root == crew.rank() ? bits : 0, Long::sum);
    crew.worldPe(root);
    return result;
  }

  final long reduceBits(
      Element element, Reduction operation, long bits, LongBinaryOperator operator) {
    if (element.isFloating()) {
      transfers.checked(() -> Kernel.requireDefined(element, operation));
    }
    return crew.combine(Call.REDUCE_ONE.on(element, operation), bits, operator);
  }

  /**
   * Returns how many elements a strided all-to-all moves, having checked that both arrays hold
   * them.
   */
  final int stridedCount(
      int sourceLength, int sourceStride, int intoLength, int intoStride, int count) {
    long total = (long) count * crew.size();
    transfers.checked(
        () -> {
          if (sourceStride < 1 || intoStride < 1 || count < 0) {
            throw new IllegalArgumentException(
                "strides must be at least 1 and the count at least 0, not "
                    + sourceStride
                    + ", "
                    + intoStride
                    + " and "
                    + count);
          }
          if (total > 0) {
            Objects.checkIndex(total - 1, Math.ceilDiv(sourceLength, sourceStride));
            Objects.checkIndex(total - 1, Math.ceilDiv(intoLength, intoStride));
          }
        });
    return (int) total;
  }

  private Element elementOf(ValueLayout layout) {
    try {
      return Element.of(layout);
    } catch (RuntimeException e) {
      throw crew.refuse(e);
    }
  }

  private int[] ranksWhere(IntPredicate condition) {
    return IntStream.range(0, crew.size()).filter(condition).toArray();
  }
}
