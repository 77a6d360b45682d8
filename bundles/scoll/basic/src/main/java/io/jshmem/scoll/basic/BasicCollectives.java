package io.jshmem.scoll.basic;

import io.jshmem.PeerFailedException;
import io.jshmem.spi.Collectives;
import io.jshmem.spi.Combiner;
import io.jshmem.spi.Group;
import java.lang.foreign.MemorySegment;
import java.util.function.BinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;

/**
 * Starts each collective with a round of {@link RecursiveDoubling}, which checks that all members
 * made the same call. Data that does not fit in that round then moves by {@link ChunkedExchange}.
 */
final class BasicCollectives implements Collectives {
  private final CollectiveWait waiter;
  private final RecursiveDoubling doubling;
  private final SmallCollectives small;
  private final Subteam everyone;
  private final FlatAlgorithms flat;
  private final BulkAlgorithms algorithms;
  private final RootedMovement rooted;
  private final int rank;
  private final int size;

  BasicCollectives(Group group, CollectiveLayout layout, HostGroups hosts) {
    waiter = new CollectiveWait(group);
    ChunkedExchange chunks = new ChunkedExchange(group, layout, waiter);
    doubling = new RecursiveDoubling(group, hosts, waiter);
    rank = group.rank();
    size = group.size();
    small = new SmallCollectives(doubling);
    everyone = new Subteam(IntStream.range(0, size).toArray(), rank, chunks);
    flat = new FlatAlgorithms(everyone);
    rooted = new RootedMovement(everyone, flat.movement());
    algorithms =
        hosts.hasTwoLevels() ? new TwoLevelAlgorithms(group.rank(), hosts, chunks, flat) : flat;
  }

  @Override
  public long combine(long call, long count, long value, LongBinaryOperator operation) {
    return doubling.run(call, count, value, operation, null, MemorySegment.NULL);
  }

  @Override
  public void reduce(long call, Combiner combiner, MemorySegment source, MemorySegment into) {
    if (SmallCollectives.fits(source.byteSize())) {
      small.reduce(call, combiner, source, 0, into);
    } else {
      checkCallThen(call, source, () -> algorithms.reduce(combiner, source, into));
    }
  }

  @Override
  public void reduceTo(
      long call, int root, Combiner combiner, MemorySegment source, MemorySegment into) {
    if (SmallCollectives.fits(source.byteSize())) {
      small.reduce(call, combiner, source, 0, into);
    } else {
      checkCallThen(call, source, () -> algorithms.reduceTo(root, combiner, source, into));
    }
  }

  @Override
  public void reduceScatter(
      long call, Combiner combiner, MemorySegment source, MemorySegment into) {
    if (SmallCollectives.fits(source.byteSize())) {
      small.reduce(call, combiner, source, rank * into.byteSize(), into);
    } else {
      checkCallThen(call, source, () -> flat.reductions().reduceScatter(combiner, source, into));
    }
  }

  @Override
  public byte[] reduceValues(long call, byte[] value, BinaryOperator<byte[]> operation) {
    ValueReduction reduction = new ValueReduction(everyone, algorithms, value, operation);
    checkCallThen(call, MemorySegment.NULL, reduction);
    return reduction.result();
  }

  @Override
  public void scan(
      long call, Combiner combiner, boolean inclusive, MemorySegment source, MemorySegment into) {
    checkCallThen(call, source, () -> algorithms.scan(combiner, inclusive, source, into));
  }

  @Override
  public void broadcast(long call, int root, MemorySegment data) {
    long bytes = data.byteSize();
    if (SmallCollectives.fits(bytes)) {
      fill(data, small.share(call, bytes, bytes, 0, rank == root ? data : MemorySegment.NULL), 0);
    } else {
      checkCallThen(call, data, () -> algorithms.broadcast(root, data));
    }
  }

  @Override
  public void scatter(long call, int root, MemorySegment source, MemorySegment into) {
    long block = into.byteSize();
    if (SmallCollectives.fits(size * block)) {
      fill(into, small.share(call, block, size * block, 0, source), rank * block);
    } else {
      checkCallThen(call, into, () -> rooted.scatter(root, source, into));
    }
  }

  @Override
  public void gather(long call, int root, MemorySegment source, MemorySegment into) {
    long block = source.byteSize();
    if (SmallCollectives.fits(size * block)) {
      fill(into, small.share(call, block, size * block, rank * block, source), 0);
    } else {
      checkCallThen(call, source, () -> rooted.gather(root, source, into));
    }
  }

  @Override
  public void collect(long call, long[] bounds, MemorySegment data) {
    long bytes = data.byteSize();
    if (SmallCollectives.fits(bytes)) {
      MemorySegment own = data.asSlice(bounds[rank], bounds[rank + 1] - bounds[rank]);
      fill(data, small.share(call, bytes, bytes, bounds[rank], own), 0);
    } else {
      checkCallThen(call, data, () -> algorithms.collect(bounds, data));
    }
  }

  @Override
  public void allToAll(long call, MemorySegment source, MemorySegment into) {
    long row = source.byteSize();
    if (SmallCollectives.fits(size * row)) {
      MemorySegment rows = small.share(call, row, size * row, rank * row, source);
      long block = row / size;
      for (int member = 0; member < size; member++) {
        MemorySegment.copy(rows, member * row + rank * block, into, member * block, block);
      }
    } else {
      checkCallThen(call, source, () -> algorithms.allToAll(source, into));
    }
  }

  @Override
  public void allToAllUneven(long call, MemorySegment[] outgoing, MemorySegment[] incoming) {
    checkCallThen(
        call,
        MemorySegment.NULL,
        () -> flat.movement().pairwise(to -> outgoing[to], from -> incoming[from]));
  }

  private static void fill(MemorySegment into, MemorySegment from, long offset) {
    MemorySegment.copy(from, offset, into, 0, into.byteSize());
  }

  private void checkCallThen(long call, MemorySegment data, Runnable transfers) {
    combine(call, data.byteSize(), 0, Long::sum);
    try {
      transfers.run();
    } catch (PeerFailedException e) {
      throw e; // Each member notices that by itself, and then names the right PE.
    } catch (RuntimeException | Error e) {
      waiter.markBroken();
      throw e;
    }
  }
}
