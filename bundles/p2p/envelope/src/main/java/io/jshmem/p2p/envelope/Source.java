package io.jshmem.p2p.envelope;

/**
 * Where the payload of a READY or an OFFER can be had. A positive value is its offset in the
 * sender's region.
 */
final class Source {
  /** Only through the ring. */
  static final long RING = 0;

  /** From a {@link Loan}, because both PEs are in one JVM. */
  static final long LOAN = -1;

  private Source() {}
}
