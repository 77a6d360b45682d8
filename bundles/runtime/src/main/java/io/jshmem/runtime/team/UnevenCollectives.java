package io.jshmem.runtime.team;

import io.jshmem.runtime.type.Element;
import io.jshmem.spi.support.Buffers;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/**
 * The collectives of one team whose parts have any sizes. Each first exchanges the sizes, then asks
 * its caller for room, and then moves the data.
 */
record UnevenCollectives(TeamState state) {
  /** The longest array that every JVM can allocate; some reserve a few words for the header. */
  private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

  /** Returns the length of a Java array for a result. */
  static int resultLength(Element element, long bytes) {
    long length = Math.ceilDiv(bytes, element.width());
    if (length > LONGEST_ARRAY) {
      throw new IllegalArgumentException(
          "the result would have %s %s, but a Java array holds at most %s; collect into a segment, or send less at once"
              .formatted(length, element.plural(), LONGEST_ARRAY));
    }
    return (int) length;
  }

  /** Returns room on the Java heap, aligned for any element. */
  static MemorySegment allocate(long bytes) {
    return MemorySegment.ofArray(new long[resultLength(Element.LONG, bytes)]).asSlice(0, bytes);
  }

  /** Concatenates the sources, and writes the bytes of each to {@code sizes}. */
  MemorySegment collect(
      long call, MemorySegment source, long[] sizes, LongFunction<MemorySegment> room) {
    state.checked(
        () -> {
          requireOneForEach("sizes", sizes.length);
          return Buffers.requireReadable(source);
        });
    BufferCollectives buffers = new BufferCollectives(state);
    long[] bounds = new long[state.size() + 1];
    MemorySegment all = MemorySegment.ofArray(bounds).asSlice(Long.BYTES);
    state.run(collectives -> buffers.concatenate(collectives, call, longs(source.byteSize()), all));
    for (int member = 0; member < state.size(); member++) {
      bounds[member + 1] += bounds[member];
    }
    MemorySegment into =
        state.checked(() -> Buffers.requireWritable(room.apply(bounds[state.size()])));
    state.run(collectives -> buffers.concatenate(collectives, call, bounds, source, into));
    Arrays.setAll(sizes, member -> bounds[member + 1] - bounds[member]);
    return into;
  }

  MemorySegment[] allToAll(
      Element element, Supplier<MemorySegment[]> parts, LongFunction<MemorySegment> room) {
    long call = CollectiveCall.ALL_TO_ALL_UNEVEN.on(element, 0);
    MemorySegment[] outgoing = state.checked(() -> requireParts(parts.get()));
    long[] sizes = new long[state.size()];
    state.run(collectives -> collectives.allToAll(call, sizesOf(outgoing), longs(sizes)));
    return exchange(call, outgoing, sizes, room);
  }

  MemorySegment scatter(
      Element element,
      int root,
      Supplier<MemorySegment[]> parts,
      LongFunction<MemorySegment> room) {
    long call = CollectiveCall.SCATTER_UNEVEN.on(element, root);
    MemorySegment[] outgoing =
        state.checked(() -> state.isRoot(root) ? requireParts(parts.get()) : noParts());
    long[] sizes = new long[state.size()];
    MemorySegment own = longs(sizes).asSlice((long) root * Long.BYTES, Long.BYTES);
    state.run(
        collectives ->
            collectives.scatter(
                call, root, state.isRoot(root) ? sizesOf(outgoing) : MemorySegment.NULL, own));
    return exchange(call, outgoing, sizes, room)[root];
  }

  MemorySegment[] gather(
      Element element, int root, MemorySegment source, LongFunction<MemorySegment> room) {
    long call = CollectiveCall.GATHER_UNEVEN.on(element, root);
    boolean isRoot = state.checked(() -> state.isRoot(root));
    MemorySegment[] outgoing = noParts();
    outgoing[root] = state.checked(() -> Buffers.requireReadable(source));
    long[] sizes = new long[state.size()];
    state.run(
        collectives ->
            collectives.gather(
                call, root, longs(source.byteSize()), isRoot ? longs(sizes) : MemorySegment.NULL));
    MemorySegment[] incoming = exchange(call, outgoing, sizes, room);
    return isRoot ? incoming : new MemorySegment[0];
  }

  void requireOneForEach(String what, int length) {
    if (length != state.size()) {
      throw new IllegalArgumentException(
          "there are %s %s, but %s has %s members"
              .formatted(length, what, state.name(), state.size()));
    }
  }

  private MemorySegment[] exchange(
      long call, MemorySegment[] outgoing, long[] sizes, LongFunction<MemorySegment> room) {
    MemorySegment[] incoming = state.checked(() -> forEachMember(from -> room.apply(sizes[from])));
    state.run(collectives -> collectives.allToAllUneven(call, outgoing, incoming));
    return incoming;
  }

  private MemorySegment[] requireParts(MemorySegment[] parts) {
    requireOneForEach("parts", parts.length);
    return forEachMember(to -> Buffers.requireReadable(parts[to]));
  }

  private MemorySegment[] noParts() {
    return forEachMember(_ -> MemorySegment.NULL);
  }

  private MemorySegment[] forEachMember(IntFunction<MemorySegment> part) {
    MemorySegment[] parts = new MemorySegment[state.size()];
    Arrays.setAll(parts, part);
    return parts;
  }

  private static MemorySegment sizesOf(MemorySegment[] parts) {
    long[] sizes = new long[parts.length];
    Arrays.setAll(sizes, member -> parts[member].byteSize());
    return longs(sizes);
  }

  private static MemorySegment longs(long... values) {
    return MemorySegment.ofArray(values);
  }
}
