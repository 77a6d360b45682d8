package io.jshmem.spml.tcp;

/** The layout of what a target sends back: a header, and the bytes that were asked for. */
final class Response {
  /** The number of bytes that follow the header, or {@link #FAREWELL}. */
  static final int LENGTH = 0;

  /** The number of the frame that is answered. */
  static final int SEQUENCE = 8;

  static final int HEADER_BYTES = 16;

  /** The target's transport closes, having applied the frames up to this number. */
  static final long FAREWELL = -1;

  private Response() {}
}
