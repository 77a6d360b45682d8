package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * The {@code lock} framework: the order in which PEs get a lock. The runtime deals with threads,
 * re-entry and deaths. After a death it zeroes the lock's bytes on the home, and on each other PE
 * before that next joins the line. So a line keeps nothing on a PE that has not joined it, and a PE
 * that stops at any step must not let two others in.
 *
 * <p>Thread-safe; nothing here blocks or is collective.
 */
@ConsumerType
public interface LockComponent extends Component {
  /** Returns how many bytes one lock needs on each PE of a job of this size. */
  long bytes(int pes);

  /** Returns this PE's end of one lock. */
  LockAlgorithm open(LockSite site);
}
