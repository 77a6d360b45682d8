package io.jshmem.spi.support;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.WordBatch;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** Loads, stores and atomics on words of native memory that this process has mapped. */
public final class Words {
  private static final VarHandle BYTE = JAVA_BYTE.varHandle();
  private static final VarHandle SHORT = JAVA_SHORT.varHandle();
  private static final VarHandle INT = JAVA_INT.varHandle();
  private static final VarHandle LONG = JAVA_LONG.varHandle();
  private static final Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();

  private Words() {}

  /**
   * Returns a native segment as it is, having told the JIT its class. All segments of a JVM share
   * one type profile inside the JDK, so once a program has used a few kinds, an access without this
   * makes virtual calls.
   */
  public static MemorySegment exact(MemorySegment memory) {
    return NATIVE.cast(memory);
  }

  /** Reads a word of 1, 2, 4 or 8 bytes with acquire ordering, and extends its sign. */
  public static long load(MemorySegment memory, long offset, int width) {
    return switch (width) {
      case 1 -> (byte) BYTE.getAcquire(exact(memory), offset);
      case 2 -> (short) SHORT.getAcquire(exact(memory), offset);
      case 4 -> (int) INT.getAcquire(exact(memory), offset);
      case 8 -> (long) LONG.getAcquire(exact(memory), offset);
      default -> throw badWidth(width);
    };
  }

  /** Writes a word of 1, 2, 4 or 8 bytes with release ordering. */
  public static void store(MemorySegment memory, long offset, int width, long bits) {
    switch (width) {
      case 1 -> BYTE.setRelease(exact(memory), offset, (byte) bits);
      case 2 -> SHORT.setRelease(exact(memory), offset, (short) bits);
      case 4 -> INT.setRelease(exact(memory), offset, (int) bits);
      case 8 -> LONG.setRelease(exact(memory), offset, bits);
      default -> throw badWidth(width);
    }
  }

  /**
   * Performs a sequentially consistent atomic on a word of 4 or 8 bytes, and returns what was
   * there.
   */
  public static long atomic(
      MemorySegment memory,
      AtomicOperation operation,
      long offset,
      int width,
      long operand,
      long expected) {
    return switch (width) {
      case 4 -> onInt(exact(memory), operation, offset, (int) operand, (int) expected);
      case 8 -> onLong(exact(memory), operation, offset, operand, expected);
      default -> throw badWidth(width);
    };
  }

  /** Performs a batch of stores or atomics. */
  public static void write(MemorySegment memory, WordBatch batch) {
    AtomicOperation operation = batch.operation();
    for (int word = 0, count = batch.count(), width = batch.width(); word < count; word++) {
      if (operation == null) {
        store(memory, batch.offset(word), width, batch.value(word));
      } else {
        atomic(memory, operation, batch.offset(word), width, batch.value(word), 0);
      }
    }
  }

  /** Performs a batch of loads, and writes a long for each to a segment apart from the batch. */
  public static void read(MemorySegment memory, WordBatch batch, MemorySegment into) {
    for (int word = 0, count = batch.count(), width = batch.width(); word < count; word++) {
      into.setAtIndex(
          ValueLayout.JAVA_LONG_UNALIGNED, word, load(memory, batch.offset(word), width));
    }
  }

  private static int onInt(
      MemorySegment memory, AtomicOperation operation, long offset, int operand, int expected) {
    return switch (operation) {
      case FETCH -> (int) INT.getVolatile(memory, offset);
      case SWAP -> (int) INT.getAndSet(memory, offset, operand);
      case COMPARE_SWAP -> (int) INT.compareAndExchange(memory, offset, expected, operand);
      case ADD -> (int) INT.getAndAdd(memory, offset, operand);
      case AND -> (int) INT.getAndBitwiseAnd(memory, offset, operand);
      case OR -> (int) INT.getAndBitwiseOr(memory, offset, operand);
      case XOR -> (int) INT.getAndBitwiseXor(memory, offset, operand);
      default -> (int) byCompareSwap(memory, operation, offset, Integer.BYTES, operand);
    };
  }

  private static long onLong(
      MemorySegment memory, AtomicOperation operation, long offset, long operand, long expected) {
    return switch (operation) {
      case FETCH -> (long) LONG.getVolatile(memory, offset);
      case SWAP -> (long) LONG.getAndSet(memory, offset, operand);
      case COMPARE_SWAP -> (long) LONG.compareAndExchange(memory, offset, expected, operand);
      case ADD -> (long) LONG.getAndAdd(memory, offset, operand);
      case AND -> (long) LONG.getAndBitwiseAnd(memory, offset, operand);
      case OR -> (long) LONG.getAndBitwiseOr(memory, offset, operand);
      case XOR -> (long) LONG.getAndBitwiseXor(memory, offset, operand);
      default -> byCompareSwap(memory, operation, offset, Long.BYTES, operand);
    };
  }

  /** For the operations that no processor has an instruction for. */
  private static long byCompareSwap(
      MemorySegment memory, AtomicOperation operation, long offset, int width, long operand) {
    while (true) {
      long before =
          width == Long.BYTES
              ? (long) LONG.getVolatile(exact(memory), offset)
              : (int) INT.getVolatile(exact(memory), offset);
      long after = operation.apply(before, width, operand, 0);
      if (after == before
          || (width == Long.BYTES
              ? LONG.compareAndSet(exact(memory), offset, before, after)
              : INT.compareAndSet(exact(memory), offset, (int) before, (int) after))) {
        return before;
      }
    }
  }

  private static IllegalArgumentException badWidth(int width) {
    return new IllegalArgumentException("no such operation on a word of " + width + " bytes");
  }
}
