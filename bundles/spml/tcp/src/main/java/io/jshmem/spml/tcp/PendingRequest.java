package io.jshmem.spml.tcp;

import java.lang.foreign.MemorySegment;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A frame that awaits its response. Guarded by the reactor's lock. */
final class PendingRequest {
  /**
   * The size of the response's body. It is zero for a sync, which only asks for an acknowledgement.
   */
  final int length;

  /** Whether its caller blocks until the response has come. */
  final boolean blocking;

  final Thread caller = Thread.currentThread();

  /** Where the bytes of a get go. It is cleared if the call fails first. */
  @Nullable MemorySegment into;

  final long intoOffset;
  private final @Nullable LongConsumer consumer;

  /** The number of its frame. */
  long sequence;

  /** The next request in the {@link RetransmitQueue}. */
  @Nullable PendingRequest next;

  long word;
  boolean done;

  /** The error that occurred when the response was delivered. */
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

  /** Requests a word, which goes to the consumer, or to the blocked caller if that is null. */
  static PendingRequest word(@Nullable LongConsumer consumer) {
    return new PendingRequest(Long.BYTES, consumer == null, null, 0, consumer);
  }

  /** Requests bytes for a segment, which every thread must be allowed to write. */
  static PendingRequest bytes(MemorySegment into, long at, int length, boolean blocking) {
    return new PendingRequest(length, blocking, into, at, null);
  }

  boolean isSync() {
    return length == 0;
  }

  void complete(long value) {
    word = value;
    done = true;
    if (consumer != null) {
      consumer.accept(value);
    }
  }
}
