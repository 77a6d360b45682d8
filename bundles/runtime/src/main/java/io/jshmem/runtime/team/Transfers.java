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
final class Transfers {
  /** What every JVM can allocate; some keep the last few lengths for the header. */
  private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

  private final Crew crew;

  Transfers(Crew crew) {
    this.crew = crew;
  }

  void broadcast(Element element, int root, MemorySegment source, MemorySegment into) {
    checked(
        () -> {
          crew.members().worldPe(root);
          Buffers.requireWritable(into);
          if (root == crew.rank()) {
            requireSize("broadcast", element, into, Buffers.requireReadable(source).byteSize());
          }
        });
    run(
        lent -> {
          if (root == crew.rank()) {
            into.copyFrom(source);
          }
          lent.broadcast(Call.BROADCAST.on(element, root), root, into);
        });
  }

  void collect(Element element, MemorySegment source, MemorySegment into) {
    long bytes = source.byteSize();
    checked(
        () ->
            requireBuffers(
                "collect", element, source, into, Math.multiplyExact(bytes, crew.size())));
    run(
        lent -> {
          // By itself, so that an error gives the members' own counts and not the totals.
          lent.combine(Call.COLLECT.on(element, 0), bytes, 0, Long::sum);
          gather(lent, Call.COLLECT.on(element, 0), source, into);
        });
  }

  /** Joins sources of any sizes in a destination that is asked for once the total is known. */
  MemorySegment collectUneven(
      Element element, MemorySegment source, LongFunction<MemorySegment> destination) {
    checked(() -> Buffers.requireReadable(source));
    long call = Call.COLLECT_UNEVEN.on(element, 0);
    long[] bounds = new long[crew.size() + 1];
    run(
        lent ->
            gather(
                lent,
                call,
                MemorySegment.ofArray(new long[] {source.byteSize()}),
                MemorySegment.ofArray(bounds).asSlice(Long.BYTES)));
    for (int member = 0; member < crew.size(); member++) {
      bounds[member + 1] += bounds[member];
    }
    MemorySegment into;
    try {
      into = Buffers.requireWritable(destination.apply(bounds[crew.size()]));
    } catch (RuntimeException e) {
      throw crew.refuse(e);
    }
    run(lent -> gather(lent, call, bounds, source, into));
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
          if (element.count(source) % crew.size() != 0) {
            throw new IllegalArgumentException(
                "allToAll cannot cut "
                    + element.count(source)
                    + " "
                    + element.plural()
                    + " into "
                    + crew.size()
                    + " equal blocks");
          }
        });
    apart(
        source,
        into,
        false,
        copy -> run(lent -> lent.allToAll(Call.ALL_TO_ALL.on(element, 0), copy, into)));
  }

  /** A reduction or a scan, as the kind says. */
  void combine(
      Call kind, Element element, Reduction operation, MemorySegment source, MemorySegment into) {
    checked(
        () -> {
          Kernel.requireDefined(element, operation);
          element.count(source);
          requireBuffers(Call.title(kind.plain()), element, source, into, source.byteSize());
        });
    Kernel kernel = Kernel.of(element, operation, source.byteSize());
    long call = kind.on(element, operation);
    apart(
        source,
        into,
        true,
        copy ->
            run(
                lent -> {
                  if (kind == Call.REDUCE) {
                    lent.reduce(call, kernel, copy, into);
                  } else {
                    lent.scan(call, kernel, kind == Call.INCLUSIVE_SCAN, copy, into);
                  }
                }));
  }

  /** Runs checks whose failure the other members must hear of. */
  void checked(Runnable checks) {
    try {
      checks.run();
    } catch (RuntimeException e) {
      throw crew.refuse(e);
    }
  }

  /** Joins sources of one size; a stage of a call. */
  void gather(Collectives lent, long call, MemorySegment source, MemorySegment into) {
    gather(
        lent,
        call,
        LongStream.rangeClosed(0, crew.size()).map(member -> member * source.byteSize()).toArray(),
        source,
        into);
  }

  private void gather(
      Collectives lent, long call, long[] bounds, MemorySegment source, MemorySegment into) {
    MemorySegment.copy(source, 0, into, bounds[crew.rank()], source.byteSize());
    lent.collect(call, bounds, into);
  }

  private void run(Consumer<Collectives> stages) {
    crew.call(
        lent -> {
          stages.accept(lent);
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
