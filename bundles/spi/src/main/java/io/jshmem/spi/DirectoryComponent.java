package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * The {@code directory} framework: where a PE keeps its replica of the named objects' entries.
 * Thread-safe and not collective; {@link #open} may block while it loads, but never for another PE.
 */
@ConsumerType
public interface DirectoryComponent extends Component {
  /**
   * Returns an empty directory. Called at the first use of a name, so whatever is costly to load
   * waits until then.
   *
   * @throws io.jshmem.ShmemException that says what is missing
   */
  Directory open(Job job);
}
