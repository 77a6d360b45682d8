package io.jshmem.consensus.raft;

import java.util.HashMap;
import java.util.Map;

/**
 * Suppresses the repeats of a large message while its first copy may still be under way. Retries
 * are timed for small messages; large ones would queue behind each other and cause more retries.
 */
final class RepeatFilter {
  private static final int LARGE_BYTES = 2 * NodeMessage.BATCH_BYTES;

  /** A rate that even a slow network or a busy, cold JVM achieves. */
  private static final int BYTES_PER_MILLI = 2000;

  private final Map<Object, Long> heldUntil = new HashMap<>();

  /** Returns whether what a key stands for is to be sent now. */
  boolean admits(Object key, long bytes, long now) {
    if (bytes < LARGE_BYTES) {
      return true;
    }
    heldUntil.values().removeIf(until -> until <= now);
    return heldUntil.putIfAbsent(key, now + bytes / BYTES_PER_MILLI) == null;
  }

  void clear() {
    heldUntil.clear();
  }
}
