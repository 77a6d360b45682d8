package io.jshmem.cdi.internal;

import static java.util.Objects.requireNonNull;

import io.jshmem.PeBody;
import io.jshmem.Shmem;
import io.jshmem.ShmemProvider;
import io.jshmem.StartupException;
import io.jshmem.internal.Engine;
import io.jshmem.internal.JoinLoop;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The PE of one application. One thread starts the framework, joins the job, rejoins if the PE is
 * expelled, and in the end shuts everything down. So deployment never waits, and a stop may come at
 * any moment. Thread-safe.
 */
final class ApplicationPe implements ShmemProvider {

  private static final Duration LONGEST_STOP = Duration.ofSeconds(60);

  private final JoinLoop loop = new JoinLoop();
  private volatile Runnable onRejoin = () -> {};

  private volatile Engine.@Nullable HostedPe hosted;
  private volatile String application = "";

  // Guarded by this.
  private @Nullable Thread thread;

  /** Starts to join, unless it has started already. Call it on a thread of the application. */
  synchronized void start() {
    if (thread == null && !loop.isStopped()) {
      ApplicationHost host = new ApplicationHost(loop::expelled);
      application = host.applicationName();
      thread =
          Thread.ofPlatform()
              .name("jshmem-application")
              .daemon()
              .inheritInheritableThreadLocals(false)
              .start(() -> run(host));
    }
  }

  /** Leaves the job or gives up joining, and returns once nothing of the PE is left. */
  void stop() {
    Thread running;
    synchronized (this) {
      loop.stop();
      running = thread;
    }
    try {
      if (running != null && !running.join(LONGEST_STOP)) {
        ApplicationHost.LOG.log(
            System.Logger.Level.WARNING, application + ": the PE is still leaving the job");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    loop.fail(new StartupException("the application was undeployed"));
  }

  /** Sets the action to run after a rejoin, when all the PE's earlier objects are invalid. */
  void whenRejoined(Runnable action) {
    onRejoin = action;
  }

  String application() {
    return application;
  }

  /** Returns the latest outcome of joining. */
  CompletableFuture<Shmem> outcome() {
    return loop.outcome();
  }

  @Override
  public Shmem init() {
    if (!outcome().isDone()) {
      start(); // A bean that starts eagerly may come before the container's event.
    }
    return loop.await();
  }

  @Override
  public boolean isInitialized() {
    return outcome().state() == CompletableFuture.State.SUCCESS;
  }

  @Override
  public void runThreads(int pes, Map<String, String> parameters, PeBody body) {
    var _ = init();
    requireNonNull(hosted).runThreads(pes, parameters, body);
  }

  private void run(ApplicationHost host) {
    try (host;
        FrameworkLoader loader = new FrameworkLoader();
        EmbeddedFramework framework = loader.newFramework()) {
      Engine.HostedPe pe = framework.start().createPe(host);
      hosted = pe;
      try {
        loop.run(
            host,
            new JoinLoop.Server() {
              @Override
              public Shmem join() {
                Shmem shmem = pe.initForContainer();
                host.log(System.Logger.Level.INFO, "joined the job as " + shmem);
                return shmem;
              }

              @Override
              public void onJoined(Shmem shmem, boolean isRejoin) {
                if (isRejoin) {
                  onRejoin.run();
                }
              }
            });
      } finally {
        hosted = null;
        pe.leaveAtOnce();
      }
    } catch (Exception | Error e) {
      // A server may remove the files of a failed deployment while the framework still starts.
      boolean isHarmless = loop.isStopped() && !outcome().isDone();
      ApplicationHost.LOG.log(
          isHarmless ? System.Logger.Level.DEBUG : System.Logger.Level.ERROR,
          application + ": the PE failed",
          e);
      loop.fail(new StartupException("the PE failed: " + e, e));
    }
  }
}
