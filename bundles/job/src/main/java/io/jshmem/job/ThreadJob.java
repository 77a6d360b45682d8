package io.jshmem.job;

import static java.util.Objects.requireNonNull;

import io.jshmem.PeBody;
import io.jshmem.PeerFailedException;
import io.jshmem.Shmem;
import io.jshmem.ShmemException;
import io.jshmem.ShmemProvider;
import io.jshmem.WaitInterruptedException;
import io.jshmem.control.swap.ComponentContainer;
import io.jshmem.internal.Engine;
import io.jshmem.internal.Host;
import io.jshmem.runtime.util.Threads;
import io.jshmem.spi.support.Backoff;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A job whose PEs are threads of the caller's JVM. The first failure of a PE ends it, unless {@code
 * job.on-failure} is continue.
 */
final class ThreadJob {

  /** How long the other PEs get to notice a failure by themselves, before they are interrupted. */
  private static final Duration GRACE = Duration.ofMillis(300);

  /**
   * How long they get after the interrupt. A thread that is still computing then keeps running,
   * with its memory revoked.
   */
  private static final Duration LAST_GRACE = Duration.ofSeconds(2);

  /** How long the other PEs get to reach their waits, before those are described. */
  private static final Duration SETTLING = Duration.ofMillis(50);

  /** Text for the stack trace of another exception. */
  private static final class Remark extends RuntimeException {
    Remark(String text) {
      super(text, null, false, false);
    }
  }

  private final List<PeLifecycle> lifecycles = new ArrayList<>();
  private final List<Thread> threads = new ArrayList<>();
  private final CompletableFuture<Boolean> over = new CompletableFuture<>();
  private final AtomicBoolean explained = new AtomicBoolean();
  private int running;
  private @Nullable Throwable failure;
  private boolean decided;
  private volatile boolean survivesFailures;

  private ThreadJob() {}

  /** See {@link Shmem#runThreads(int, Map, PeBody)}. */
  static void run(
      int pes,
      Map<String, String> parameters,
      PeBody body,
      Host host,
      ComponentContainer container) {
    if (pes < 1 || pes > Engine.MOST_THREADS) {
      throw new IllegalArgumentException(
          "a job of threads has 1 to "
              + Engine.MOST_THREADS
              + " PEs, not "
              + pes
              + (pes < 1 ? "" : "; start more as processes, with `jshmem run`"));
    }
    requireNonNull(body, "body");
    ThreadJob job = new ThreadJob();
    String name =
        "threads-"
            + ProcessHandle.current().pid()
            + "-"
            + Long.toHexString(ThreadLocalRandom.current().nextLong());
    for (int number = 0; number < pes; number++) {
      int pe = number;
      Map<String, String> identity = new HashMap<>(parameters);
      identity.putAll(Map.of("job.size", Integer.toString(pes), "job.pe", Integer.toString(pe)));
      Host own = job.new ThreadHost(host, name, identity, pe);
      job.lifecycles.add(new PeLifecycle(own, container));
      job.threads.add(
          Thread.ofPlatform().name("pe-" + pe).daemon().unstarted(() -> job.runPe(pe, body)));
    }
    job.running = pes;
    job.threads.forEach(Thread::start);
    job.finish();
  }

  private void runPe(int pe, PeBody body) {
    PeLifecycle lifecycle = lifecycles.get(pe);
    try (AutoCloseable _ = lifecycle::depart;
        var _ = ShmemProvider.bind(lifecycle)) {
      // Catch inside the block, so that the failure is recorded before the others see this PE
      // leave.
      try {
        body.run(lifecycle.init());
      } catch (Throwable thrown) {
        recordFailure(thrown);
        explain(pe, thrown);
        if (survivesFailures) {
          lifecycle.leaveAtOnce();
        } else {
          fail(pe, thrown);
        }
      }
    } catch (Throwable thrown) {
      fail(pe, thrown);
    } finally {
      ended();
    }
  }

  /** Notes on the first failure whose it is, and what the others wait for. */
  private void explain(int pe, Throwable thrown) {
    if (!isPeerFailure(thrown) && !over.isDone() && explained.compareAndSet(false, true)) {
      thrown.addSuppressed(new Remark("thrown on PE " + pe + waitsOfAllBut(pe)));
    }
  }

  private String waitsOfAllBut(int failed) {
    List<PeLifecycle> others =
        IntStream.range(0, lifecycles.size())
            .filter(pe -> pe != failed)
            .mapToObj(lifecycles::get)
            .toList();
    for (long start = System.nanoTime();
        System.nanoTime() - start < SETTLING.toNanos()
            && !others.stream().allMatch(other -> other.isWaiting() || !other.isInitialized()); ) {
      Backoff.park(1_000_000);
    }
    return others.stream()
        .flatMap(other -> other.describeWaits().stream())
        .map(line -> "\n  " + line)
        .collect(Collectors.joining());
  }

  private synchronized void recordFailure(Throwable thrown) {
    // A PeerFailedException is only a consequence, so the original failure replaces it if that
    // comes in time.
    if (!decided && (failure == null || (isPeerFailure(failure) && !isPeerFailure(thrown)))) {
      failure = thrown;
    }
  }

  private synchronized void fail(int pe, Throwable thrown) {
    recordFailure(thrown);
    abort(() -> new PeerFailedException(pe, "PE " + pe + " failed with " + thrown));
  }

  private void abort(Supplier<RuntimeException> cause) {
    lifecycles.forEach(lifecycle -> lifecycle.abort(cause));
    over.complete(true);
  }

  private synchronized void ended() {
    if (--running == 0) {
      over.complete(true);
    }
  }

  private void finish() {
    try {
      over.get();
    } catch (InterruptedException | ExecutionException e) {
      fail(
          0,
          new WaitInterruptedException(
              "interrupted while the PEs' threads ran" + waitsOfAllBut(-1)));
      Thread.currentThread().interrupt();
    }
    joinAll(GRACE);
    Throwable cause = decide();
    threads.forEach(Thread::interrupt);
    joinAll(LAST_GRACE);
    lifecycles.forEach(PeLifecycle::depart);
    lifecycles.forEach(PeLifecycle::leaveAtOnce);
    switch (cause) {
      case null -> {}
      case RuntimeException unchecked -> throw unchecked;
      case Error error -> throw error;
      default -> throw new ShmemException("a PE failed with " + cause, cause);
    }
  }

  private synchronized @Nullable Throwable decide() {
    decided = true;
    return failure;
  }

  private void joinAll(Duration limit) {
    long deadline = System.nanoTime() + limit.toNanos();
    threads.forEach(thread -> Threads.join(thread, Duration.ofNanos(deadline - System.nanoTime())));
  }

  private static boolean isPeerFailure(Throwable thrown) {
    return thrown instanceof PeerFailedException
        || thrown.getCause() instanceof PeerFailedException;
  }

  /** The JVM is the caller's, so a global exit ends the threads alone. */
  private final class ThreadHost implements Host {
    private final Host process;
    private final String name;
    private final Map<String, String> identity;
    private final int pe;

    ThreadHost(Host process, String name, Map<String, String> identity, int pe) {
      this.process = process;
      this.name = name;
      this.identity = identity;
      this.pe = pe;
    }

    @Override
    public Map<String, String> identity() {
      return identity;
    }

    @Override
    public String identityOrigin() {
      return "the call of runThreads";
    }

    @Override
    public Optional<String> generatedName() {
      return Optional.of(name);
    }

    @Override
    public List<Path> configFiles() {
      return process.configFiles();
    }

    @Override
    public List<Path> componentFolders() {
      return process.componentFolders();
    }

    @Override
    public void log(System.Logger.Level level, String message) {
      process.log(level, message);
    }

    @Override
    public void faultTolerant() {
      survivesFailures = true;
    }

    @Override
    public void deadlocked(String report) {
      recordFailure(new ShmemException(report));
      abort(() -> new ShmemException(report));
    }

    @Override
    public void exit(int status) {
      String message = "the job was ended with globalExit(" + status + "), first seen on PE " + pe;
      synchronized (ThreadJob.this) {
        if (failure == null && !decided) {
          failure = status == 0 ? null : new ShmemException(message);
          decided = true;
        }
      }
      abort(() -> new ShmemException(message));
    }
  }
}
