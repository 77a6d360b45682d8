package io.jshmem.runtime.util;

/** Records what an operator may want to look up later; the defaults keep nothing. Thread-safe. */
public interface EventRecorder {
  /** Returns whether events are kept, so that a caller can skip a costly description. */
  default boolean isRecording() {
    return false;
  }

  default void swap(int pe, String cause, String transport, int routes, long pauseNanos) {}

  default void failover(int pe, int peer, String broken, String transport) {}

  default void longWait(String subject, long nanos) {}
}
