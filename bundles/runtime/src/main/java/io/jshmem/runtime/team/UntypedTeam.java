package io.jshmem.runtime.team;

import static java.util.Objects.requireNonNull;

import io.jshmem.Codec;
import io.jshmem.Grid;
import io.jshmem.HeapExhaustedException;
import io.jshmem.Messages;
import io.jshmem.Reduction;
import io.jshmem.Request;
import io.jshmem.Team;
import io.jshmem.runtime.type.Element;
import io.jshmem.runtime.type.LocationCombiner;
import io.jshmem.spi.Collectives;
import io.jshmem.spi.support.Buffers;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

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
  final UnevenCollectives uneven;
  private final Teams teams;
  private final boolean predefined;
  private final TeamMessages messages;
  private final Set<TeamContext> contexts = ConcurrentHashMap.newKeySet();

  UntypedTeam(Teams teams, TeamState state, Kind kind) {
    this.teams = teams;
    this.state = state;
    this.predefined = kind != Kind.FORMED;
    this.buffers = new BufferCollectives(state);
    this.uneven = new UnevenCollectives(state);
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
  public Optional<Team> split(int color, int key) {
    return state.call(
        collectives -> {
          int[] all = new int[2 * state.size()];
          buffers.concatenate(
              collectives,
              CollectiveCall.SPLIT.plain(),
              MemorySegment.ofArray(new int[] {color, key}),
              MemorySegment.ofArray(all));
          int[] ranks =
              IntStream.range(0, state.size())
                  .filter(rank -> color >= 0 && all[2 * rank] == color)
                  .boxed()
                  .sorted(Comparator.comparingInt(rank -> all[2 * rank + 1]))
                  .mapToInt(Integer::intValue)
                  .toArray();
          return teams.form(state, collectives, ranks).map(Team.class::cast);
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
    run(() -> buffers.broadcast(Element.BYTE, root, source, into));
  }

  @Override
  public void collect(MemorySegment source, MemorySegment into) {
    run(() -> buffers.collect(Element.BYTE, source, into));
  }

  @Override
  public long collectUneven(MemorySegment source, MemorySegment into) {
    return collectUneven(source, into, new long[state.size()]);
  }

  @Override
  public long collectUneven(MemorySegment source, MemorySegment into, long[] sizes) {
    LongFunction<MemorySegment> prefix =
        total -> {
          if (total > into.byteSize()) {
            throw new IllegalArgumentException(
                "collectUneven needs a destination of %s bytes, but it has %s"
                    .formatted(total, into.byteSize()));
          }
          return into.asSlice(0, total);
        };
    return uneven
        .collect(CollectiveCall.COLLECT_UNEVEN.on(Element.BYTE, 0), source, sizes, prefix)
        .byteSize();
  }

  @Override
  public void allToAll(MemorySegment source, MemorySegment into) {
    run(() -> buffers.allToAll(Element.BYTE, source, into));
  }

  @Override
  public void reduce(
      Reduction operation, ValueLayout element, MemorySegment source, MemorySegment into) {
    run(() -> buffers.combine(CollectiveCall.REDUCE, Element.of(element), operation, source, into));
  }

  @Override
  public void inclusiveScan(
      Reduction operation, ValueLayout element, MemorySegment source, MemorySegment into) {
    run(
        () ->
            buffers.combine(
                CollectiveCall.INCLUSIVE_SCAN, Element.of(element), operation, source, into));
  }

  @Override
  public void exclusiveScan(
      Reduction operation, ValueLayout element, MemorySegment source, MemorySegment into) {
    run(
        () ->
            buffers.combine(
                CollectiveCall.EXCLUSIVE_SCAN, Element.of(element), operation, source, into));
  }

  @Override
  public void scatter(int root, MemorySegment source, MemorySegment into) {
    run(() -> buffers.scatter(Element.BYTE, root, source, into));
  }

  @Override
  public void gather(int root, MemorySegment source, MemorySegment into) {
    run(() -> buffers.gather(Element.BYTE, root, source, into));
  }

  @Override
  public void reduceTo(
      int root,
      Reduction operation,
      ValueLayout element,
      MemorySegment source,
      MemorySegment into) {
    run(() -> buffers.reduceTo(root, Element.of(element), operation, source, into));
  }

  @Override
  public void reduceScatter(
      Reduction operation, ValueLayout element, MemorySegment source, MemorySegment into) {
    run(() -> buffers.reduceScatter(Element.of(element), operation, source, into));
  }

  @Override
  public MemorySegment[] allToAllUneven(MemorySegment[] parts) {
    return uneven.allToAll(Element.BYTE, () -> parts, UnevenCollectives::allocate);
  }

  @Override
  public MemorySegment scatterUneven(int root, MemorySegment[] parts) {
    return uneven.scatter(Element.BYTE, root, () -> parts, UnevenCollectives::allocate);
  }

  @Override
  public MemorySegment[] gatherUneven(int root, MemorySegment source) {
    return uneven.gather(Element.BYTE, root, source, UnevenCollectives::allocate);
  }

  @Override
  public <T> T broadcast(int root, @Nullable T value, Codec<T> codec) {
    return new ValueCollectives(state).broadcast(root, value, codec);
  }

  @Override
  public <T> List<T> collect(T value, Codec<T> codec) {
    return new ValueCollectives(state).collect(value, codec);
  }

  @Override
  public <T> T reduce(BinaryOperator<T> operation, T value, Codec<T> codec) {
    return new ValueCollectives(state).reduce(operation, value, codec);
  }

  @Override
  public Request startBarrier() {
    return start("barrier", () -> this::barrier);
  }

  @Override
  public Request startBroadcast(int root, MemorySegment source, MemorySegment into) {
    return start(
        "broadcast",
        () ->
            buffers.broadcast(
                Element.BYTE,
                root,
                root == state.rank() ? Buffers.requireShared(source) : source,
                Buffers.requireShared(into)));
  }

  @Override
  public Request startAllToAll(MemorySegment source, MemorySegment into) {
    return start(
        "allToAll",
        () ->
            buffers.allToAll(
                Element.BYTE, Buffers.requireShared(source), Buffers.requireShared(into)));
  }

  @Override
  public Request startReduce(
      Reduction operation, ValueLayout element, MemorySegment source, MemorySegment into) {
    return start(
        "reduce",
        () ->
            buffers.combine(
                CollectiveCall.REDUCE,
                Element.of(element),
                operation,
                Buffers.requireShared(source),
                Buffers.requireShared(into)));
  }

  @Override
  public String toString() {
    return state.members().toString();
  }

  /** Checks a collective's arguments, and makes the call. */
  final void run(Supplier<Runnable> checks) {
    state.checked(checks).run();
  }

  /** Checks a collective's arguments, and leaves the call to a helper. */
  final Request start(String name, Supplier<Runnable> checks) {
    state.requireAlive();
    Runnable call;
    try {
      call = checks.get();
    } catch (RuntimeException e) {
      var _ = state.started.add(() -> state.refuse(e));
      throw e;
    }
    return messages.track(
        state.started.add(call), "the non-blocking " + name + " on " + state.name());
  }

  /** Reduces pairs of a value's bits and a location, and returns them. */
  final long[] reducePairs(
      Element element,
      Reduction operation,
      Supplier<LongBinaryOperator> choice,
      int count,
      IntToLongFunction values,
      long[] locations) {
    long[] pairs =
        state.checked(
            () -> {
              LocationCombiner.requireChoice(element, operation);
              if (locations.length != count) {
                throw new IllegalArgumentException(
                    "there are " + count + " values, but " + locations.length + " locations");
              }
              return new long[Math.multiplyExact(2, count)];
            });
    Arrays.setAll(pairs, i -> i % 2 == 0 ? values.applyAsLong(i / 2) : locations[i / 2]);
    MemorySegment data = MemorySegment.ofArray(pairs);
    long call = CollectiveCall.REDUCE_WITH_LOCATION.on(element, operation);
    state.run(
        collectives -> collectives.reduce(call, new LocationCombiner(choice.get()), data, data));
    Arrays.setAll(locations, i -> pairs[2 * i + 1]);
    return pairs;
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
      state.checked(() -> element.atomic(operation));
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
    return state.checked(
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
          return (int) total;
        });
  }

  private TypedTeam formWhere(Collectives collectives, IntPredicate isMember) {
    int[] ranks = IntStream.range(0, state.size()).filter(isMember).toArray();
    return teams.form(state, collectives, ranks).orElseThrow();
  }
}
