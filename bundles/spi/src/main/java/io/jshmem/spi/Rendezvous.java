package io.jshmem.spi;

import java.util.List;
import java.util.Map;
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
}
