package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * The {@code bootstrap} framework: how the PEs of a job find each other. Thread-safe and not
 * collective; {@link #join} may block.
 */
@ConsumerType
public interface BootstrapComponent extends Component {
  /**
   * Takes this PE's place in the job, and may block to reach where the PEs meet. Gives up when the
   * thread is interrupted.
   *
   * @throws io.jshmem.StartupException with the cause, such as a place that is taken
   */
  Rendezvous join(Job job);

  /** Returns whether all PEs that meet through it run on one host, where each death is certain. */
  default boolean isConfinedToOneHost() {
    return false;
  }
}
