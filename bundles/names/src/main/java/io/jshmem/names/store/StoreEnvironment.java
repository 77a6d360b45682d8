package io.jshmem.names.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** What a store needs of the runtime around it. */
public interface StoreEnvironment {
  /** Returns the size of the PE's named part, without the rest of its last page. */
  long namedBytes();

  /** Returns an id of the host's current boot, which no other host has. */
  long boot() throws IOException;

  /** Locks a file against all others in any process, or returns nothing if it is in use. */
  Optional<Closeable> tryLock(Path file) throws IOException;
}
