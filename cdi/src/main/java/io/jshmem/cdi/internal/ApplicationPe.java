package io.jshmem.cdi.internal;

import static java.util.Objects.requireNonNull;

import io.jshmem.PeBody;
import io.jshmem.Shmem;
import io.jshmem.ShmemException;
import io.jshmem.ShmemProvider;
import io.jshmem.StartupException;
import io.jshmem.WaitInterruptedException;
import io.jshmem.internal.Engine;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The PE of one application. One thread starts the framework, keeps trying to join, joins again if
 * the others declare the PE dead, and in the end takes all down again; so deployment never waits,
 * and a stop may come at any moment. Thread-safe.
 */
final class ApplicationPe implements ShmemProvider {
  private static final Duration RETRY = Duration.ofSeconds(1);
  private static final Duration LONGEST_STOP = Duration.ofSeconds(60);

  private final CountDownLatch stop = new CountDownLatch(1);

  /** Has a permit for each expulsion, and one for the stop. */
  private final Semaphore endings = new Semaphore(0);

  private volatile Runnable onReturn = () -> {};

  /** The outcome of the first attempt, which may be under way, or of the last. */
  private volatile CompletableFuture<Shmem> outcome = new CompletableFuture<>();

  private volatile Engine.@Nullable HostedPe seat;
  private volatile String application = "";

  // Guarded by this.
  private @Nullable Thread thread;
  private boolean interruptible;

  /** Starts to join, unless that has happened. For a thread on which the application runs. */
  synchronized void start() {
    if (thread == null && !isStopped()) {
      ApplicationHost host = new ApplicationHost(endings::release);
      application = host.applicationName();
      thread =
          Thread.ofPlatform()
              .name("jshmem-application")
              .daemon()
              .inheritInheritableThreadLocals(false)
              .start(() -> live(host));
    }
  }

  /** Leaves the job or gives up joining, and returns once nothing of the PE is left. */
  void stop() {
    Thread living;
    synchronized (this) {
      stop.countDown();
      endings.release();
      living = thread;
      if (living != null && interruptible) {
        living.interrupt();
      }
    }
    try {
      if (living != null && !living.join(LONGEST_STOP)) {
        ApplicationHost.LOG.log(
            System.Logger.Level.WARNING, application + ": the PE is still leaving the job");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    settle(CompletableFuture.failedFuture(new StartupException("the application was undeployed")));
  }

  /** Sets what is done when the PE is in the job again, and all its earlier objects are void. */
  void whenReturned(Runnable action) {
    onReturn = action;
  }

  String application() {
    return application;
  }

  /** Returns how joining has gone so far. */
  CompletableFuture<Shmem> outcome() {
    return outcome;
  }

  @Override
  public Shmem init() {
    if (!outcome.isDone()) {
      start(); // A bean that starts eagerly may come before the container's event.
    }
    try {
      return outcome.get();
    } catch (ExecutionException e) {
      throw new StartupException(String.valueOf(requireNonNull(e.getCause()).getMessage()), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WaitInterruptedException("interrupted while waiting for the job to form");
    }
  }

  @Override
  public boolean isInitialized() {
    return outcome.state() == CompletableFuture.State.SUCCESS;
  }

  @Override
  public void runThreads(int pes, Map<String, String> parameters, PeBody body) {
    var _ = init();
    requireNonNull(seat).runThreads(pes, parameters, body);
  }

  private void live(ApplicationHost host) {
    try (host;
        FrameworkLoader loader = new FrameworkLoader();
        Embedding framework = loader.newFramework()) {
      Engine.HostedPe taken = framework.start().createPe(host);
      seat = taken;
      try {
        join(taken, host);
        for (endings.acquire(); !isStopped(); endings.acquire()) {
          settle(
              CompletableFuture.failedFuture(
                  new StartupException("this PE was declared dead, and is returning to the job")));
          join(taken, host);
          onReturn.run();
        }
      } finally {
        seat = null;
        taken.leaveAtOnce();
      }
    } catch (Exception | Error e) {
      // A server may remove the files of a failed deployment while the framework still starts.
      boolean isMoot = isStopped() && !outcome.isDone();
      ApplicationHost.LOG.log(
          isMoot ? System.Logger.Level.DEBUG : System.Logger.Level.ERROR,
          application + ": the PE failed",
          e);
      settle(CompletableFuture.failedFuture(new StartupException("the PE failed: " + e, e)));
    }
  }

  private void join(Engine.HostedPe taken, ApplicationHost host) throws InterruptedException {
    String lastFault = "";
    do {
      try {
        Shmem shmem = attempt(taken);
        host.log(System.Logger.Level.INFO, "joined the job as " + shmem);
        settle(CompletableFuture.completedFuture(shmem));
        return;
      } catch (ShmemException e) {
        String fault = String.valueOf(e.getMessage());
        if (!isStopped() && !fault.equals(lastFault)) {
          host.log(System.Logger.Level.ERROR, "cannot join the job, and keeps trying: " + fault);
        }
        lastFault = fault;
        settle(CompletableFuture.failedFuture(e));
      }
    } while (!stop.await(RETRY.toMillis(), TimeUnit.MILLISECONDS));
  }

  /** The only step that a stop interrupts: anywhere else that would cut the clearing up short. */
  private Shmem attempt(Engine.HostedPe taken) {
    synchronized (this) {
      if (isStopped()) {
        throw new StartupException("the application was undeployed");
      }
      interruptible = true;
    }
    try {
      return taken.initForGuests();
    } finally {
      synchronized (this) {
        interruptible = false;
        Thread.interrupted();
      }
    }
  }

  /** Takes an outcome that is done, and passes it to those who wait for the first. */
  private synchronized void settle(CompletableFuture<Shmem> next) {
    CompletableFuture<Shmem> last = outcome;
    outcome = next;
    if (next.isCompletedExceptionally()) {
      last.completeExceptionally(next.exceptionNow());
    } else {
      last.complete(next.resultNow());
    }
  }

  private boolean isStopped() {
    return stop.getCount() == 0;
  }
}
