package io.jshmem.spi;

import java.util.function.BooleanSupplier;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Where one lock lives. Implemented by the runtime; thread-safe. Nothing here blocks or is
 * collective.
 */
@ProviderType
public interface LockSite {
  /** Returns this PE. */
  Pe pe();

  /**
   * Returns the offset of the lock's bytes, which start zeroed: the same on every PE, aligned to
   * 128.
   */
  long offset();

  /** Returns the PE that keeps the lock's shared words. */
  int home();

  /**
   * Returns a wait for a condition of this lock. It names the lock and its holder, and fails if a
   * PE has gone while it held the lock or stood in line.
   */
  Wait waitFor(BooleanSupplier condition);
}
