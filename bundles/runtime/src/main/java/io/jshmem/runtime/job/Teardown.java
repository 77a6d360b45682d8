package io.jshmem.runtime.job;

import io.jshmem.spi.Job;
import java.util.ArrayDeque;
import java.util.Deque;

/** What a PE has opened, closed in reverse. A failure is logged and does not stop the rest. */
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

  /** Closes what was opened after the first so many. */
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
