package io.jshmem.launcher.output;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;

/** Copies one stream of a PE's process to the launcher's. */
public final class Pump {
  private static final Duration PATIENCE = Duration.ofMillis(300);

  private final LineBuffer lines;
  private final Thread thread;

  /**
   * Odd while it waits for the process, even while it waits for whoever reads the launcher's
   * output.
   */
  private volatile long phase;

  public Pump(InputStream in, LineBuffer lines) {
    this.lines = lines;
    this.thread = Thread.ofPlatform().name("jshmem-output").daemon().unstarted(() -> copy(in));
    thread.start();
  }

  /**
   * Waits, after the process has ended, until all that it wrote is out. A slow reader is waited
   * for; a child of the PE that merely keeps the pipe open is not.
   */
  public void drain() throws InterruptedException {
    long before = phase;
    while (!thread.join(PATIENCE) && (phase != before || phase % 2 == 0)) {
      before = phase;
    }
    lines.close();
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only this thread writes it.
  private void copy(InputStream in) {
    byte[] buffer = new byte[64 * 1024];
    try (in;
        lines) {
      while (true) {
        phase++;
        int length = in.read(buffer);
        phase++;
        if (length < 0) {
          return;
        }
        lines.write(buffer, 0, length);
      }
    } catch (IOException e) {
      // The process is gone, and with it the pipe.
    }
  }
}
