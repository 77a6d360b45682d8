package io.jshmem.runtime.pe;

import static java.util.Objects.requireNonNull;

import io.jshmem.MembershipListener;
import io.jshmem.runtime.util.Threads;
import io.jshmem.spi.Job;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Calls the program's membership listeners in order, on a thread of its own. Thread-safe. */
public final class ListenerDispatcher implements AutoCloseable {
  private final Job job;
  private final List<MembershipListener> listeners = new CopyOnWriteArrayList<>();
  private final ExecutorService executor;

  ListenerDispatcher(Job job) {
    this.job = job;
    this.executor =
        new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Threads.named("jshmem-listeners" + job.pe()).factory(),
            new ThreadPoolExecutor.DiscardPolicy());
  }

  public void add(MembershipListener listener) {
    listeners.add(requireNonNull(listener));
  }

  public void remove(MembershipListener listener) {
    listeners.remove(listener);
  }

  public boolean isEmpty() {
    return listeners.isEmpty();
  }

  void dispatch(Consumer<MembershipListener> event) {
    for (MembershipListener listener : listeners) {
      executor.execute(
          () -> {
            try {
              event.accept(listener);
            } catch (RuntimeException e) {
              job.log(System.Logger.Level.WARNING, "a membership listener has thrown " + e);
            }
          });
    }
  }

  /** Events that are already queued are still delivered. */
  @Override
  public void close() {
    executor.shutdown();
  }
}
