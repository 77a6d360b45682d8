package io.jshmem.p2p.envelope;

import io.jshmem.Status;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A message that has arrived and that no receive has matched. Under the office's lock. */
final class Envelope {
  // It stands in the queue of each kind of receive that could match it.
  final MatchTable.Entry<Envelope> exact = new MatchTable.Entry<>(this);
  final MatchTable.Entry<Envelope> anyTag = new MatchTable.Entry<>(this);
  final MatchTable.Entry<Envelope> anySource = new MatchTable.Entry<>(this);
  final MatchTable.Entry<Envelope> anyBoth = new MatchTable.Entry<>(this);

  Inbound from;
  int source;
  long key;
  long bytes;

  /** Its charge on the sender's window. */
  long cost;

  /**
   * Whether the payload is here, in {@link #payload}; if not, the four fields after that say how to
   * get it.
   */
  boolean eager;

  MemorySegment payload = MemorySegment.NULL;
  long id;
  long where;
  long revocations;
  @Nullable Loan loan;

  Envelope(Inbound from) {
    this.from = from;
  }

  Status status() {
    return MessageStatus.of(source, Keys.tag(key), bytes);
  }
}
