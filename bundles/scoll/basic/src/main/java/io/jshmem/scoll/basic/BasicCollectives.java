package io.jshmem.scoll.basic;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jshmem.PeerFailedException;
import io.jshmem.spi.Collectives;
import io.jshmem.spi.Combiner;
import io.jshmem.spi.Group;
import java.lang.foreign.MemorySegment;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;

/**
 * Starts each collective with a round of {@link RecursiveDoubling}, which checks that all members
 * made the same call. Data that does not fit in that round then moves by {@link ChunkedExchange}.
 */
final class BasicCollectives implements Collectives {
  private final CollectiveWait waiter;
  private final RecursiveDoubling doubling;
  private final BulkAlgorithms algorithms;

  BasicCollectives(Group group, CollectiveLayout layout, HostGroups hosts) {
    waiter = new CollectiveWait(group);
    ChunkedExchange chunks = new ChunkedExchange(group, layout, waiter);
    doubling = new RecursiveDoubling(group, hosts, waiter);
    FlatAlgorithms flat =
        new FlatAlgorithms(
            new Subteam(IntStream.range(0, group.size()).toArray(), group.rank(), chunks));
    algorithms =
        hosts.hasTwoLevels() ? new TwoLevelAlgorithms(group.rank(), hosts, chunks, flat) : flat;
  }

  @Override
  public long combine(long call, long count, long value, LongBinaryOperator operation) {
    return doubling.run(call, count, value, operation, null, MemorySegment.NULL);
  }

  @Override
  public void reduce(long call, Combiner combiner, MemorySegment source, MemorySegment into) {
    if (source.byteSize() <= CollectiveLayout.PAYLOAD_BYTES) {
      // On a copy, so that a mismatch leaves the destination as it was.
      MemorySegment vector = MemorySegment.ofArray(source.toArray(JAVA_BYTE));
      doubling.run(call, source.byteSize(), 0, Long::sum, combiner, vector);
      into.copyFrom(vector);
    } else {
      checkCallThen(call, source, () -> algorithms.reduce(combiner, source, into));
    }
  }

  @Override
  public void scan(
      long call, Combiner combiner, boolean inclusive, MemorySegment source, MemorySegment into) {
    checkCallThen(call, source, () -> algorithms.scan(combiner, inclusive, source, into));
  }

  @Override
  public void broadcast(long call, int root, MemorySegment data) {
    checkCallThen(call, data, () -> algorithms.broadcast(root, data));
  }

  @Override
  public void collect(long call, long[] bounds, MemorySegment data) {
    checkCallThen(call, data, () -> algorithms.collect(bounds, data));
  }

  @Override
  public void allToAll(long call, MemorySegment source, MemorySegment into) {
    checkCallThen(call, source, () -> algorithms.allToAll(source, into));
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
