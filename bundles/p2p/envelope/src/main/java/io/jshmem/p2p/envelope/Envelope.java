package io.jshmem.p2p.envelope;

import io.jshmem.Status;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A message that has arrived and has not been received yet. Needs the lock. */
final class Envelope {
  /** The channel that a message came through, which alone can fetch it and return its credit. */
  interface Origin {
    /** Gives a receive the message that it has matched. Neither is in a queue. */
    void deliver(Envelope envelope, Receive receive);

    /** Discards a message that is in no queue. */
    void drop(Envelope envelope);
  }

  // An unexpected message is in four queues, one for each kind of receive that could match it.
  final MatchTable.Entry<Envelope> exact = new MatchTable.Entry<>(this);
  final MatchTable.Entry<Envelope> anyTag = new MatchTable.Entry<>(this);
  final MatchTable.Entry<Envelope> anySource = new MatchTable.Entry<>(this);
  final MatchTable.Entry<Envelope> anyBoth = new MatchTable.Entry<>(this);

  Origin origin;
  int source;
  long key;
  long bytes;

  /** The credit that it takes from its sender until it is matched. */
  long cost;

  /** Whether the payload has come with it, and is in {@link #payload}. */
  boolean eager;

  MemorySegment payload = MemorySegment.NULL;

  // How to fetch the payload of a rendezvous message; see RecordType.REQUEST_TO_SEND.
  long id;
  long location;
  long revocations;
  @Nullable BorrowedBuffer borrowed;

  Envelope(Origin origin) {
    this.origin = origin;
  }

  Status status() {
    return MessageStatus.of(source, MatchKey.tag(key), bytes);
  }
}
