package io.jshmem.p2p.envelope;

/** The sizes on which sender and receiver agree. */
final class MessageLimits {
  /**
   * A message up to this size travels with its envelope, so its sender need not wait for a match.
   */
  static final long EAGER_BYTES = 16 * 1024;

  /** A sender stops once its unmatched messages at one receiver have this {@link #cost} in all. */
  static final long CREDIT_WINDOW = 512 * 1024;

  /** How much a PE buffers for all its peers together, before a blocking send has to wait. */
  static final long BACKLOG_BYTES = 16 * 1024 * 1024;

  /** Within one JVM, a blocking send up to this size is buffered if its receive is late. */
  static final long SAME_JVM_BUFFERED_BYTES = 256 * 1024;

  private static final long ENVELOPE_COST = 128;

  private MessageLimits() {}

  /** Returns the credit that an envelope with so many bytes of payload takes. */
  static long cost(long payloadBytes) {
    return ENVELOPE_COST + payloadBytes;
  }
}
