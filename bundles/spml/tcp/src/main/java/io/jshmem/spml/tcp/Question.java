package io.jshmem.spml.tcp;

import java.lang.foreign.MemorySegment;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A frame that awaits its answer. Under the reactor's lock. */
final class Question {
  final long sequence;

  /** The size of the answer. It is zero for a sync, which only asks for an acknowledgement. */
  final int length;

  /** Whether the call that asked is still waiting. */
  final boolean blocking;

  /** Where the bytes of a get go. */
  final @Nullable MemorySegment into;

  final long intoOffset;
  private final @Nullable LongConsumer consumer;

  long word;
  boolean answered;

  private Question(
      long sequence,
      int length,
      boolean blocking,
      @Nullable MemorySegment into,
      long intoOffset,
      @Nullable LongConsumer consumer) {
    this.sequence = sequence;
    this.length = length;
    this.blocking = blocking;
    this.into = into;
    this.intoOffset = intoOffset;
    this.consumer = consumer;
  }

  static Question sync(long sequence) {
    return new Question(sequence, 0, false, null, 0, null);
  }

  /** Asks for a word, which goes to the consumer, or without one to the waiting caller. */
  static Question word(long sequence, @Nullable LongConsumer consumer) {
    return new Question(sequence, Long.BYTES, consumer == null, null, 0, consumer);
  }

  static Question bytes(long sequence, MemorySegment into, long at, int length, boolean blocking) {
    return new Question(sequence, length, blocking, into, at, null);
  }

  boolean isSync() {
    return length == 0;
  }

  /** Returns whether this thread may deliver the answer, as only a confined segment's owner may. */
  boolean suitsThisThread() {
    return into == null || into.isAccessibleBy(Thread.currentThread());
  }

  void answer(long value) {
    word = value;
    answered = true;
    if (consumer != null) {
      consumer.accept(value);
    }
  }
}
