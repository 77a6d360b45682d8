package io.jshmem.runtime.heap;

import io.jshmem.SymmetricLock;
import io.jshmem.runtime.lock.JobLock;
import io.jshmem.runtime.lock.Locks;
import io.jshmem.runtime.team.TeamContext;
import io.jshmem.runtime.type.Element;
import io.jshmem.spi.Allocator;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Makes the arrays and locks that stand for named objects on this PE. Thread-safe. */
record NamedHandles(SymmetricHeap heap, NameService names, Locks locks) {
  private record ArrayHandle(ArrayView<?> array) implements NamedHandle {
    @Override
    public boolean tryBeginRemoval() {
      if (array.allocation.revoke("it was removed")) {
        return true;
      }
      array.allocation.restore();
      return false;
    }

    @Override
    public void endRemoval(boolean removed) {
      if (removed) {
        array.allocation.heap.forget(array.allocation);
      } else {
        array.allocation.restore();
      }
    }
  }

  private record LockHandle(JobLock lock) implements NamedHandle {
    @Override
    public boolean tryBeginRemoval() {
      return lock.tryBeginRemoval();
    }

    @Override
    public void endRemoval(boolean removed) {
      lock.endRemoval(removed ? "removed" : null);
    }
  }

  static IllegalStateException notCollective(Object named) {
    return new IllegalStateException(
        named + " has a name, so it can be neither freed nor resized; use heap().remove(name)");
  }

  ArrayView<?> array(
      String name,
      Element element,
      long length,
      BiFunction<Allocation, TeamContext, ArrayView<?>> typed) {
    // Refuses a negative length.
    var _ = element.bytes(length);
    NameService.ArrayFactory factory =
        (label, offset, requireIntact) -> {
          var named = new Allocation.Name(label, requireIntact);
          var allocation =
              new Allocation(heap, 0, named, element, length, offset, Allocator.GRANULE);
          return new ArrayHandle(typed.apply(heap.register(allocation), heap.defaultContext));
        };
    return ((ArrayHandle) names.openArray(name, element, length, factory)).array();
  }

  SymmetricLock lock(String name) {
    Consumer<JobLock> onFree =
        lock -> {
          throw notCollective(lock);
        };
    NameService.LockFactory factory =
        (label, offset, home) -> new LockHandle(locks.named(label, offset, home, onFree));
    return ((LockHandle) names.openLock(name, factory)).lock();
  }
}
