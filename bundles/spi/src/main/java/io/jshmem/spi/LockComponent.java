package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * The {@code lock} framework: the order in which PEs get a lock. The runtime deals with threads and
 * re-entry.
 */
@ConsumerType
public interface LockComponent extends Candidate {
  /** Returns how many bytes one lock needs on each PE of a job of this size. */
  long bytes(int pes);

  /** Returns this PE's end of one lock. */
  Line open(LockSite site);
}
