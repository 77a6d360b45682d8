package io.jshmem.itests.jakarta.probe;

import io.jshmem.Shmem;
import io.jshmem.SymmetricBytes;
import io.jshmem.SymmetricDoubles;
import io.jshmem.SymmetricFloats;
import io.jshmem.SymmetricInts;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import io.jshmem.SymmetricShorts;
import io.jshmem.cdi.Symmetric;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;

/** A bean that asks for all that can be injected. */
@Dependent
public class Everything {
  @Inject public Shmem shmem;

  @Inject
  @Symmetric(value = "bytes", length = 2)
  public SymmetricBytes bytes;

  @Inject
  @Symmetric(value = "shorts", length = 3)
  public SymmetricShorts shorts;

  @Inject
  @Symmetric(value = "ints", length = 4)
  public SymmetricInts ints;

  @Inject
  @Symmetric(value = "floats", length = 5)
  public SymmetricFloats floats;

  @Inject
  @Symmetric(value = "doubles", length = 6)
  public Instance<SymmetricDoubles> doubles;

  @Inject
  @Symmetric("zähler")
  public SymmetricLongs counter;

  @Inject
  @Symmetric("guard")
  public SymmetricLock guard;

  /** Adds one to PE 0's counter in a way that only the lock makes safe. */
  public long count() {
    guard.lock();
    try {
      long next = counter.at(0).get(0) + 1;
      counter.at(0).put(0, next);
      return next;
    } finally {
      guard.unlock();
    }
  }
}
