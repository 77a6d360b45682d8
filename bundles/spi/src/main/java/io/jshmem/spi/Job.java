package io.jshmem.spi;

import java.nio.file.Path;
import java.time.Duration;
import org.osgi.annotation.versioning.ProviderType;

/** A PE's identity and settings. The runtime implements it. Thread-safe. */
@ProviderType
public interface Job {
  /** Returns the job's name, which is the user's text. */
  String name();

  /** Returns the number of PEs. */
  int size();

  /**
   * Returns whether members come and go. {@link #size} is then the most that there can be, and
   * {@link #pe} is -1 until the {@link Rendezvous} has placed this PE.
   */
  default boolean isOpen() {
    return false;
  }

  /** Returns this PE's number. */
  int pe();

  /** Returns how long a PE waits for the others to join. */
  Duration joinTimeout();

  /** Returns whether {@code job.network} lets data cross between hosts in the clear. */
  default boolean trustsNetwork() {
    return false;
  }

  /** Returns whether the program may go on after a PE has failed. */
  default boolean survivesFailures() {
    return true;
  }

  /** Returns the value of a parameter that the runtime or a component has declared. */
  <T> T get(Parameter<T> parameter);

  /** Returns whether the user has set {@code job.secret}. */
  boolean hasSecret();

  /** Derives a key of 32 bytes from {@code job.secret}, the job's name and a purpose. */
  byte[] deriveKey(String purpose);

  /** Returns whether the user has named this component explicitly, as in {@code spml=rdma}. */
  boolean asksFor(String framework, String component);

  /** Logs a message, under this PE's number. */
  void log(System.Logger.Level level, String message);

  /**
   * Registers a file before it is created, so that it is deleted even if this process is killed.
   */
  void temporary(Path file);
}
