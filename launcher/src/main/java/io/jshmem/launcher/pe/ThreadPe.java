package io.jshmem.launcher.pe;

import io.jshmem.ShmemProvider;
import io.jshmem.launcher.embed.EmbeddedProvider;
import io.jshmem.launcher.protocol.LauncherMessage;
import io.jshmem.launcher.protocol.LauncherMessage.Kind;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;

/**
 * One PE of a job of threads. It is a class loader, so that each PE has its own copy of the
 * program's statics.
 */
final class ThreadPe extends URLClassLoader {
  static {
    registerAsParallelCapable();
  }

  private final int number;

  private final EmbeddedProvider provider;
  private final ThreadGroup group;
  private final CompletableFuture<Boolean> done = new CompletableFuture<>();

  ThreadPe(int number, List<URL> classPath, LaunchedHost host) {
    super("pe-" + number, classPath.toArray(URL[]::new), getSystemClassLoader());
    this.number = number;

    this.provider = new EmbeddedProvider(host);
    this.group = new ThreadGroup("pe-" + number);
  }

  /**
   * Returns the PE that started the calling thread or, for one of a shared pool, whose code it is
   * running.
   */
  static Optional<ThreadPe> current() {
    if (Thread.currentThread().getContextClassLoader() instanceof ThreadPe pe
        && !(Thread.currentThread() instanceof ForkJoinWorkerThread)) {
      return Optional.of(pe);
    }
    return StackWalker.getInstance(
            Set.of(
                StackWalker.Option.RETAIN_CLASS_REFERENCE, StackWalker.Option.SHOW_HIDDEN_FRAMES))
        .walk(
            frames ->
                frames
                    .map(frame -> frame.getDeclaringClass().getClassLoader())
                    .filter(ThreadPe.class::isInstance)
                    .map(ThreadPe.class::cast)
                    .findFirst());
  }

  int number() {
    return number;
  }

  ShmemProvider provider() {
    return provider;
  }

  void start(LauncherLink link, String[] args) {
    link.reportWaitsAtExit(number, provider);
    Thread thread = new Thread(group, () -> run(link, args), "main");
    thread.setContextClassLoader(this);
    thread.start();
  }

  CompletableFuture<?> done() {
    return done;
  }

  /** Lets a {@code System.exit} of this PE mean what it would in a process of its own. */
  void onExit(int status, LauncherLink link, CompletableFuture<?> allDone) {
    if (status != 0) {
      link.send(new LauncherMessage(Kind.THREAD_ENDED, number, Integer.toString(status)));
      return;
    }
    boolean died = provider.isInitialized();
    end(link);
    if (died && allDone.thenApply(_ -> false).completeOnTimeout(true, 1, TimeUnit.SECONDS).join()) {
      link.send(
          new LauncherMessage(
              Kind.FAILED,
              number,
              "PE " + number + " has ended without closing its Shmem, which ends the job"));
    }
    allDone.join();
  }

  private void end(LauncherLink link) {
    link.send(new LauncherMessage(Kind.THREAD_ENDED, number, "0"));
    done.complete(true);
  }

  private void run(LauncherLink link, String[] args) {
    try {
      MainMethod.find(link.mainClasses(), this).invoke(args.clone());
      // As a JVM would, it lasts until the threads that it started are done.
      for (Optional<Thread> other = otherThread(); other.isPresent(); other = otherThread()) {
        Thread.interrupted();
        other.get().join();
      }
      provider.leave();
      end(link);
    } catch (Throwable failure) {
      link.fail(number, Thread.currentThread(), failure);
    }
  }

  private Optional<Thread> otherThread() {
    Thread[] threads = new Thread[2 * group.activeCount() + 16];
    return Arrays.stream(threads, 0, group.enumerate(threads))
        .filter(thread -> !thread.isDaemon() && !thread.equals(Thread.currentThread()))
        .findFirst();
  }
}
