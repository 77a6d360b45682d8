package io.jshmem.launcher.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;

/**
 * Copies one output stream of a process to the launcher's. A child of that process may keep the
 * pipe open and go on writing, so the copy stops after what was in the pipe when the process ended.
 */
public final class OutputForwarder {
  /** How long a read may block, once the process has ended, before the pipe counts as empty. */
  private static final Duration READ_TIMEOUT = Duration.ofMillis(300);

  private final LineBuffer lines;
  private final Thread thread;
  private final byte[] tail = new byte[4096];
  private volatile boolean reading;
  private volatile boolean ended;
  private volatile long endedAt;

  public OutputForwarder(InputStream in, LineBuffer lines) {
    this.lines = lines;
    this.thread = Thread.ofPlatform().name("jshmem-output").daemon().unstarted(() -> copy(in));
    thread.start();
  }

  /** Called when the process has ended. */
  public void end() {
    if (!ended) {
      endedAt = System.nanoTime();
      ended = true;
    }
  }

  /**
   * Waits, after the process has ended, until all that it wrote is out, however slow the reader.
   */
  public void drain() throws InterruptedException {
    end();
    while (!thread.join(Duration.ofMillis(20))) {
      if (reading && System.nanoTime() - endedAt > READ_TIMEOUT.toNanos()) {
        break;
      }
    }
    lines.close();
  }

  /** Returns the last lines of a process that has ended. It does not wait for a slow reader. */
  public String tail() throws InterruptedException {
    var _ = thread.join(Duration.ofMillis(100));
    synchronized (tail) {
      return new String(tail, UTF_8);
    }
  }

  private void copy(InputStream in) {
    byte[] buffer = new byte[64 * 1024];
    try (in;
        lines) {
      while (!ended) {
        reading = true;
        int length = in.read(buffer);
        reading = false;
        if (length < 0) {
          return;
        }
        pass(buffer, length);
      }
      byte[] rest = in.readNBytes(in.available());
      pass(rest, rest.length);
    } catch (IOException e) {
      // The process is gone, and with it the pipe.
    }
  }

  private void pass(byte[] bytes, int length) {
    synchronized (tail) {
      int fresh = Math.min(length, tail.length);
      System.arraycopy(tail, fresh, tail, 0, tail.length - fresh);
      System.arraycopy(bytes, length - fresh, tail, tail.length - fresh, fresh);
    }
    lines.write(bytes, 0, length);
  }
}
