package io.jshmem.spi;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A map from bytes to bytes, which lasts until it is closed. A component implements it, for one
 * thread at a time. No call may take time in proportion to its size, as it holds up the job's log.
 */
@ConsumerType
public interface Table extends AutoCloseable {
  /** The cursor that follows a scan's last step. */
  long END = -1;

  byte @Nullable [] get(byte[] key);

  /** Returns the value that it has replaced. */
  byte @Nullable [] put(byte[] key, byte[] value);

  /** Returns the value that it has removed. */
  byte @Nullable [] remove(byte[] key);

  /**
   * Gives some entries to an action, which must not change the table, and returns the cursor of the
   * next step. A scan starts at 0. The table may change between its steps, and a cursor fits every
   * table of this component in this process. A scan gives no key twice, and misses none that is
   * there throughout.
   */
  long scan(long cursor, BiConsumer<byte[], byte[]> action);

  /** Scans the whole table. */
  default void forEach(BiConsumer<byte[], byte[]> action) {
    for (long cursor = 0; cursor != END; ) {
      cursor = scan(cursor, action);
    }
  }

  /** Frees its memory. No thread of it remains. */
  @Override
  void close();
}
