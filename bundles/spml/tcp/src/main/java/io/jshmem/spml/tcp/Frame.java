package io.jshmem.spml.tcp;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.WordBatch;
import java.net.ProtocolException;

/**
 * The layout of a frame, which carries one operation from a source to a target: a header, and a
 * body whose size is a multiple of 8. Little-endian.
 */
final class Frame {
  /** The word that {@link #head} packs. */
  static final int HEAD = 0;

  static final int SEQUENCE = 8;
  static final int OFFSET = 16;
  static final int HEADER_BYTES = 24;

  // The body of a store, or of an atomic.
  static final int OPERAND = 24;
  static final int EXPECTED = 32;

  /** Each frame ends with a short segment, so small frames would slow a large transfer down. */
  static final int MAX_PAYLOAD = 512 << 10;

  /** The most of a put that is copied to the send buffer, which must hold several such frames. */
  static final int MAX_COPIED_PAYLOAD = 128 << 10;

  static final int PUT = 1;
  static final int STORE = 2;

  /** An atomic that returns no result. */
  static final int UPDATE = 3;

  /** Wakes the target. The width holds the argument {@code force}, as 0 or 1. */
  static final int WAKE = 4;

  /** Its body is a {@link WordBatch} of stores or atomics. */
  static final int WRITES = 5;

  // These kinds get a response, which also acknowledges every earlier frame.
  static final int GET = 6;
  static final int LOAD = 7;
  static final int FETCH = 8;
  static final int SYNC = 9;

  /** Its body is a {@link WordBatch} of loads. */
  static final int LOADS = 10;

  private static final AtomicOperation[] OPERATIONS = AtomicOperation.values();

  private Frame() {}

  /** Packs one byte each of kind, width, operation and result slot, and four bytes of length. */
  static long head(int kind, int width, int operation, int slot, int length) {
    return kind
        | (long) width << 8
        | (long) operation << 16
        | (long) slot << 24
        | (long) length << 32;
  }

  static long head(int kind, int width) {
    return head(kind, width, 0, 0, 0);
  }

  /** Returns the head of a put with a {@link BorrowedPayload}. The target sees no difference. */
  static long borrowingPut(int length) {
    return head(PUT, 1, 0, 0, length);
  }

  static boolean borrows(long head) {
    return kind(head) == PUT && width(head) != 0;
  }

  /** Returns how much of the frame is in the send buffer. */
  static int storedBytes(long head) {
    return borrows(head) ? HEADER_BYTES : bytes(head);
  }

  static int kind(long head) {
    return (int) head & 0xff;
  }

  static int width(long head) {
    return (int) (head >>> 8) & 0xff;
  }

  static boolean hasOperation(long head) {
    return ((head >>> 16) & 0xff) < OPERATIONS.length;
  }

  static AtomicOperation operation(long head) {
    return OPERATIONS[(int) (head >>> 16) & 0xff];
  }

  static int slot(long head) {
    return (int) (head >>> 24) & 0xff;
  }

  static int length(long head) {
    return (int) (head >>> 32);
  }

  /** Returns the size of the whole frame. */
  static int bytes(long head) {
    return switch (kind(head)) {
      case PUT, WRITES, LOADS -> HEADER_BYTES + ((length(head) + 7) & -8);
      case STORE -> OPERAND + Long.BYTES;
      case UPDATE, FETCH -> EXPECTED + Long.BYTES;
      default -> HEADER_BYTES;
    };
  }

  /** Returns how much of a transfer goes in its next frame. No aligned word spans two frames. */
  static int chunk(long offset, long left, int most) {
    return (int) Math.min(left, most - (offset & 7));
  }

  /** Checks a header from the wire against a region of this size. */
  static void check(long head, long offset, long regionBytes) throws ProtocolException {
    int width = width(head);
    int length = length(head);
    boolean isWord = Integer.bitCount(width) == 1 && width <= 8 && (offset & (width - 1)) == 0;
    boolean valid =
        switch (kind(head)) {
          case PUT, GET -> length >= 0 && length <= MAX_PAYLOAD && offset <= regionBytes - length;
          case STORE, LOAD -> isWord && offset <= regionBytes - width;
          case UPDATE, FETCH ->
              isWord
                  && width >= 4
                  && hasOperation(head)
                  && slot(head) < SessionState.SLOTS
                  && offset <= regionBytes - width;
          case WRITES, LOADS -> length >= 0 && length <= WordBatch.MAX_BYTES;
          case WAKE, SYNC -> true;
          default -> false;
        };
    if (!valid || offset < 0) {
      throw new ProtocolException(
          "a frame of kind %s, width %s and length %s at offset %s is malformed, or outside the region of %s bytes"
              .formatted(kind(head), width, length, offset, regionBytes));
    }
  }
}
