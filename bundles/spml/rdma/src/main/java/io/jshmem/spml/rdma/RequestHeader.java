package io.jshmem.spml.rdma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jshmem.spi.AtomicOperation;
import java.lang.foreign.MemorySegment;

/** The layout of the header that precedes a request's payload. Hosts must have one byte order. */
@SuppressWarnings("EnumOrdinal") // The format of the address covers the order.
final class RequestHeader {
  /** A cache line, so that the payload starts on one. */
  static final int BYTES = 64;

  private static final long KIND = 0;
  private static final long OFFSET = 8;
  private static final long LENGTH = 16;
  private static final long ATOMIC = 24;
  private static final long OPERAND = 32;
  private static final long EXPECTED = 40;
  private static final long REPLY_TAG = 48;

  private static final RdmaOperation.Kind[] KINDS = RdmaOperation.Kind.values();
  private static final AtomicOperation[] ATOMICS = AtomicOperation.values();

  private RequestHeader() {}

  /** Writes an operation's fields to its message. */
  static void write(RdmaOperation operation) {
    MemorySegment header = operation.message;
    header.set(JAVA_LONG, KIND, operation.kind.ordinal());
    header.set(JAVA_LONG, OFFSET, operation.offset);
    header.set(JAVA_LONG, LENGTH, operation.bytes);
    header.set(JAVA_LONG, ATOMIC, operation.atomic.ordinal());
    header.set(JAVA_LONG, OPERAND, operation.operand);
    header.set(JAVA_LONG, EXPECTED, operation.expected);
    header.set(JAVA_LONG, REPLY_TAG, operation.replyTag);
  }

  /** Sets an operation's fields from a header that has arrived. */
  static void read(MemorySegment header, RdmaOperation operation) {
    operation.kind = KINDS[(int) header.get(JAVA_LONG, KIND)];
    operation.offset = header.get(JAVA_LONG, OFFSET);
    operation.bytes = (int) header.get(JAVA_LONG, LENGTH);
    operation.atomic = ATOMICS[(int) header.get(JAVA_LONG, ATOMIC)];
    operation.operand = header.get(JAVA_LONG, OPERAND);
    operation.expected = header.get(JAVA_LONG, EXPECTED);
    operation.replyTag = header.get(JAVA_LONG, REPLY_TAG);
  }
}
