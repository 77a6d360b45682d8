package io.jshmem.itests;

import java.time.Duration;
import java.time.Instant;

/** Waits for what a container does in its own time. */
final class Eventually {
  private static final Duration LIMIT = Duration.ofSeconds(90);
  private static final Duration PAUSE = Duration.ofMillis(100);

  interface Check {
    void run() throws Exception;
  }

  private Eventually() {}

  /** Repeats assertions until they hold, and in the end throws their last failure. */
  static void eventually(Check check) throws Exception {
    Instant deadline = Instant.now().plus(LIMIT);
    while (true) {
      try {
        check.run();
        return;
      } catch (AssertionError e) {
        if (Instant.now().isAfter(deadline)) {
          throw e;
        }
        Thread.sleep(PAUSE);
      }
    }
  }
}
