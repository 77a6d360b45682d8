package io.jshmem.p2p.envelope;

import static java.util.Objects.requireNonNull;

import io.jshmem.MessageTooLongException;
import io.jshmem.Messages;
import io.jshmem.ShmemException;
import io.jshmem.spi.Group;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A receive, or a claim, which is a receive that gets its buffer later (MPI's matched probe). Its
 * fields need the lock.
 */
final class Receive extends Transfer {
  /** Where a receive waits for a match. Needs the lock. */
  interface PostedQueue {
    void unpost(Receive receive);

    /** Returns a remark on the unmatched messages that differ from a receive in one respect. */
    String nearMisses(Group team, int from, long key);
  }

  final MatchTable.Entry<Receive> entry = new MatchTable.Entry<>(this);
  final Group team;
  int from;
  long key;

  /** Its place in the order of posting. */
  long sequence;

  boolean isClaim;

  /** Whether {@link #from} was any source until the engine picked a sender. */
  boolean isBound;

  /** What a claim has matched. */
  @Nullable Envelope claimed;

  /** The next in its mailbox's stack of spare receives. */
  @Nullable Receive nextSpare;

  private final PostedQueue queue;

  /** The size of the buffer's elements, of which a message must be a whole number. */
  private int width;

  Receive(TransferDriver driver, PostedQueue queue, Group team) {
    super(driver);
    this.queue = queue;
    this.team = team;
  }

  /** Without a buffer, it becomes a claim. */
  Receive prepare(int from, long key, @Nullable MemorySegment into, int width) {
    reset();
    this.from = from;
    this.key = key;
    this.buffer = into;
    this.width = width;
    this.isClaim = into == null;
    this.isBound = false;
    return this;
  }

  boolean isPosted() {
    return entry.isQueued();
  }

  boolean isWildcard() {
    return from == Messages.ANY_SOURCE || MatchKey.tag(key) == Messages.ANY_TAG;
  }

  /** Returns whether a message fits the buffer, and fails this receive if it does not. */
  boolean fitsOrFail(int source, long messageKey, long bytes) {
    long room = requireNonNull(buffer).byteSize();
    if (bytes <= room && (bytes & (width - 1)) == 0) {
      return true;
    }
    String message =
        "the message from PE %s with tag %s has %s bytes"
            .formatted(source, MatchKey.tag(messageKey), bytes);
    fail(
        bytes > room
            ? new MessageTooLongException(
                "%s, but the buffer has room for %s; probe or claim it first to learn its size"
                    .formatted(message, room))
            : new ShmemException(
                "%s, which is no whole number of the array's elements of %s bytes; send and receive the same type, or receive into a segment"
                    .formatted(message, width)));
    return false;
  }

  void succeed(int source, long messageKey, long bytes) {
    buffer = null;
    complete(source, MatchKey.tag(messageKey), bytes);
  }

  @Override
  public boolean cancel() {
    try (var _ = driver.engineLock().acquire()) {
      if (isPosted()) {
        queue.unpost(this);
        buffer = null;
        markCancelled();
      }
      return isCancelled();
    }
  }

  @Override
  void detach(RuntimeException cause) {
    if (isPosted()) {
      queue.unpost(this);
    }
    fail(cause);
  }

  @Override
  IntStream peers() {
    return senders(team, isBound ? Messages.ANY_SOURCE : from);
  }

  static IntStream senders(Group team, int from) {
    return (from == Messages.ANY_SOURCE ? IntStream.range(0, team.size()) : IntStream.of(from))
        .map(team::worldPe);
  }

  @Override
  public String explain() {
    try (var _ = driver.engineLock().acquire()) {
      return describe() + (isPosted() ? queue.nearMisses(team, from, key) : "");
    }
  }

  @Override
  public String describe() {
    return describe(team, from, key);
  }

  static String describe(Group team, int from, long key) {
    int tag = MatchKey.tag(key);
    return "a message from "
        + (from == Messages.ANY_SOURCE ? "any PE" : "PE " + team.worldPe(from))
        + " with "
        + (tag == Messages.ANY_TAG ? "any tag" : "tag " + tag)
        + " on "
        + team.name();
  }
}
