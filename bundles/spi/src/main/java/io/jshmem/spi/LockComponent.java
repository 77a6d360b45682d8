package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * The {@code lock} framework: the order in which PEs get a lock. The runtime handles threads,
 * re-entry and failures. After a failure it zeroes the lock's bytes on the home PE, and on each
 * other PE before that next queues. So an algorithm must keep no state on a PE that has not queued,
 * and a PE that stops at any step must not let two others hold the lock.
 */
@ConsumerType
public interface LockComponent extends Component {
  /** Returns how many bytes one lock needs on each PE of a job of this size. */
  long bytes(int pes);

  /** Returns this PE's side of one lock. */
  LockAlgorithm open(LockSite site);
}
