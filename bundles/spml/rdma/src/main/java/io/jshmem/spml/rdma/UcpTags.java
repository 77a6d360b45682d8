package io.jshmem.spml.rdma;

/** The tags of the messages between workers. */
final class UcpTags {
  // Empty messages, which say how to wake the PE.
  static final long WAKE = 0;
  static final long FORCED_WAKE = 1;

  /** Marks a request. The lower bits are random, and the same for all requests of a route. */
  static final long REQUEST = 1L << 62;

  /** Marks a reply. The lower bits number it, and its receive is posted with the request. */
  static final long REPLY = 1L << 63;

  private UcpTags() {}
}
