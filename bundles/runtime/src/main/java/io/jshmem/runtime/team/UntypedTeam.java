package io.jshmem.runtime.team;

import static java.util.Objects.requireNonNull;

import io.jshmem.Grid;
import io.jshmem.HeapExhaustedException;
import io.jshmem.Messages;
import io.jshmem.Reduction;
import io.jshmem.Team;
import io.jshmem.runtime.type.Element;
import io.jshmem.runtime.type.Kernel;
import io.jshmem.spi.Collectives;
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
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/** The part of a team that does not depend on an element type. */
public abstract class UntypedTeam implements Team {
  /** How a team came to be. */
  public enum Kind {
    WORLD,
    SAME_HOST,
    FORMED
  }

  private record Axes(Team row, Team column) implements Grid {}

  final TeamState state;
  final BufferCollectives buffers;
  private final Teams teams;
  private final boolean predefined;
  private final TeamMessages messages;
  private final Set<TeamContext> contexts = ConcurrentHashMap.newKeySet();

  UntypedTeam(Teams teams, TeamState state, Kind kind) {
    this.teams = teams;
    this.state = state;
    this.predefined = kind != Kind.FORMED;
    this.buffers = new BufferCollectives(state);
    this.messages = teams.messages(state, kind == Kind.WORLD);
  }

  public TeamState state() {
    return state;
  }

  @Override
  public int myPe() {
    state.requireAlive();
    return state.rank();
  }

  @Override
  public int size() {
    state.requireAlive();
    return state.size();
  }

  @Override
  public Messages messages() {
    state.requireAlive();
    return messages;
  }

  @Override
  public OptionalInt translate(int pe, Team other) {
    state.requireAlive();
    if (!(requireNonNull(other) instanceof UntypedTeam team)
        || !team.state.pe().equals(state.pe())) {
      throw new IllegalArgumentException("the other team is not one of this PE's");
    }
    team.state.requireAlive();
    return team.state.members().memberOf(state.worldPe(pe));
  }

  @Override
  public TeamContext newContext() {
    state.requireAlive();
    TeamContext context = teams.context(this, contexts::remove);
    contexts.add(context);
    return context;
  }

  @Override
  public Optional<Team> splitStrided(int start, int stride, int size) {
    return state.call(
        collectives -> {
          long strideAndSize = (long) stride << 32 | Integer.toUnsignedLong(size);
          collectives.combine(
              CollectiveCall.SPLIT_STRIDED.with(start), strideAndSize, 0, Long::sum);
          long last = start + (size - 1L) * stride;
          if (size < 1
              || (stride == 0 && size > 1)
              || Math.min(start, last) < 0
              || Math.max(start, last) >= state.size()) {
            throw new IllegalArgumentException(
                "splitStrided(%s, %s, %s) must name one or more different PEs from 0 to %s, without wrapping around"
                    .formatted(start, stride, size, state.size() - 1));
          }
          int[] ranks = IntStream.range(0, size).map(index -> start + index * stride).toArray();
          boolean member = Arrays.stream(ranks).anyMatch(rank -> rank == state.rank());
          return teams.form(state, collectives, member ? ranks : new int[0]).map(Team.class::cast);
        });
  }

  @Override
  public Grid split2d(int width) {
    return state.call(
        collectives -> {
          collectives.combine(CollectiveCall.SPLIT_2D.with(width), 0, 0, Long::sum);
          if (width < 1) {
            throw new IllegalArgumentException("split2d needs a width of at least 1, not " + width);
          }
          TypedTeam row = formWhere(collectives, rank -> rank / width == state.rank() / width);
          try {
            return new Axes(
                row, formWhere(collectives, rank -> rank % width == state.rank() % width));
          } catch (HeapExhaustedException e) {
            teams.destroy(row.state);
            throw e;
          }
        });
  }

  @Override
  public void destroy() {
    if (predefined) {
      throw new IllegalArgumentException(
          state.members() + " is predefined, and cannot be destroyed");
    }
    state.requireAlive();
    teams.destroyTogether(state);
    try {
      messages.close();
    } finally {
      List.copyOf(contexts).forEach(TeamContext::close);
    }
  }

  @Override
  public void barrier() {
    state.pe().requireOpen();
    // On mapped memory, the collective's own release and acquire give all the ordering needed.
    teams.completeUnmapped();
    state.combine(CollectiveCall.BARRIER.plain(), 0, Long::sum);
  }

  @Override
  public void sync() {
    state.combine(CollectiveCall.SYNC.plain(), 0, Long::sum);
  }

  @Override
  public void broadcast(int root, MemorySegment source, MemorySegment into) {
    buffers.broadcast(Element.BYTE, root, source, into);
  }

  @Override
  public void collect(MemorySegment source, MemorySegment into) {
    buffers.collect(Element.BYTE, source, into);
  }

  @Override
  public long collectUneven(MemorySegment source, MemorySegment into) {
    LongFunction<MemorySegment> prefix =
        total -> {
          if (total > into.byteSize()) {
            throw new IllegalArgumentException(
                "collectUneven needs a destination of %s bytes, but it has %s"
                    .formatted(total, into.byteSize()));
          }
          return into.asSlice(0, total);
        };
    return buffers.collectUneven(Element.BYTE, source, prefix).byteSize();
  }

  @Override
  public void allToAll(MemorySegment source, MemorySegment into) {
    buffers.allToAll(Element.BYTE, source, into);
  }

  @Override
  public void reduce(
      Reduction operation, ValueLayout element, MemorySegment source, MemorySegment into) {
    buffers.combine(CollectiveCall.REDUCE, elementOf(element), operation, source, into);
  }

  @Override
  public void inclusiveScan(
      Reduction operation, ValueLayout element, MemorySegment source, MemorySegment into) {
    buffers.combine(CollectiveCall.INCLUSIVE_SCAN, elementOf(element), operation, source, into);
  }

  @Override
  public void exclusiveScan(
      Reduction operation, ValueLayout element, MemorySegment source, MemorySegment into) {
    buffers.combine(CollectiveCall.EXCLUSIVE_SCAN, elementOf(element), operation, source, into);
  }

  @Override
  public String toString() {
    return state.members().toString();
  }

  final long broadcastBits(Element element, int root, long bits) {
    long call = CollectiveCall.BROADCAST_ONE.on(element, root);
    long result = state.combine(call, root == state.rank() ? bits : 0, Long::sum);
    state.worldPe(root);
    return result;
  }

  final long reduceBits(
      Element element, Reduction operation, long bits, LongBinaryOperator operator) {
    if (element.isFloating()) {
      buffers.checked(() -> Kernel.requireDefined(element, operation));
    }
    return state.combine(CollectiveCall.REDUCE_ONE.on(element, operation), bits, operator);
  }

  /**
   * Returns how many elements a strided all-to-all moves, having checked that both arrays hold
   * them.
   */
  final int stridedCount(
      int sourceLength, int sourceStride, int intoLength, int intoStride, int count) {
    long total = (long) count * state.size();
    buffers.checked(
        () -> {
          if (sourceStride < 1 || intoStride < 1 || count < 0) {
            throw new IllegalArgumentException(
                "strides must be at least 1 and the count at least 0, not %s, %s and %s"
                    .formatted(sourceStride, intoStride, count));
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
      throw state.refuse(e);
    }
  }

  private TypedTeam formWhere(Collectives collectives, IntPredicate isMember) {
    int[] ranks = IntStream.range(0, state.size()).filter(isMember).toArray();
    return teams.form(state, collectives, ranks).orElseThrow();
  }
}
