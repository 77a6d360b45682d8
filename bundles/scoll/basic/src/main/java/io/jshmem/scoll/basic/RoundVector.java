package io.jshmem.scoll.basic;

import io.jshmem.spi.Combiner;
import io.jshmem.spi.Window;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The data that a round of {@link RecursiveDoubling} carries and combines. It is a copy, so that a
 * mismatch leaves the destination as it was.
 */
final class RoundVector {
  private static final int WORDS = (int) CollectiveLayout.PAYLOAD_BYTES / Long.BYTES;

  /** Up to so many words, moving each is faster than a copy between segments. */
  private static final int FEW_WORDS = 8;

  private final long[] words = new long[WORDS];
  private final long[] received = new long[WORDS];
  private final MemorySegment wordsView = MemorySegment.ofArray(words);
  private final MemorySegment receivedView = MemorySegment.ofArray(received);
  private long bytes;
  private int length;
  private @Nullable Combiner combiner;

  static boolean fits(long bytes) {
    return bytes <= CollectiveLayout.PAYLOAD_BYTES;
  }

  /** Prepares a reduction of the members' sources. */
  RoundVector toReduce(Combiner combiner, MemorySegment source) {
    toShare(source.byteSize(), 0, source);
    this.combiner = combiner;
    return this;
  }

  /** Prepares a vector of this size, in which each member puts its own part at its offset. */
  RoundVector toShare(long bytes, long offset, MemorySegment own) {
    this.bytes = bytes;
    length = (int) Math.ceilDiv(bytes, Long.BYTES);
    combiner = null;
    Arrays.fill(words, 0, length, 0);
    MemorySegment.copy(own, 0, wordsView, offset, own.byteSize());
    return this;
  }

  int length() {
    return length;
  }

  void copyTo(long[] into, int index) {
    System.arraycopy(words, 0, into, index, length);
  }

  /** Fills a segment with the bytes from an offset on. */
  void copyTo(long offset, MemorySegment into) {
    MemorySegment.copy(wordsView, offset, into, 0, into.byteSize());
  }

  void putTo(Window window, long offset) {
    if (length > FEW_WORDS) {
      window.put(offset, wordsView, 0, (long) length * Long.BYTES);
      return;
    }
    for (int i = 0; i < length; i++) {
      window.store(offset + (long) i * Long.BYTES, words[i]);
    }
  }

  /** Takes the result that a partner has put. */
  void replace(Window own, long offset) {
    get(own, offset, words, wordsView);
  }

  /** Combines it with what a partner has put. */
  void merge(Window own, long offset, boolean isPartnerFirst) {
    get(own, offset, received, receivedView);
    if (combiner == null) {
      // Each member has left all but its own part zero.
      for (int i = 0; i < length; i++) {
        words[i] |= received[i];
      }
      return;
    }
    MemorySegment mine = wordsView.asSlice(0, bytes);
    MemorySegment theirs = receivedView.asSlice(0, bytes);
    combiner.combine(isPartnerFirst ? theirs : mine, isPartnerFirst ? mine : theirs, mine);
  }

  private void get(Window own, long offset, long[] into, MemorySegment view) {
    if (length > FEW_WORDS) {
      own.get(offset, view, 0, (long) length * Long.BYTES);
      return;
    }
    for (int i = 0; i < length; i++) {
      into[i] = own.load(offset + (long) i * Long.BYTES);
    }
  }
}
