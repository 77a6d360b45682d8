package io.jshmem.atomic.basic;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Atomics;
import io.jshmem.spi.FailureListener;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Window;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/** Atomics as get, compute, put and quiet, under a lock for each target PE. */
final class SoftwareAtomics implements Atomics, FailureListener {
  private final Pe self;
  private final long lockOffset;
  private final ConcurrentMap<Integer, EisenbergMcGuireLock> locks = new ConcurrentHashMap<>();

  SoftwareAtomics(Pe self) {
    this.self = self;
    this.lockOffset = self.reserve(EisenbergMcGuireLock.bytes(self.job().size()));
  }

  @Override
  public boolean isProcessorOnMapped() {
    return false;
  }

  @Override
  public long apply(
      int pe, AtomicOperation operation, long offset, int width, long operand, long expected) {
    // A virtual thread could lose its carrier while its flag is set, and every PE would wait.
    if (Thread.currentThread().isVirtual()) {
      return lockOn(pe)
          .platformThread
          .call(() -> update(pe, operation, offset, width, operand, expected));
    }
    return update(pe, operation, offset, width, operand, expected);
  }

  private long update(
      int pe, AtomicOperation operation, long offset, int width, long operand, long expected) {
    Window target = self.window(pe);
    EisenbergMcGuireLock lock = lockOn(pe);
    lock.lock();
    try {
      long before = target.load(offset, width);
      long after = operation.apply(before, width, operand, expected);
      // Writing an unchanged value back could undo a plain put, which takes no lock.
      if (after != before) {
        target.store(offset, width, after);
        target.quiet();
      }
      return before;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void onFenced(int pe) {
    lockOn(self.job().pe()).clearFlagOf(pe);
  }

  @Override
  public void beforeRejoin(int pe) {
    lockOn(pe).awaitUnused();
  }

  private EisenbergMcGuireLock lockOn(int pe) {
    EisenbergMcGuireLock lock = locks.get(pe);
    return lock != null
        ? lock
        : locks.computeIfAbsent(pe, _ -> new EisenbergMcGuireLock(self, pe, lockOffset));
  }
}
