package io.jshmem.spml.tcp;

import java.lang.foreign.MemorySegment;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A frame that awaits its answer. Under the reactor's lock. */
final class PendingRequest {
  /** The size of the answer. It is zero for a sync, which only asks for an acknowledgement. */
  final int length;

  /** Whether the call that asked is still waiting. */
  final boolean blocking;

  final Thread asker = Thread.currentThread();

  /** Where the bytes of a get go, until its call gives up. */
  @Nullable MemorySegment into;

  final long intoOffset;
  private final @Nullable LongConsumer consumer;

  /** The number of its frame. */
  long sequence;

  /** The next in the backlog. */
  @Nullable PendingRequest next;

  long word;
  boolean answered;

  /** What kept the answer from its place. */
  @Nullable Throwable failure;

  private PendingRequest(
      int length,
      boolean blocking,
      @Nullable MemorySegment into,
      long intoOffset,
      @Nullable LongConsumer consumer) {
    this.length = length;
    this.blocking = blocking;
    this.into = into;
    this.intoOffset = intoOffset;
    this.consumer = consumer;
  }

  static PendingRequest sync() {
    return new PendingRequest(0, false, null, 0, null);
  }

  /** Asks for a word, which goes to the consumer, or without one to the waiting caller. */
  static PendingRequest word(@Nullable LongConsumer consumer) {
    return new PendingRequest(Long.BYTES, consumer == null, null, 0, consumer);
  }

  /** Asks for bytes, which go to a segment that any thread may write. */
  static PendingRequest bytes(MemorySegment into, long at, int length, boolean blocking) {
    return new PendingRequest(length, blocking, into, at, null);
  }

  boolean isSync() {
    return length == 0;
  }

  void answer(long value) {
    word = value;
    answered = true;
    if (consumer != null) {
      consumer.accept(value);
    }
  }

  /** Throws what kept the answer from its place, if anything did. */
  void requireDelivered() {
    if (failure instanceof RuntimeException exception) {
      throw exception;
    } else if (failure instanceof Error error) {
      throw error;
    }
  }
}
