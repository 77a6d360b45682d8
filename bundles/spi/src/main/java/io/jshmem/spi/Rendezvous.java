package io.jshmem.spi;

import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * How a PE talks to the others before it has routes. A component implements it. A method is
 * thread-safe only if it says so, and then it must not block.
 */
@ConsumerType
public interface Rendezvous extends AutoCloseable {
  /**
   * Publishes this PE's peer info, and returns that of every PE in order: an all-gather. It blocks
   * until all PEs have called it or the thread is interrupted. If some PE has {@linkplain #announce
   * announced} that the job is already running, the first exchange returns an empty list and does
   * not count.
   *
   * @throws io.jshmem.StartupException that names a PE whose peer info does not arrive
   */
  List<Map<String, String>> exchange(Map<String, String> info);

  /**
   * Returns whom an exchange is waiting for, in words that follow "has waited 5 s for". The runtime
   * logs the text once it has stayed the same for that long. Thread-safe.
   */
  default Optional<String> awaited() {
    return Optional.of("the other PEs to join");
  }

  /** Returns false once a PE's process is known to be gone. Thread-safe. */
  boolean isAlive(int pe);

  /** Releases this PE's number, and leaves nothing behind. */
  @Override
  void close();

  /** Returns whether {@link #isAlive} detects every death. If not, the runtime asks transports. */
  default boolean seesDeaths() {
    return true;
  }

  /**
   * Returns this host's address on the network where the PEs meet, unless that is the loopback. It
   * needs no exchange, but may be empty while that network's host names do not resolve.
   */
  default Optional<InetAddress> networkAddress() {
    return Optional.empty();
  }

  /**
   * Called after the last exchange, or after a rejoin. Unless this PE has announced a notice, the
   * component may now stop what only start-up needed.
   */
  default void joined() {}

  /** Publishes a notice for PEs that want to rejoin; an empty one withdraws it. Thread-safe. */
  void announce(Map<String, String> notice);

  /** Publishes this PE's notice again if it was lost. Called about twice a second. Thread-safe. */
  default void refresh() {}

  /**
   * Returns the others' latest notices, until {@link #joined}. A dead process's notice may linger
   * for some seconds. Thread-safe.
   */
  List<Map<String, String>> notices();
}
