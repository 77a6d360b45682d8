package io.jshmem.spml.tcp;

/** The layout of a target's response to a frame: a header, and then the requested bytes. */
final class Response {
  /** The number of bytes that follow the header, or one of the values below. */
  static final int LENGTH = 0;

  /** The sequence number of the frame that this responds to. */
  static final int SEQUENCE = 8;

  static final int HEADER_BYTES = 16;

  /** Says that the target's transport is closing, and has applied the frames up to this number. */
  static final long CLOSING = -1;

  /** Says that frames of the opposite direction follow; see {@link Piggyback}. */
  static final long PIGGYBACK = -2;

  private Response() {}
}
