package io.jshmem.bootstrap.hazelcast;

import com.hazelcast.core.Hazelcast;
import io.jshmem.spi.support.DeliveryFailure;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;

/** Calls Hazelcast on threads whose group and class loader its own threads are to inherit. */
final class HazelcastThreads {
  /**
   * A member that is stopped while it handles another's leave schedules a task on its stopped
   * executor. That is harmless, and must not reach the program's handler of uncaught exceptions.
   */
  private static final ThreadGroup GROUP =
      new ThreadGroup("jshmem-hazelcast") {
        @Override
        public void uncaughtException(Thread thread, Throwable thrown) {
          if (!(thrown instanceof RejectedExecutionException)) {
            super.uncaughtException(thread, thrown);
          }
        }
      };

  private HazelcastThreads() {}

  static Thread start(Runnable task) {
    Thread thread =
        Thread.ofPlatform().group(GROUP).daemon().name("jshmem-hazelcast-call").unstarted(task);
    // A program may have its own Hazelcast in the context class loader.
    thread.setContextClassLoader(Hazelcast.class.getClassLoader());
    thread.start();
    return thread;
  }

  /** Passes an interrupt on, and still waits, so that no instance is started and then lost. */
  static <T> T call(Callable<T> call) {
    FutureTask<T> task = new FutureTask<>(call);
    Thread thread = start(task);
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return task.get();
        } catch (InterruptedException _) {
          interrupted = true;
          thread.interrupt();
        }
      }
    } catch (ExecutionException e) {
      DeliveryFailure.rethrow(e.getCause());
      throw new IllegalStateException(e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
