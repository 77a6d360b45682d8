package io.jshmem;

import java.time.Duration;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A {@linkplain Replicated replicated} map. It takes no nulls, and compares keys and values by
 * their encoded bytes.
 *
 * <p>Each call on one key is atomic, and so are {@code size} and {@code clear}. The function of a
 * {@code compute} or {@code merge} runs on the calling thread, and again if another caller has
 * changed the entry meanwhile. An iteration sees each key at most once, and every key that is there
 * throughout.
 *
 * <p>An entry may expire. A {@code put} sets a new time to live, or none. {@code replace}, {@code
 * compute} and {@code merge} keep the entry's.
 */
@ProviderType
public interface ReplicatedMap<K, V> extends ConcurrentMap<K, V> {
  /**
   * Like {@link #put(Object, Object)}, for an entry that is removed after some time.
   *
   * @throws IllegalArgumentException if the time is not positive
   */
  @Nullable V put(K key, V value, Duration timeToLive);

  /** Like {@link #putIfAbsent(Object, Object)}, with a time to live for a new entry. */
  @Nullable V putIfAbsent(K key, V value, Duration timeToLive);
}
