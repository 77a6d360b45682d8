package io.jshmem.spi;

import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A transport that has started on one PE. Implemented by a component. Never collective, and only
 * {@link #close} blocks for other PEs. A method is thread-safe only if it says so.
 */
@ConsumerType
public interface Transport extends AutoCloseable {
  /** Returns what a peer needs to reach this PE. */
  String address();

  /**
   * Returns a route to the PE with this address, or nothing if this transport does not reach it.
   * Does not wait for that PE. It may be asked for several routes to one PE, and is thread-safe.
   */
  Optional<Route> connect(int pe, String address);

  /**
   * Does at once what can be done without blocking, and returns whether there was anything. Threads
   * that spin in a wait call it, which spares the transport's own thread a wake-up. Thread-safe.
   */
  default boolean poll() {
    return false;
  }

  /**
   * Makes sure that nothing more takes effect here which comes from an incarnation that {@link
   * Region#refuses}. Returns false if it cannot tell senders apart; the runtime then replaces it by
   * a new start, whose address the dead do not have. Thread-safe.
   */
  default boolean shutOutRefused() {
    return false;
  }

  /**
   * Stops, and may block for a moment so that the peers get the answers that they wait for. No
   * thread or socket of it remains.
   */
  @Override
  void close();
}
