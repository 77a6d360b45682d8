package io.jshmem.spml.rdma;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.spi.WordBatch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pool of a PE's operations, with buffers in a few sizes. It registers memory a slab at a time
 * and reuses it, since registering takes longer than copying. Guarded by the engine's lock.
 */
final class OperationPool {
  /** The size of the largest buffer. Larger transfers are split into chunks of this size. */
  static final int CHUNK = 256 * 1024;

  private static final int[] SIZES = {0, 256, 8 * 1024, WordBatch.MAX_BYTES, CHUNK};
  private static final int PAGE = 4096;

  private final UcpContext context;
  private final Arena arena;
  private final List<OperationQueue> free =
      Arrays.stream(SIZES).mapToObj(_ -> new OperationQueue()).toList();

  /** A slab whose registration has failed. It is kept so that retries allocate no more memory. */
  private @Nullable MemorySegment spare;

  OperationPool(UcpContext context, Arena arena) {
    this.context = context;
    this.arena = arena;
  }

  /** Returns an operation on so many bytes, at most a chunk. */
  RdmaOperation take(RdmaOperation.Kind kind, long offset, int bytes) {
    int size = sizeFor(bytes);
    OperationQueue operations = free.get(size);
    if (operations.peek() == null) {
      grow(operations, SIZES[size]);
    }
    RdmaOperation operation = requireNonNull(operations.poll());
    operation.kind = kind;
    operation.offset = offset;
    operation.bytes = bytes;
    return operation;
  }

  /**
   * Returns an operation on the program's memory, which stays pinned until it is released. Returns
   * null if that cannot be pinned, or might take the room that UCX needs.
   */
  @Nullable RdmaOperation pin(RdmaOperation.Kind kind, long offset, MemorySegment memory) {
    if (context.limit.bytes() >= 0) {
      return null;
    }
    RdmaOperation operation = borrow(kind, offset, memory, 0);
    try {
      operation.borrowedRegistration = context.register(memory, false);
      operation.ownsRegistration = true;
      return operation;
    } catch (ShmemException _) {
      release(operation);
      return null;
    }
  }

  /** Returns whether UCX copies everything through buffers of its own. */
  boolean isCopiedByUcx() {
    return context.limit.isTight();
  }

  /** Returns an operation on memory that is registered already, or that UCX will copy. */
  RdmaOperation borrow(
      RdmaOperation.Kind kind, long offset, MemorySegment memory, long registration) {
    RdmaOperation operation = take(kind, offset, 0);
    operation.bytes = (int) memory.byteSize();
    operation.borrowed = memory;
    operation.borrowedRegistration = registration;
    return operation;
  }

  void release(RdmaOperation operation) {
    if (operation.ownsRegistration) {
      context.unregister(operation.borrowedRegistration);
    }
    operation.reset();
    free.get(sizeFor(operation.buffer.byteSize())).addFirst(operation);
  }

  private void grow(OperationQueue operations, int bytes) {
    if (bytes == 0) {
      operations.addLast(new RdmaOperation(MemorySegment.NULL, 0));
      return;
    }
    int each = RequestHeader.BYTES + bytes;
    int slabBytes = CHUNK / bytes * each;
    if (spare == null || spare.byteSize() != slabBytes) {
      spare = arena.allocate(slabBytes, PAGE);
    }
    MemorySegment slab = spare;
    long registration = context.limit.isTight() ? 0 : context.register(slab, false);
    spare = null;
    for (long start = 0; start < slab.byteSize(); start += each) {
      operations.addLast(new RdmaOperation(slab.asSlice(start, each), registration));
    }
  }

  private static int sizeFor(long bytes) {
    int size = 0;
    while (SIZES[size] < bytes) {
      size++;
    }
    return size;
  }
}
