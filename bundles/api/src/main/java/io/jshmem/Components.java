package io.jshmem;

import org.osgi.annotation.versioning.ProviderType;

/** The components that a PE runs on, and the job's parameters. Thread-safe. */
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

  /**
   * Sets a parameter in the running job, overriding every other source, and blocks until every PE
   * has applied it. Any one PE may call it. An empty value removes the override. Setting {@code
   * spml} moves the job to other transports, and the program notices only a pause.
   *
   * @throws ShmemException with the reason, if the name or the value is wrong, the parameter cannot
   *     change while a job runs, or any PE cannot follow. Nothing has changed then.
   */
  void set(String parameter, String value);
}
