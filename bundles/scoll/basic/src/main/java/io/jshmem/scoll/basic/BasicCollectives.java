package io.jshmem.scoll.basic;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jshmem.PeerFailedException;
import io.jshmem.spi.Collectives;
import io.jshmem.spi.Combiner;
import io.jshmem.spi.Group;
import java.lang.foreign.MemorySegment;
import java.util.function.LongBinaryOperator;

/**
 * Starts each collective with a {@link Pass}, and gives what does not fit in that to an algorithm
 * on the {@link Pipe}.
 */
final class BasicCollectives implements Collectives {
  private final Attendance attendance;
  private final Pass pass;
  private final Reductions reductions;
  private final Movements movements;

  BasicCollectives(Group group) {
    attendance = new Attendance(group);
    Pipe pipe = new Pipe(group, attendance);
    pass = new Pass(group, attendance);
    reductions = new Reductions(group.rank(), group.size(), pipe);
    movements = new Movements(group.rank(), group.size(), pipe);
  }

  @Override
  public long combine(long call, long count, long value, LongBinaryOperator operation) {
    return pass.run(call, count, value, operation, null, MemorySegment.NULL);
  }

  @Override
  public void reduce(long call, Combiner combiner, MemorySegment source, MemorySegment into) {
    if (source.byteSize() <= TeamLayout.PAYLOAD_BYTES) {
      // On a copy, so that a mismatch leaves the destination as it was.
      MemorySegment vector = MemorySegment.ofArray(source.toArray(JAVA_BYTE));
      pass.run(call, source.byteSize(), 0, Long::sum, combiner, vector);
      into.copyFrom(vector);
    } else {
      agreeThen(call, source, () -> reductions.reduce(combiner, source, into));
    }
  }

  @Override
  public void scan(
      long call, Combiner combiner, boolean inclusive, MemorySegment source, MemorySegment into) {
    agreeThen(call, source, () -> reductions.scan(combiner, inclusive, source, into));
  }

  @Override
  public void broadcast(long call, int root, MemorySegment data) {
    agreeThen(call, data, () -> movements.broadcast(root, data));
  }

  @Override
  public void collect(long call, long[] bounds, MemorySegment data) {
    agreeThen(call, data, () -> movements.collect(bounds, data));
  }

  @Override
  public void allToAll(long call, MemorySegment source, MemorySegment into) {
    agreeThen(call, source, () -> movements.allToAll(source, into));
  }

  private void agreeThen(long call, MemorySegment data, Runnable transfers) {
    combine(call, data.byteSize(), 0, Long::sum);
    try {
      transfers.run();
    } catch (PeerFailedException e) {
      throw e; // Each member finds that out by itself, and should name the PE that is gone.
    } catch (RuntimeException | Error e) {
      attendance.breakOff();
      throw e;
    }
  }
}
