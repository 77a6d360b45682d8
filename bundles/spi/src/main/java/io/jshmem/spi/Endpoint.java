package io.jshmem.spi;

import java.util.function.Supplier;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A route to one PE on which each operation calls the transport. It adds ordering and failover to
 * {@link RemoteMemory}. A component implements it, for any number of threads. Any operation may
 * block while the link is congested.
 *
 * <p>An interrupt does not end a call, and stays set. If the link breaks, the endpoint calls {@link
 * Region#reportTrouble}, and its calls block until the runtime hands it over or abandons it.
 */
@ConsumerType
public non-sealed interface Endpoint extends Route, RemoteMemory {
  /** The state of the link and of the PE at its far end. */
  enum Health {
    /** The PE has not answered yet. */
    UNKNOWN,
    /** The PE has answered, and no answer is overdue. */
    HEALTHY,
    /** The link has failed for good, or been silent for too long. The PE may live. */
    BROKEN,
    /** The PE's process is gone. */
    DEAD,
    /** The PE has declared this one dead, and has fenced it. */
    REFUSED
  }

  /** Makes the writes and atomics issued so far take effect before any issued later. */
  void fence();

  /** Blocks until every operation issued so far is complete. */
  void quiet();

  /** Calls {@link Region#wake} on the target, after the operations issued so far. */
  void wake(boolean force);

  /** Returns the state without blocking, and pings a PE that has been silent for a while. */
  default Health health() {
    return Health.HEALTHY;
  }

  /**
   * Fails over to another route to the same PE, and completes the outstanding operations there
   * exactly once, which may block. A call that has had no effect or is safe to repeat then throws a
   * {@link ReroutedException}, as do all later calls.
   *
   * @throws io.jshmem.ShmemException if an operation has an unknown outcome. The calls then stay
   *     blocked, until the runtime gives the PE up and says why through {@link #abandon}.
   */
  default void handOver(Endpoint next) {
    quiet();
  }

  /** Closes the route. Its blocked and later calls throw what the supplier gives. */
  default void abandon(Supplier<RuntimeException> cause) {}
}
