package io.jshmem.spi;

import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/** A transport that has started on one PE. Implemented by a component. */
@ConsumerType
public interface Transport extends AutoCloseable {
  /** Returns what a peer needs to reach this PE. */
  String address();

  /**
   * Returns a route to the PE with this address, or nothing if this transport does not reach it.
   */
  Optional<Route> connect(int pe, String address);

  /** Stops. No thread or socket of it remains. */
  @Override
  void close();
}
