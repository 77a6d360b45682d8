package io.jshmem.runtime.team;

import io.jshmem.Reduction;
import io.jshmem.runtime.type.Element;
import io.jshmem.runtime.type.Kernel;
import io.jshmem.spi.Collectives;
import io.jshmem.spi.support.Buffers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/**
 * The collectives of one team that move segments: their checks, and what to do where buffers
 * overlap.
 */
record BufferCollectives(TeamState state) {
  /** The longest array that every JVM can allocate; some reserve a few words for the header. */
  private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

  void broadcast(Element element, int root, MemorySegment source, MemorySegment into) {
    checked(
        () -> {
          state.members().worldPe(root);
          Buffers.requireWritable(into);
          if (root == state.rank()) {
            requireSize("broadcast", element, into, Buffers.requireReadable(source).byteSize());
          }
        });
    run(
        collectives -> {
          if (root == state.rank() && !into.equals(source)) {
            into.copyFrom(source);
          }
          collectives.broadcast(CollectiveCall.BROADCAST.on(element, root), root, into);
        });
  }

  void collect(Element element, MemorySegment source, MemorySegment into) {
    long bytes = source.byteSize();
    checked(
        () ->
            requireBuffers(
                "collect", element, source, into, Math.multiplyExact(bytes, state.size())));
    run(
        collectives -> {
          // A separate stage, so that a mismatch reports each member's count, not the totals.
          collectives.combine(CollectiveCall.COLLECT.on(element, 0), bytes, 0, Long::sum);
          gather(collectives, CollectiveCall.COLLECT.on(element, 0), source, into);
        });
  }

  /** Concatenates sources of any sizes. The destination is requested once the total is known. */
  MemorySegment collectUneven(
      Element element, MemorySegment source, LongFunction<MemorySegment> destination) {
    checked(() -> Buffers.requireReadable(source));
    long call = CollectiveCall.COLLECT_UNEVEN.on(element, 0);
    long[] bounds = new long[state.size() + 1];
    MemorySegment ownSize = MemorySegment.ofArray(new long[] {source.byteSize()});
    MemorySegment sizes = MemorySegment.ofArray(bounds).asSlice(Long.BYTES);
    run(collectives -> gather(collectives, call, ownSize, sizes));
    for (int member = 0; member < state.size(); member++) {
      bounds[member + 1] += bounds[member];
    }
    MemorySegment into;
    try {
      into = Buffers.requireWritable(destination.apply(bounds[state.size()]));
    } catch (RuntimeException e) {
      throw state.refuse(e);
    }
    run(collectives -> gather(collectives, call, bounds, source, into));
    return into;
  }

  /** Returns the length of the Java array for what {@link #collectUneven} has found. */
  static int resultLength(Element element, long bytes) {
    long length = bytes / element.width();
    if (length > LONGEST_ARRAY) {
      throw new IllegalArgumentException(
          "collectUneven would return %s %s, but a Java array holds at most %s; collect into a segment"
              .formatted(length, element.plural(), LONGEST_ARRAY));
    }
    return (int) length;
  }

  void allToAll(Element element, MemorySegment source, MemorySegment into) {
    checked(
        () -> {
          requireBuffers("allToAll", element, source, into, source.byteSize());
          if (element.count(source) % state.size() != 0) {
            throw new IllegalArgumentException(
                "allToAll cannot cut %s %s into %s equal blocks"
                    .formatted(element.count(source), element.plural(), state.size()));
          }
        });
    long call = CollectiveCall.ALL_TO_ALL.on(element, 0);
    run(source, into, false, (collectives, input) -> collectives.allToAll(call, input, into));
  }

  /** A reduction or a scan, as the kind says. */
  void combine(
      CollectiveCall kind,
      Element element,
      Reduction operation,
      MemorySegment source,
      MemorySegment into) {
    checked(
        () -> {
          Kernel.requireDefined(element, operation);
          element.count(source);
          requireBuffers(
              CollectiveCall.label(kind.plain()), element, source, into, source.byteSize());
        });
    Kernel kernel = Kernel.of(element, operation, source.byteSize());
    long call = kind.on(element, operation);
    run(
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

  /** Runs argument checks. If one fails, the other members get an error too and do not hang. */
  void checked(Runnable checks) {
    try {
      checks.run();
    } catch (RuntimeException e) {
      throw state.refuse(e);
    }
  }

  /** Concatenates sources of equal size, as one stage of a collective. */
  void gather(Collectives collectives, long call, MemorySegment source, MemorySegment into) {
    LongStream bounds =
        LongStream.rangeClosed(0, state.size()).map(rank -> rank * source.byteSize());
    gather(collectives, call, bounds.toArray(), source, into);
  }

  private void gather(
      Collectives collectives, long call, long[] bounds, MemorySegment source, MemorySegment into) {
    MemorySegment.copy(source, 0, into, bounds[state.rank()], source.byteSize());
    collectives.collect(call, bounds, into);
  }

  private void run(Consumer<Collectives> stages) {
    state.call(
        collectives -> {
          stages.accept(collectives);
          return true;
        });
  }

  /** Runs a call on the source, or on a copy if the destination would overwrite it too early. */
  private void run(
      MemorySegment source,
      MemorySegment into,
      boolean mayCoincide,
      BiConsumer<Collectives, MemorySegment> call) {
    if (source.asOverlappingSlice(into).isEmpty()
        || (mayCoincide && source.address() == into.address())) {
      run(collectives -> call.accept(collectives, source));
      return;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment copy = arena.allocate(source.byteSize()).copyFrom(source);
      run(collectives -> call.accept(collectives, copy));
    }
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
