package io.jshmem.spi;

import io.jshmem.Message;
import io.jshmem.Request;
import io.jshmem.Status;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * One team's messages, under the rules of {@link io.jshmem.Messages}. A component implements it,
 * for any number of threads. PE numbers are the team's, and the runtime has checked every argument.
 * A blocking call may get a confined segment, and must not touch it after it has returned or
 * thrown.
 */
@ConsumerType
public interface Mailbox {
  /** Sends, and returns false if an interrupt has withdrawn the message. */
  boolean send(int to, int tag, MemorySegment data, boolean synchronous);

  /** Starts a send. */
  Request startSend(int to, int tag, MemorySegment data, boolean synchronous);

  /**
   * Receives elements of a width, which is a power of two, or returns null if the deadline expires
   * before a message matches. A message that ends inside an element fails, as one that is too long
   * does.
   */
  @Nullable Status receive(int from, int tag, MemorySegment into, int width, Deadline deadline);

  /** Posts a receive, runs the action, which may block, and then waits for the receive. */
  @Nullable Status receiveAround(int from, int tag, MemorySegment into, int width, Runnable action);

  /** The non-blocking form of {@link #receive}. */
  Request startReceive(int from, int tag, MemorySegment into, int width);

  /** Returns what a receive would match, or nothing at the deadline. It checks at least once. */
  Optional<Status> probe(int from, int tag, Deadline deadline);

  /** Like {@link #probe}, and takes the message out of matching. */
  Optional<Message> claim(int from, int tag, Deadline deadline);

  /**
   * Returns a request that finishes with some other work of this PE, so that a program can wait for
   * that and for messages together.
   */
  Request track(CompletableFuture<?> work, String description);

  /**
   * Called when the team is destroyed. Drops its present and future messages, and fails unmatched
   * requests with an {@link IllegalStateException}. Must not block.
   */
  default void close() {}
}
