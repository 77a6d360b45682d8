package io.jshmem;

import org.osgi.annotation.versioning.ProviderType;

/**
 * A stream of one-sided operations that are ordered and completed together. Its PE numbers are
 * those of its team. Issue operations on it through an array's {@code on(context)}. Thread-safe.
 */
@ProviderType
public interface Context extends AutoCloseable {
  /** Returns the team whose numbers this context uses. */
  Team team();

  /**
   * Orders puts, signals and atomics for each target: those issued before reach it before those
   * issued after. It completes nothing.
   */
  void fence();

  /** Blocks until every operation issued so far is complete, non-blocking ones included. */
  void quiet();

  /** Like {@link #quiet()}, for the operations aimed at these PEs alone. */
  void quiet(int... pes);

  /**
   * Runs the operations with the hint that they are many and small, so that a network transport may
   * hold them back to send them together. The hint changes no result.
   */
  void batch(Runnable operations);

  /** Blocks until the context's operations are complete. Its views then throw. */
  @Override
  void close();
}
