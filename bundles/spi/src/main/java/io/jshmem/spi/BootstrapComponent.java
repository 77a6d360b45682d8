package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/** The {@code bootstrap} framework: how the PEs of a job find each other. */
@ConsumerType
public interface BootstrapComponent extends Component {
  /**
   * Claims this PE's number in the job, or in an open job waits for a {@linkplain
   * Rendezvous#placement placement}. May block until the thread is interrupted.
   *
   * @throws io.jshmem.StartupException with the cause, such as a PE number that is in use
   */
  Rendezvous join(Job job);

  /** Returns whether all its PEs run on one host, where a death is detected for certain. */
  default boolean isConfinedToOneHost() {
    return false;
  }
}
