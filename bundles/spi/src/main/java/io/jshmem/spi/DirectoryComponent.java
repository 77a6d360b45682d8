package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/** The {@code directory} framework: where a PE keeps its replica of the named objects' entries. */
@ConsumerType
public interface DirectoryComponent extends Component {
  /**
   * Returns an empty directory. Called at the first use of a name, so load costly libraries here.
   * Must not block for another PE.
   *
   * @throws io.jshmem.ShmemException that says what is missing
   */
  Directory open(Job job);
}
