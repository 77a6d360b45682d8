package io.jshmem.p2p.envelope;

/**
 * The types of record in a ring. Not an enum, so that dispatch is one jump on the stamp's low byte.
 */
final class RecordType {
  // From a message's sender.

  /** A message with its payload. */
  static final int EAGER = 1;

  /**
   * Starts a rendezvous: the payload stays with the sender until a receive matches it. It carries a
   * {@link PayloadLocation}, and above the {@link #FLAG_BITS} the sender's count of revocations.
   */
  static final int REQUEST_TO_SEND = 2;

  /** Like REQUEST_TO_SEND, for a held message that answers an INTEREST. Void unless accepted. */
  static final int OFFER = 3;

  /** The next chunk of a payload, after CLEAR_TO_SEND. */
  static final int DATA = 4;

  /** No more chunks will come, because the sender's buffer is gone. */
  static final int ABORT = 5;

  /** Asks the receiver to discard a rendezvous message, unless it has been matched. */
  static final int CANCEL = 6;

  // From its receiver.

  /** Asks for the payload through the ring. */
  static final int CLEAR_TO_SEND = 7;

  /** The receiver needs the payload no longer. */
  static final int FINISHED = 8;

  /** The size word is 1 if the message was discarded, and 0 if it had been matched. */
  static final int CANCEL_REPLY = 9;

  /** The size word is the total cost of the messages that the receiver has consumed. */
  static final int CREDIT = 10;

  /** Asks a sender that is out of credit to offer its oldest held message with this key. */
  static final int INTEREST = 11;

  /** The size word is 1 if the offer was accepted. */
  static final int OFFER_REPLY = 12;

  /** Withdraws every INTEREST. */
  static final int NO_INTEREST = 13;

  /** The message will never be received: its team is destroyed, or its buffer could not be read. */
  static final int DROPPED = 14;

  // The flags of an OFFER.

  /** No held message of its team is older, so a receive for any tag may have it. */
  static final long FIRST_OF_TEAM = 1;

  /** It answers the interest in any tag, and not that in its own tag. */
  static final long FOR_ANY_TAG = 2;

  static final int FLAG_BITS = 2;

  private RecordType() {}
}
