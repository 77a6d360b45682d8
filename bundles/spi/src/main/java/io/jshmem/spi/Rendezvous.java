package io.jshmem.spi;

import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/** A PE's line to the others before it has routes. Implemented by a component. */
@ConsumerType
public interface Rendezvous extends AutoCloseable {
  /**
   * Gives this PE's card and returns every PE's, in their order. All PEs call it equally often,
   * from one thread each. Gives up when the thread is interrupted.
   *
   * @throws io.jshmem.StartupException that names a PE whose card does not come
   */
  List<Map<String, String>> exchange(Map<String, String> card);

  /** Returns false once a PE's process is known to be gone. Thread-safe, and does not block. */
  boolean isAlive(int pe);

  /** Gives up this PE's place, and leaves nothing behind. */
  @Override
  void close();

  /**
   * Returns whether {@link #isAlive} sees every death by itself. If not, the runtime asks the
   * transports.
   */
  default boolean seesDeaths() {
    return true;
  }

  /**
   * Returns this host's address on the network where the user has the PEs meet, if that is not this
   * host alone.
   */
  default Optional<InetAddress> networkAddress() {
    return Optional.empty();
  }

  /**
   * Learns that every PE has finished its last exchange, so that what served only those may stop.
   */
  default void joined() {}
}
