package io.jshmem;

import org.osgi.annotation.versioning.ProviderType;

/** The components that a PE runs on. Thread-safe, and not collective. */
@ProviderType
public interface Components {
  /**
   * Returns the name of the component chosen for a framework, such as {@code bestfit} for {@code
   * memheap}. For {@code spml}, which is chosen per peer, it is the best one that started here.
   */
  String selected(String framework);

  /**
   * Returns the name of the transport that leads to a PE, such as {@code shm}. A PE reaches its own
   * memory directly, and for itself names the selected transport.
   */
  String transportTo(int pe);
}
