package io.jshmem.job.osgi;

import io.jshmem.StartupException;
import java.lang.foreign.MemorySegment;

/** Checks the options of a JVM that jshmem has not started. */
final class JvmOptions {
  private JvmOptions() {}

  /** Only a restricted call tells whether the JVM refuses native access, or merely warns of it. */
  @SuppressWarnings("restricted")
  static void require() {
    try {
      var _ = MemorySegment.NULL.reinterpret(0);
    } catch (IllegalCallerException e) {
      throw new StartupException(
          "jshmem needs this JVM option: --enable-native-access=ALL-UNNAMED", e);
    }
  }
}
