package io.jshmem.spi;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A map from names to entries, which lasts until it is closed. A name is any well-formed text of 1
 * to {@link #LONGEST_NAME} code points. A component implements it, for one thread at a time.
 */
@ConsumerType
public interface Directory extends AutoCloseable {
  /** The most code points in a name. */
  int LONGEST_NAME = 256;

  /** The size of every entry. Only the runtime knows what its bytes mean. */
  int ENTRY_BYTES = 32;

  /** Returns a name's entry, if it has one. */
  byte @Nullable [] get(String name);

  /** Adds an entry for a name that has none. */
  void put(String name, byte[] entry);

  /** Removes a name's entry. */
  void remove(String name);

  /** Gives each name and its entry to an action, in any order. */
  void forEach(BiConsumer<String, byte[]> action);

  /** Frees its memory. No thread of it remains. */
  @Override
  void close();
}
