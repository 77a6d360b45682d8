package io.jshmem.spml.rdma;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;

/**
 * The operations of a PE, with buffers in a few sizes. Memory is registered a slab at a time as the
 * need arises, since registering takes longer than copying. Used under the engine's lock.
 */
final class OperationPool {
  /** The largest buffer, and so the piece in which larger transfers move. */
  static final int CHUNK = 256 * 1024;

  private static final int[] SIZES = {0, 256, 8 * 1024, CHUNK};
  private static final int PAGE = 4096;

  private final UcpContext context;
  private final Arena arena;
  private final List<ArrayDeque<Operation>> free =
      Arrays.stream(SIZES).mapToObj(_ -> new ArrayDeque<Operation>()).toList();

  OperationPool(UcpContext context, Arena arena) {
    this.context = context;
    this.arena = arena;
  }

  /** Returns an operation on so many bytes, at most a chunk. */
  Operation take(Operation.Kind kind, long offset, int bytes) {
    int size = sizeFor(bytes);
    ArrayDeque<Operation> operations = free.get(size);
    if (operations.isEmpty()) {
      grow(operations, SIZES[size]);
    }
    Operation operation = operations.removeLast();
    operation.kind = kind;
    operation.offset = offset;
    operation.bytes = bytes;
    return operation;
  }

  void release(Operation operation) {
    operation.reset();
    free.get(sizeFor(operation.buffer.byteSize())).addLast(operation);
  }

  private void grow(ArrayDeque<Operation> operations, int bytes) {
    if (bytes == 0) {
      operations.add(new Operation(MemorySegment.NULL, 0));
      return;
    }
    MemorySegment slab = arena.allocate(CHUNK, PAGE);
    long registration = context.register(slab, false);
    for (int start = 0; start < CHUNK; start += bytes) {
      operations.add(new Operation(slab.asSlice(start, bytes), registration));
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
