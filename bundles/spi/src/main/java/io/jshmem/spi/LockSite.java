package io.jshmem.spi;

import java.util.function.BooleanSupplier;
import org.osgi.annotation.versioning.ProviderType;

/** Where one lock lives. The runtime implements it. Thread-safe. */
@ProviderType
public interface LockSite {
  Pe pe();

  /** Returns the offset of the lock's bytes on every PE. They start zeroed, aligned to 128. */
  long offset();

  /** Returns the PE that keeps the lock's shared words. */
  int home();

  /**
   * Returns a wait for a condition of this lock. It names the lock and its holder, and fails if a
   * PE has gone while it held the lock or was queued.
   */
  Wait waitFor(BooleanSupplier condition);
}
