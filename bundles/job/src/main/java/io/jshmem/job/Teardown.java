package io.jshmem.job;

import io.jshmem.spi.Job;
import java.util.ArrayDeque;
import java.util.Deque;

/** Closes a PE's resources in reverse order. A failure is logged and does not stop the rest. */
final class Teardown {
  private final Job job;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  Teardown(Job job) {
    this.job = job;
  }

  synchronized <T extends AutoCloseable> T add(T resource) {
    opened.push(resource);
    return resource;
  }

  synchronized int size() {
    return opened.size();
  }

  void run() {
    runDownTo(0);
  }

  /** Closes all but the first {@code kept} resources. */
  synchronized void runDownTo(int kept) {
    while (opened.size() > kept) {
      try {
        opened.pop().close();
      } catch (Exception e) {
        job.log(System.Logger.Level.WARNING, "trouble while leaving the job: " + e);
      }
    }
  }
}
