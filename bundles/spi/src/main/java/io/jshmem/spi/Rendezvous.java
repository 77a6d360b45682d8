package io.jshmem.spi;

import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A PE's line to the others before it has routes. Implemented by a component. Only {@link
 * #exchange} is collective; it blocks, and {@link #joined} and {@link #close} may. A method is
 * thread-safe only if it says so.
 */
@ConsumerType
public interface Rendezvous extends AutoCloseable {
  /**
   * Gives this PE's card and returns every PE's, in their order. Collective: all PEs call it
   * equally often, from one thread each, and it blocks until all have. Gives up when the thread is
   * interrupted. The first exchange returns no card, and does not count, while some PE has
   * announced a notice: the job is running already.
   *
   * @throws io.jshmem.StartupException that names a PE whose card does not come
   */
  List<Map<String, String>> exchange(Map<String, String> card);

  /**
   * Returns whom an exchange waits for, if for anybody, in words that follow "has waited 5 s for".
   * The runtime logs a text that has not changed for so long. Thread-safe, and does not block.
   */
  default Optional<String> awaited() {
    return Optional.of("the other PEs to join");
  }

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
   * host alone. It needs no exchange, but may be empty for as long as that network's names do not
   * resolve.
   */
  default Optional<InetAddress> networkAddress() {
    return Optional.empty();
  }

  /**
   * Learns that every PE has finished its last exchange, or that this PE has rejoined. What served
   * only that may stop, unless there is a notice.
   */
  default void joined() {}

  /**
   * Replaces what this PE tells those who come to rejoin its job. An empty notice withdraws it. No
   * exchange follows. Thread-safe, and does not block.
   */
  void announce(Map<String, String> notice);

  /**
   * Puts this PE's notice back if it has been lost. It is called about twice a second while there
   * is one. Thread-safe, and does not block.
   */
  default void refresh() {}

  /**
   * Returns the others' latest notices, to a PE that has not {@linkplain #joined}. That of a
   * process which is gone may stay for some seconds. Thread-safe, and does not block.
   */
  List<Map<String, String>> notices();
}
