package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/** The {@code directory} framework: where a PE keeps its copy of the names, maps and queues. */
@ConsumerType
public interface DirectoryComponent extends Component {
  /**
   * Returns an empty table. No job calls it before it needs one, so load costly libraries here.
   * Must not block for another PE.
   *
   * @throws io.jshmem.ShmemException that says what is missing
   */
  Table open(Job job);
}
