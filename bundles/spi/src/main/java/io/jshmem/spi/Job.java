package io.jshmem.spi;

import java.nio.file.Path;
import java.time.Duration;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Who a PE is and how it is set up. Implemented by the runtime; thread-safe. Nothing here is
 * collective, or blocks for another PE.
 */
@ProviderType
public interface Job {
  /** Returns the job's name, which is the user's text. */
  String name();

  /** Returns the number of PEs. */
  int size();

  /** Returns this PE's number. */
  int pe();

  /** Returns how long a PE waits for the others to join. */
  Duration joinTimeout();

  /** Returns whether {@code job.network} lets data cross between hosts in the clear. */
  default boolean trustsNetwork() {
    return false;
  }

  /** Returns the value of a parameter that the runtime or a component has declared. */
  <T> T get(Parameter<T> parameter);

  /** Returns whether the user has set {@code job.secret}. */
  boolean hasSecret();

  /**
   * Returns 32 bytes that only who knows {@code job.secret} can compute for this job's name and
   * this text. The secret itself stays in the runtime.
   */
  byte[] deriveKey(String purpose);

  /**
   * Returns whether a framework's parameter allows this component by its name, as {@code spml=rdma}
   * does.
   */
  boolean asksFor(String framework, String component);

  /** Logs a message, under this PE's number. */
  void log(System.Logger.Level level, String message);

  /** Announces a file before it is created, so that it goes even if this process is killed. */
  void temporary(Path file);
}
