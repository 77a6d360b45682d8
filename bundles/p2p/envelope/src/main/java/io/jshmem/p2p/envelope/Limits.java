package io.jshmem.p2p.envelope;

/** The sizes on which sender and receiver rely. */
final class Limits {
  /** A message up to this size travels with its envelope, so that the sender can go on. */
  static final long EAGER_BYTES = 16 * 1024;

  /**
   * What a receiver holds, at most, of one sender's unmatched messages, in units of {@link #cost}.
   */
  static final long WINDOW = 512 * 1024;

  /** What a sender copies aside, for all its peers together, before a blocking send has to wait. */
  static final long BACKLOG = 16 * 1024 * 1024;

  /** Between threads, a blocking send up to this size does not wait for a receiver that is late. */
  static final long RACE_BYTES = 256 * 1024;

  private static final long ENVELOPE_COST = 128;

  private Limits() {}

  /** Returns the charge for keeping an envelope with so many bytes of payload. */
  static long cost(long payloadBytes) {
    return ENVELOPE_COST + payloadBytes;
  }
}
