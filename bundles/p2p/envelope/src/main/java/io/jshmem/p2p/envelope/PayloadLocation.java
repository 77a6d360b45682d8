package io.jshmem.p2p.envelope;

/**
 * Where a receiver can get the payload of a rendezvous message. A positive value is the payload's
 * offset in the sender's region.
 */
final class PayloadLocation {
  /** The sender must stream it through the ring. */
  static final long RING = 0;

  /** It is a {@link BorrowedBuffer} in the receiver's {@link BufferExchange}. */
  static final long SAME_JVM = -1;

  private PayloadLocation() {}
}
