package io.jshmem.p2p.envelope;

import io.jshmem.spi.Deadline;
import io.jshmem.spi.Group;
import java.lang.foreign.MemorySegment;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A send that could not be written at once, or whose payload waits for a match. Its fields need the
 * lock, unless they are volatile.
 */
final class Send extends Transfer {
  /** The channel in whose queues a send waits. Needs the lock. */
  interface Owner {
    int peer();

    /** Withdraws the send, or asks the receiver to, unless it has been matched. */
    void cancel(Send send);

    /** Makes sure that the receiver takes nothing more from the send's buffer. */
    void revokeBuffer(Send send);

    /**
     * Revokes the buffer and gives the send up. If a receive has matched it, that receive fails.
     */
    void detach(Send send);
  }

  /** A held send's entries in the queues of all sends, of its team, and of its tag. */
  static final class HeldEntries {
    final MatchTable.Entry<Send> all;
    final MatchTable.Entry<Send> ofTeam;
    final MatchTable.Entry<Send> ofTag;

    HeldEntries(Send send) {
      all = new MatchTable.Entry<>(send);
      ofTeam = new MatchTable.Entry<>(send);
      ofTag = new MatchTable.Entry<>(send);
    }
  }

  final Group team;
  final int source;
  final long key;
  final long bytes;
  long id;

  /** Null unless it is held. */
  volatile @Nullable HeldEntries heldEntries;

  /** Set if its buffer was lent to a receiver in this JVM. */
  @Nullable BorrowedBuffer lent;

  /** What the copy of its payload takes of the backlog. */
  long backlogCost;

  long streamed;
  boolean wasOffered;
  boolean cancelRequested;

  /** Whether the receiver was told the payload's offset in this PE's region. */
  boolean gaveOffset;

  /** What it fails with once it is withdrawn, unless the program cancelled it. */
  @Nullable RuntimeException withdrawalCause;

  /** Set once the receiver has said that it is too late to cancel. */
  volatile boolean matched;

  private final Owner owner;
  private final boolean synchronous;

  /** Set if its buffer was closed. It then goes on without a payload, so that its receive fails. */
  private boolean bufferLost;

  Send(
      TransferDriver driver,
      Owner owner,
      Group team,
      long key,
      MemorySegment data,
      boolean synchronous) {
    super(driver);
    this.owner = owner;
    this.team = team;
    this.source = team.rank();
    this.key = key;
    this.bytes = data.byteSize();
    this.synchronous = synchronous;
    this.buffer = data;
  }

  boolean isEager() {
    return !synchronous && !bufferLost && bytes <= MessageLimits.EAGER_BYTES;
  }

  boolean isHeld() {
    return heldEntries != null;
  }

  /** Tells the program that it may reuse its buffer, unless the send is finished already. */
  void reportSent() {
    if (!isOver()) {
      complete(source, MatchKey.tag(key), bytes);
    }
  }

  @Override
  public boolean cancel() {
    try (var _ = driver.engineLock().acquire()) {
      if (!isOver()) {
        owner.cancel(this);
      }
    }
    awaitUntil(() -> matched, Deadline.NEVER);
    return isCancelled();
  }

  /** Waits until the send is finished or has reached a stage. */
  boolean awaitUntil(BooleanSupplier stage, Deadline deadline) {
    return driver.await(() -> isOver() || stage.getAsBoolean(), this::describe, deadline);
  }

  @Override
  void onBufferLost() {
    owner.revokeBuffer(this);
    bufferLost = true;
    fail(lostBufferError());
  }

  @Override
  void detach(RuntimeException cause) {
    owner.detach(this);
    fail(cause);
  }

  @Override
  IntStream peers() {
    return IntStream.of(owner.peer());
  }

  @Override
  public String describe() {
    return "PE " + owner.peer() + " to receive " + bytes + " bytes with tag " + MatchKey.tag(key);
  }
}
