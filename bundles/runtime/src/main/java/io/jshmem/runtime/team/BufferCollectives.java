package io.jshmem.runtime.team;

import io.jshmem.Reduction;
import io.jshmem.runtime.type.Element;
import io.jshmem.runtime.type.Kernel;
import io.jshmem.spi.Collectives;
import io.jshmem.spi.support.Buffers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/**
 * The collectives of one team that move segments: their checks, and what to do where buffers
 * overlap.
 */
final class BufferCollectives {
  /** The longest array that every JVM can allocate; some reserve a few words for the header. */
  private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

  private final TeamState state;

  BufferCollectives(TeamState state) {
    this.state = state;
  }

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
          if (root == state.rank()) {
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
          // A separate stage, so that a mismatch reports the members' own counts and not the
          // totals.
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
    run(
        collectives ->
            gather(
                collectives,
                call,
                MemorySegment.ofArray(new long[] {source.byteSize()}),
                MemorySegment.ofArray(bounds).asSlice(Long.BYTES)));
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
          "collectUneven would return "
              + length
              + " "
              + element.plural()
              + ", but a Java array holds at most "
              + LONGEST_ARRAY
              + "; collect into a segment");
    }
    return (int) length;
  }

  void allToAll(Element element, MemorySegment source, MemorySegment into) {
    checked(
        () -> {
          requireBuffers("allToAll", element, source, into, source.byteSize());
          if (element.count(source) % state.size() != 0) {
            throw new IllegalArgumentException(
                "allToAll cannot cut "
                    + element.count(source)
                    + " "
                    + element.plural()
                    + " into "
                    + state.size()
                    + " equal blocks");
          }
        });
    apart(
        source,
        into,
        false,
        copy ->
            run(
                collectives ->
                    collectives.allToAll(CollectiveCall.ALL_TO_ALL.on(element, 0), copy, into)));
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
              CollectiveCall.title(kind.plain()), element, source, into, source.byteSize());
        });
    Kernel kernel = Kernel.of(element, operation, source.byteSize());
    long call = kind.on(element, operation);
    apart(
        source,
        into,
        true,
        copy ->
            run(
                collectives -> {
                  if (kind == CollectiveCall.REDUCE) {
                    collectives.reduce(call, kernel, copy, into);
                  } else {
                    collectives.scan(
                        call, kernel, kind == CollectiveCall.INCLUSIVE_SCAN, copy, into);
                  }
                }));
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
    gather(
        collectives,
        call,
        LongStream.rangeClosed(0, state.size()).map(member -> member * source.byteSize()).toArray(),
        source,
        into);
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
  private static void apart(
      MemorySegment source, MemorySegment into, boolean mayCoincide, Consumer<MemorySegment> call) {
    if (source.asOverlappingSlice(into).isEmpty()
        || (mayCoincide && source.address() == into.address())) {
      call.accept(source);
      return;
    }
    try (Arena arena = Arena.ofConfined()) {
      call.accept(arena.allocate(source.byteSize()).copyFrom(source));
    }
  }

  private static void requireBuffers(
      String call, Element element, MemorySegment source, MemorySegment into, long needed) {
    Buffers.requireReadable(source);
    requireSize(call, element, Buffers.requireWritable(into), needed);
  }

  private static void requireSize(String call, Element element, MemorySegment into, long needed) {
    if (into.byteSize() != needed) {
      throw new IllegalArgumentException(
          call
              + " needs a destination of "
              + needed / element.width()
              + " "
              + element.plural()
              + ", but it has "
              + into.byteSize() / element.width());
    }
  }
}
