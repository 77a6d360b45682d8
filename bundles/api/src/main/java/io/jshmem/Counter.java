package io.jshmem;

import org.osgi.annotation.versioning.ProviderType;

/** A {@linkplain Replicated replicated} long, which starts at 0 and wraps around like Java's. */
@ProviderType
public interface Counter {
  /** Returns the value. */
  long get();

  /** Replaces the value. */
  void set(long value);

  /** Adds to the value, and returns the sum. */
  long addAndGet(long delta);

  /** Replaces the value if it is the expected one, and returns whether it was. */
  boolean compareAndSet(long expected, long value);
}
