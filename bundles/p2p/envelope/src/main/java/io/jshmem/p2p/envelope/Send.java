package io.jshmem.p2p.envelope;

import io.jshmem.spi.Deadline;
import io.jshmem.spi.Group;
import java.lang.foreign.MemorySegment;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A send that could not be written at once, or whose payload waits for a match. Under the office's
 * lock.
 */
final class Send extends Operation {
  final Outbound outbound;
  final Group team;
  final int source;
  final long key;
  final long bytes;
  final boolean synchronous;
  long id;

  /** Its places among the held messages, which it has only if it ever was one. */
  volatile Held.@Nullable Places places;

  @Nullable Loan loan;

  /** What it takes of the backlog, once its payload has been copied aside. */
  long backlog;

  long streamed;
  boolean wasOffered;
  boolean wantsCancel;

  /** Whether the receiver was told where in this PE's region the payload is. */
  boolean gaveOffset;

  /** What it fails with if it is withdrawn, unless that was the program's wish. */
  @Nullable RuntimeException withdrawal;

  /** Set if its buffer was closed. It then goes on with no payload, so that its receive fails. */
  boolean revoked;

  /** Set once the receiver has said that it is too late to cancel. */
  volatile boolean matched;

  Send(Outbound outbound, Group team, long key, MemorySegment data, boolean synchronous) {
    super(outbound.office);
    this.outbound = outbound;
    this.team = team;
    this.source = team.rank();
    this.key = key;
    this.bytes = data.byteSize();
    this.synchronous = synchronous;
    this.buffer = data;
  }

  boolean isEager() {
    return !synchronous && !revoked && bytes <= Limits.EAGER_BYTES;
  }

  /** Tells the program that it may reuse its buffer, unless it has been told something already. */
  void report() {
    if (!isOver()) {
      complete(source, Keys.tag(key), bytes);
    }
  }

  /** Lets go of the payload, wherever that is. */
  void release() {
    buffer = null;
    office.backlog -= backlog;
    backlog = 0;
  }

  @Override
  public boolean cancel() {
    office.lock();
    try {
      if (!isOver()) {
        outbound.cancel(this);
      }
    } finally {
      office.unlock();
    }
    awaitUntil(() -> matched, Deadline.NEVER);
    return isCancelled();
  }

  /** Waits until this is over, or has reached a stage. */
  boolean awaitUntil(BooleanSupplier stage, Deadline deadline) {
    return office.await(() -> isOver() || stage.getAsBoolean(), this::describe, deadline);
  }

  @Override
  void onBufferLost() {
    outbound.takeBack(this);
    revoked = true;
    end(lostBufferError());
  }

  @Override
  void detach(RuntimeException cause) {
    outbound.detach(this);
    end(cause);
  }

  @Override
  public String describe() {
    return "PE " + outbound.peer + " to receive " + bytes + " bytes with tag " + Keys.tag(key);
  }
}
