package io.jshmem.runtime.heap;

import io.jshmem.SymmetricLock;
import io.jshmem.names.Entry;
import io.jshmem.names.EntryType;
import io.jshmem.runtime.lock.JobLock;
import io.jshmem.runtime.lock.Locks;
import io.jshmem.runtime.named.Handle;
import io.jshmem.runtime.named.Names;
import io.jshmem.runtime.named.Titles;
import io.jshmem.runtime.team.TeamContext;
import io.jshmem.runtime.type.Element;
import java.util.function.BiFunction;

/** Makes the arrays and locks that stand for named objects on this PE. Thread-safe. */
final class NamedObjects {
  private record ArrayHandle(ArrayView<?> array) implements Handle {
    @Override
    public boolean retire() {
      if (array.block.revoke("it was removed")) {
        return true;
      }
      array.block.restore();
      return false;
    }

    @Override
    public void settle(boolean removed) {
      if (removed) {
        array.block.heap.forget(array.block);
      } else {
        array.block.restore();
      }
    }
  }

  private record LockHandle(JobLock lock) implements Handle {
    @Override
    public boolean retire() {
      return lock.retire();
    }

    @Override
    public void settle(boolean removed) {
      lock.settle(removed ? "removed" : null);
    }
  }

  final Names names;

  private final SymmetricHeap heap;
  private final Locks locks;

  NamedObjects(SymmetricHeap heap, Names names, Locks locks) {
    this.heap = heap;
    this.names = names;
    this.locks = locks;
  }

  static IllegalStateException notCollective(Object named) {
    return new IllegalStateException(
        named + " has a name, so it can be neither freed nor resized; use heap().remove(name)");
  }

  ArrayView<?> array(
      String name,
      Element element,
      long length,
      BiFunction<Block, TeamContext, ArrayView<?>> typed) {
    // Refuses a negative length.
    var _ = element.bytes(length);
    Handle handle =
        names.open(
            Entry.wanted(name, EntryType.valueOf(element.name()), length),
            entry -> {
              Block block =
                  new Block(
                      heap,
                      Titles.of(entry),
                      element,
                      length,
                      names.offsetOf(entry),
                      pe -> names.requireIntact(entry, pe));
              return new ArrayHandle(typed.apply(heap.register(block), heap.defaultContext()));
            });
    return ((ArrayHandle) handle).array();
  }

  SymmetricLock lock(String name) {
    Handle handle =
        names.open(
            Entry.wanted(name, EntryType.LOCK, 0),
            entry ->
                new LockHandle(
                    locks.named(
                        Titles.of(entry),
                        names.offsetOf(entry),
                        names.homeOf(entry),
                        lock -> {
                          throw notCollective(lock);
                        })));
    return ((LockHandle) handle).lock();
  }
}
