package io.jshmem.scoll.basic;

import io.jshmem.spi.Combiner;
import io.jshmem.spi.Group;
import io.jshmem.spi.Window;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Sends any amount of data to one member while receiving from another, in chunks through the
 * receiver's inbox. A sender puts a chunk only once the receiver has given it credit, so one inbox
 * serves all senders.
 */
final class ChunkedExchange {
  private final Group group;
  private final CollectiveLayout layout;
  private final CollectiveWait waiter;
  private final int rank;
  private final Window own;
  private final long base;

  // The chunks of all earlier exchanges, by member, because the shared counters are never reset.
  private final long[] sent;
  private final long[] taken;

  ChunkedExchange(Group group, CollectiveLayout layout, CollectiveWait waiter) {
    this.group = group;
    this.layout = layout;
    this.waiter = waiter;
    this.rank = group.rank();
    this.own = waiter.window(rank);
    this.base = group.offset(rank);
    this.sent = new long[group.size()];
    this.taken = new long[group.size()];
  }

  /** Sends and receives at once. The two segments do not overlap, and either may be empty. */
  void exchange(int to, MemorySegment data, int from, MemorySegment into) {
    exchange(to, data, from, into, null, MemorySegment.NULL);
  }

  /**
   * With a combiner, each chunk is combined with its part of the operand where it has arrived,
   * which saves a copy. The operand may be the destination.
   */
  void exchange(
      int to,
      MemorySegment data,
      int from,
      MemorySegment into,
      @Nullable Combiner combiner,
      MemorySegment operand) {
    long toSend = Math.ceilDiv(data.byteSize(), layout.chunkBytes);
    long toTake = Math.ceilDiv(into.byteSize(), layout.chunkBytes);
    long credit = base + layout.creditFrom(to);
    long filled = base + layout.filledBy(from);
    if (toTake > 0) {
      giveCredit(from, Math.min(toTake, layout.chunks));
    }
    for (long out = 0, in = 0; out < toSend || in < toTake; ) {
      long nextOut = out < toSend ? sent[to] + out + 1 : Long.MAX_VALUE;
      long nextIn = in < toTake ? taken[from] + in + 1 : Long.MAX_VALUE;
      waiter.awaitEither(to, credit, nextOut, from, filled, nextIn);
      if (own.load(credit) >= nextOut) {
        waiter
            .window(to)
            .deliver(
                group.offset(to) + layout.chunk(out),
                data.asSlice(start(out), length(data, out)),
                group.offset(to) + layout.filledBy(rank),
                nextOut);
        out++;
      }
      if (own.load(filled) >= nextIn) {
        long bytes = length(into, in);
        if (combiner == null) {
          own.get(base + layout.chunk(in), into, start(in), bytes);
        } else {
          combiner.combine(
              arrived(in, bytes),
              operand.asSlice(start(in), bytes),
              into.asSlice(start(in), bytes));
        }
        in++;
        if (in + layout.chunks <= toTake) {
          giveCredit(from, in + layout.chunks);
        }
      }
    }
    sent[to] += toSend;
    taken[from] += toTake;
  }

  private MemorySegment arrived(long chunk, long bytes) {
    MemorySegment region = own.mapped();
    if (region != null) {
      return region.asSlice(base + layout.chunk(chunk), bytes);
    }
    MemorySegment copy = MemorySegment.ofArray(new byte[(int) bytes]);
    own.get(base + layout.chunk(chunk), copy, 0, bytes);
    return copy;
  }

  private void giveCredit(int from, long count) {
    waiter
        .window(from)
        .deliver(
            0,
            MemorySegment.NULL,
            group.offset(from) + layout.creditFrom(rank),
            taken[from] + count);
  }

  private long start(long chunk) {
    return chunk * layout.chunkBytes;
  }

  private long length(MemorySegment data, long chunk) {
    return Math.min(layout.chunkBytes, data.byteSize() - start(chunk));
  }
}
