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
  private final RoundVector vector = new RoundVector();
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
    everyone = new Subteam(IntStream.range(0, size).toArray(), rank, chunks);
    flat = new FlatAlgorithms(everyone);
    rooted = new RootedMovement(everyone, flat.movement());
    algorithms =
        hosts.hasTwoLevels() ? new TwoLevelAlgorithms(group.rank(), hosts, chunks, flat) : flat;
  }

  @Override
  public long combine(long call, long count, long value, LongBinaryOperator operation) {
    return doubling.run(call, count, value, operation, null);
  }

  @Override
  public void reduce(long call, Combiner combiner, MemorySegment source, MemorySegment into) {
    if (RoundVector.fits(source.byteSize())) {
      round(call, source.byteSize(), vector.toReduce(combiner, source)).copyTo(0, into);
    } else {
      checkCallThen(call, source, () -> algorithms.reduce(combiner, source, into));
    }
  }

  @Override
  public void reduceTo(
      long call, int root, Combiner combiner, MemorySegment source, MemorySegment into) {
    if (RoundVector.fits(source.byteSize())) {
      round(call, source.byteSize(), vector.toReduce(combiner, source)).copyTo(0, into);
    } else {
      checkCallThen(call, source, () -> algorithms.reduceTo(root, combiner, source, into));
    }
  }

  @Override
  public void reduceScatter(
      long call, Combiner combiner, MemorySegment source, MemorySegment into) {
    if (RoundVector.fits(source.byteSize())) {
      round(call, source.byteSize(), vector.toReduce(combiner, source))
          .copyTo(rank * into.byteSize(), into);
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
    if (RoundVector.fits(bytes)) {
      round(call, bytes, vector.toShare(bytes, 0, rank == root ? data : MemorySegment.NULL))
          .copyTo(0, data);
    } else {
      checkCallThen(call, data, () -> algorithms.broadcast(root, data));
    }
  }

  @Override
  public void scatter(long call, int root, MemorySegment source, MemorySegment into) {
    long block = into.byteSize();
    if (RoundVector.fits(size * block)) {
      round(call, block, vector.toShare(size * block, 0, source)).copyTo(rank * block, into);
    } else {
      checkCallThen(call, into, () -> rooted.scatter(root, source, into));
    }
  }

  @Override
  public void gather(long call, int root, MemorySegment source, MemorySegment into) {
    long block = source.byteSize();
    if (RoundVector.fits(size * block)) {
      round(call, block, vector.toShare(size * block, rank * block, source)).copyTo(0, into);
    } else {
      checkCallThen(call, source, () -> rooted.gather(root, source, into));
    }
  }

  @Override
  public void collect(long call, long[] bounds, MemorySegment data) {
    long bytes = data.byteSize();
    if (RoundVector.fits(bytes)) {
      MemorySegment own = data.asSlice(bounds[rank], bounds[rank + 1] - bounds[rank]);
      round(call, bytes, vector.toShare(bytes, bounds[rank], own)).copyTo(0, data);
    } else {
      checkCallThen(call, data, () -> algorithms.collect(bounds, data));
    }
  }

  @Override
  public void allToAll(long call, MemorySegment source, MemorySegment into) {
    long row = source.byteSize();
    if (RoundVector.fits(size * row)) {
      RoundVector rows = round(call, row, vector.toShare(size * row, rank * row, source));
      long block = row / size;
      for (int member = 0; member < size; member++) {
        rows.copyTo(member * row + rank * block, into.asSlice(member * block, block));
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

  private RoundVector round(long call, long count, RoundVector carried) {
    doubling.run(call, count, 0, Long::sum, carried);
    return carried;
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
