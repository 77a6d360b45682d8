package io.jshmem.spi;

import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A transport that has started on one PE. A component implements it. A method is thread-safe only
 * if it says so.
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
   * Fences the incarnations that the region {@linkplain Region#refuses refuses}: none of their
   * operations takes effect here afterwards. Returns false if it cannot tell senders apart; the
   * runtime then restarts it at an address that the dead do not know. Thread-safe.
   */
  default boolean fenceRefused() {
    return false;
  }

  /** Stops all its threads and sockets. May block briefly to send the replies that peers await. */
  @Override
  void close();
}
