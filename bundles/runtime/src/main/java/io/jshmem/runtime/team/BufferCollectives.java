package io.jshmem.runtime.team;

import io.jshmem.Reduction;
import io.jshmem.runtime.type.Element;
import io.jshmem.runtime.type.Kernel;
import io.jshmem.spi.Collectives;
import io.jshmem.spi.support.Buffers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;

/**
 * The collectives of one team on segments of known sizes: their checks, and what to do where
 * buffers overlap. A method only checks its arguments, and returns the call, to be run now or
 * later.
 */
record BufferCollectives(TeamState state) {

  Runnable broadcast(Element element, int root, MemorySegment source, MemorySegment into) {
    Buffers.requireWritable(into);
    if (state.isRoot(root)) {
      requireSize("broadcast", element, into, Buffers.requireReadable(source).byteSize());
    }
    return () ->
        state.run(
            collectives -> {
              if (root == state.rank() && !into.equals(source)) {
                into.copyFrom(source);
              }
              collectives.broadcast(CollectiveCall.BROADCAST.on(element, root), root, into);
            });
  }

  Runnable scatter(Element element, int root, MemorySegment source, MemorySegment into) {
    MemorySegment blocks = state.isRoot(root) ? source : MemorySegment.NULL;
    Buffers.requireWritable(into);
    if (state.isRoot(root)) {
      requireBuffers("scatter", element, source, into, blockBytes("scatter", element, source));
    }
    long call = CollectiveCall.SCATTER.on(element, root);
    return apart(
        blocks, into, false, (collectives, input) -> collectives.scatter(call, root, input, into));
  }

  Runnable gather(Element element, int root, MemorySegment source, MemorySegment into) {
    MemorySegment result = atRoot("gather", element, root, source, into, state.size());
    long call = CollectiveCall.GATHER.on(element, root);
    return apart(
        source,
        result,
        false,
        (collectives, input) -> collectives.gather(call, root, input, result));
  }

  Runnable reduceTo(
      int root, Element element, Reduction operation, MemorySegment source, MemorySegment into) {
    Kernel kernel = Kernel.of(element, operation, element.bytes(element.count(source)));
    MemorySegment result = atRoot("reduceTo", element, root, source, into, 1);
    long call = CollectiveCall.REDUCE_TO.on(element, operation, root);
    return apart(
        source,
        result,
        true,
        (collectives, input) -> collectives.reduceTo(call, root, kernel, input, result));
  }

  Runnable reduceScatter(
      Element element, Reduction operation, MemorySegment source, MemorySegment into) {
    requireBuffers(
        "reduceScatter", element, source, into, blockBytes("reduceScatter", element, source));
    Kernel kernel = Kernel.of(element, operation, source.byteSize());
    long call = CollectiveCall.REDUCE_SCATTER.on(element, operation);
    return apart(
        source,
        into,
        false,
        (collectives, input) -> collectives.reduceScatter(call, kernel, input, into));
  }

  Runnable collect(Element element, MemorySegment source, MemorySegment into) {
    long bytes = source.byteSize();
    requireBuffers("collect", element, source, into, Math.multiplyExact(bytes, state.size()));
    return () ->
        state.run(
            collectives -> {
              // A separate stage, so that a mismatch reports each member's count, not the totals.
              collectives.combine(CollectiveCall.COLLECT.on(element, 0), bytes, 0, Long::sum);
              concatenate(collectives, CollectiveCall.COLLECT.on(element, 0), source, into);
            });
  }

  Runnable allToAll(Element element, MemorySegment source, MemorySegment into) {
    requireBuffers("allToAll", element, source, into, source.byteSize());
    var _ = blockBytes("allToAll", element, source);
    long call = CollectiveCall.ALL_TO_ALL.on(element, 0);
    return apart(
        source, into, false, (collectives, input) -> collectives.allToAll(call, input, into));
  }

  /** A reduction or a scan, as the kind says. */
  Runnable combine(
      CollectiveCall kind,
      Element element,
      Reduction operation,
      MemorySegment source,
      MemorySegment into) {
    Kernel kernel = Kernel.of(element, operation, element.bytes(element.count(source)));
    requireBuffers(CollectiveCall.label(kind.plain()), element, source, into, source.byteSize());
    long call = kind.on(element, operation);
    return apart(
        source,
        into,
        true,
        (collectives, input) -> {
          if (kind == CollectiveCall.REDUCE) {
            collectives.reduce(call, kernel, input, into);
          } else {
            collectives.scan(call, kernel, kind == CollectiveCall.INCLUSIVE_SCAN, input, into);
          }
        });
  }

  /** Concatenates sources of equal size, as one stage of a collective. */
  void concatenate(Collectives collectives, long call, MemorySegment source, MemorySegment into) {
    LongStream bounds =
        LongStream.rangeClosed(0, state.size()).map(rank -> rank * source.byteSize());
    concatenate(collectives, call, bounds.toArray(), source, into);
  }

  void concatenate(
      Collectives collectives, long call, long[] bounds, MemorySegment source, MemorySegment into) {
    MemorySegment.copy(source, 0, into, bounds[state.rank()], source.byteSize());
    collectives.collect(call, bounds, into);
  }

  /** Returns a call on the source, or on a copy if the destination would overwrite it too early. */
  private Runnable apart(
      MemorySegment source,
      MemorySegment into,
      boolean mayCoincide,
      BiConsumer<Collectives, MemorySegment> call) {
    if (source.asOverlappingSlice(into).isEmpty()
        || (mayCoincide && source.address() == into.address())) {
      return () -> state.run(collectives -> call.accept(collectives, source));
    }
    return () -> {
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment copy = arena.allocate(source.byteSize()).copyFrom(source);
        state.run(collectives -> call.accept(collectives, copy));
      }
    };
  }

  /** Returns the destination on the root, where it must hold so many sources, and else nothing. */
  private MemorySegment atRoot(
      String call,
      Element element,
      int root,
      MemorySegment source,
      MemorySegment into,
      int sources) {
    Buffers.requireReadable(source);
    if (!state.isRoot(root)) {
      return MemorySegment.NULL;
    }
    requireBuffers(call, element, source, into, Math.multiplyExact(source.byteSize(), sources));
    return into;
  }

  private long blockBytes(String call, Element element, MemorySegment source) {
    if (element.count(source) % state.size() != 0) {
      throw new IllegalArgumentException(
          "%s cannot cut %s %s into %s equal blocks"
              .formatted(call, element.count(source), element.plural(), state.size()));
    }
    return source.byteSize() / state.size();
  }

  private static void requireBuffers(
      String call, Element element, MemorySegment source, MemorySegment into, long needed) {
    Buffers.requireReadable(source);
    requireSize(call, element, Buffers.requireWritable(into), needed);
  }

  private static void requireSize(String call, Element element, MemorySegment into, long needed) {
    if (into.byteSize() != needed) {
      int width = element.width();
      throw new IllegalArgumentException(
          "%s needs a destination of %s %s, but it has %s"
              .formatted(call, needed / width, element.plural(), into.byteSize() / width));
    }
  }
}
