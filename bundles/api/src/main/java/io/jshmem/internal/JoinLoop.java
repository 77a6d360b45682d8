package io.jshmem.internal;

import static java.util.Objects.requireNonNull;

import io.jshmem.Shmem;
import io.jshmem.ShmemException;
import io.jshmem.StartupException;
import io.jshmem.WaitInterruptedException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a server's PE in its job. It tries to join until that works, and joins again whenever the
 * others expel the PE. The server gives it a thread, so that a deployment never waits. Thread-safe.
 */
public final class JoinLoop {
  /** What the server does around the joins, on the loop's thread. */
  public interface Server {
    /**
     * Makes one attempt, which is repeated if it throws a {@link ShmemException}. This is the only
     * step that {@link JoinLoop#stop} interrupts.
     */
    Shmem join() throws InterruptedException;

    /** Called once the PE is in the job. After a rejoin, all its earlier objects are invalid. */
    void onJoined(Shmem shmem, boolean isRejoin);

    /** Called when the PE was expelled, before it rejoins. */
    default void onExpelled() {}
  }

  private static final Duration RETRY = Duration.ofSeconds(1);

  private final CountDownLatch stop = new CountDownLatch(1);

  /** Has a permit for each expulsion, and one for the stop. */
  private final Semaphore wakeUps = new Semaphore(0);

  private volatile CompletableFuture<Shmem> outcome = new CompletableFuture<>();

  /** The loop's thread while it is in an attempt. Guarded by this. */
  private @Nullable Thread joining;

  /** Runs until {@link #stop}, and logs to the host. Leaving the job is up to the caller. */
  public void run(Host host, Server server) throws InterruptedException {
    for (boolean isRejoin = false; join(host, server, isRejoin); isRejoin = true) {
      wakeUps.acquire();
      if (isStopped()) {
        return;
      }
      fail(new StartupException("this PE was declared dead, and is rejoining the job"));
      server.onExpelled();
    }
  }

  /** Tells the loop that the PE was expelled; see {@link Host#expelled}. */
  public void expelled() {
    wakeUps.release();
  }

  /** Makes {@link #run} return soon. */
  public synchronized void stop() {
    stop.countDown();
    wakeUps.release();
    if (joining != null) {
      joining.interrupt();
    }
  }

  public boolean isStopped() {
    return stop.getCount() == 0;
  }

  /** Returns the latest outcome. It is incomplete only during the first attempt. */
  public CompletableFuture<Shmem> outcome() {
    return outcome;
  }

  /** Waits for the {@link #outcome}, and returns or throws it. */
  public Shmem await() {
    try {
      return outcome.get();
    } catch (ExecutionException e) {
      throw new StartupException(String.valueOf(requireNonNull(e.getCause()).getMessage()), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WaitInterruptedException("interrupted while waiting for the job to form");
    }
  }

  /**
   * Sets the outcome to a failure, which also wakes the threads that wait for the first attempt.
   */
  public synchronized void fail(Throwable cause) {
    if (!outcome.completeExceptionally(cause)) {
      outcome = CompletableFuture.failedFuture(cause);
    }
  }

  /** Returns false if the loop is stopped first. */
  private boolean join(Host host, Server server, boolean isRejoin) throws InterruptedException {
    String lastFault = "";
    do {
      try {
        Shmem shmem = attempt(server);
        if (isStopped()) {
          return false;
        }
        succeed(shmem);
        server.onJoined(shmem, isRejoin);
        return true;
      } catch (ShmemException e) {
        String fault = String.valueOf(e.getMessage());
        if (!isStopped() && !fault.equals(lastFault)) {
          host.log(System.Logger.Level.ERROR, "cannot join the job, and keeps trying: " + fault);
        }
        lastFault = fault;
        fail(e);
      }
    } while (!stop.await(RETRY.toMillis(), TimeUnit.MILLISECONDS));
    return false;
  }

  private Shmem attempt(Server server) {
    synchronized (this) {
      joining = Thread.currentThread();
    }
    try {
      if (!isStopped()) {
        return server.join();
      }
    } catch (InterruptedException _) {
      // Only a stop interrupts.
    } finally {
      synchronized (this) {
        joining = null;
        // A leftover interrupt would cut the caller's clean-up short.
        Thread.interrupted();
      }
    }
    throw new StartupException("the PE was stopped before it had joined");
  }

  private synchronized void succeed(Shmem shmem) {
    if (!outcome.complete(shmem)) {
      outcome = CompletableFuture.completedFuture(shmem);
    }
  }
}
