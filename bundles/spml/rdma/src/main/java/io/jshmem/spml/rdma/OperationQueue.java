package io.jshmem.spml.rdma;

import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A queue of operations, each of which is in one queue at a time. It is linked so that moving an
 * operation allocates nothing, and so cannot fail and lose it. Guarded by the engine's lock.
 */
final class OperationQueue {
  private @Nullable RdmaOperation first;
  private @Nullable RdmaOperation last;

  @Nullable RdmaOperation peek() {
    return first;
  }

  @Nullable RdmaOperation poll() {
    RdmaOperation operation = first;
    if (operation != null) {
      first = operation.next;
      operation.next = null;
      if (first == null) {
        last = null;
      }
    }
    return operation;
  }

  void addFirst(RdmaOperation operation) {
    operation.next = first;
    first = operation;
    if (last == null) {
      last = operation;
    }
  }

  void addLast(RdmaOperation operation) {
    if (last == null) {
      first = operation;
    } else {
      last.next = operation;
    }
    last = operation;
  }

  boolean anyMatch(Predicate<RdmaOperation> test) {
    for (RdmaOperation operation = first; operation != null; operation = operation.next) {
      if (test.test(operation)) {
        return true;
      }
    }
    return false;
  }

  void drainTo(List<RdmaOperation> operations) {
    for (RdmaOperation operation = poll(); operation != null; operation = poll()) {
      operations.add(operation);
    }
  }
}
