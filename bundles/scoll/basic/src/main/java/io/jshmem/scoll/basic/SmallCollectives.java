package io.jshmem.scoll.basic;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.jshmem.spi.Combiner;
import java.lang.foreign.MemorySegment;

/**
 * The collectives whose data fits in the round of {@link RecursiveDoubling} that every call makes
 * anyway. They work on a copy, so that a mismatch leaves the destination as it was.
 */
final class SmallCollectives {
  /** Merges vectors in which each member has left all but its own part zero. */
  private static final class Union implements Combiner {
    @Override
    public int width() {
      return Long.BYTES;
    }

    @Override
    public void combine(MemorySegment left, MemorySegment right, MemorySegment into) {
      for (long at = 0; at < into.byteSize(); at += Long.BYTES) {
        into.set(
            JAVA_LONG_UNALIGNED,
            at,
            left.get(JAVA_LONG_UNALIGNED, at) | right.get(JAVA_LONG_UNALIGNED, at));
      }
    }

    @Override
    public void fillIdentity(MemorySegment into) {
      into.fill((byte) 0);
    }
  }

  private static final Combiner UNION = new Union();

  private final RecursiveDoubling doubling;

  SmallCollectives(RecursiveDoubling doubling) {
    this.doubling = doubling;
  }

  static boolean fits(long bytes) {
    return bytes <= CollectiveLayout.PAYLOAD_BYTES;
  }

  /** Fills the destination with the reduction's result from an offset on. */
  void reduce(long call, Combiner combiner, MemorySegment source, long offset, MemorySegment into) {
    MemorySegment vector = zeros(source.byteSize()).asSlice(0, source.byteSize()).copyFrom(source);
    doubling.run(call, source.byteSize(), 0, Long::sum, combiner, vector);
    MemorySegment.copy(vector, offset, into, 0, into.byteSize());
  }

  /** Returns a vector of this size, in which each member has put its own part at its offset. */
  MemorySegment share(long call, long count, long bytes, long offset, MemorySegment own) {
    long[] words = new long[(int) Math.ceilDiv(bytes, Long.BYTES)];
    MemorySegment vector = MemorySegment.ofArray(words);
    MemorySegment.copy(own, 0, vector, offset, own.byteSize());
    if (words.length == 1) {
      words[0] = doubling.run(call, count, words[0], Long::sum, null, MemorySegment.NULL);
    } else {
      doubling.run(call, count, 0, Long::sum, UNION, vector);
    }
    return vector;
  }

  private static MemorySegment zeros(long bytes) {
    return MemorySegment.ofArray(new long[(int) Math.ceilDiv(bytes, Long.BYTES)]);
  }
}
