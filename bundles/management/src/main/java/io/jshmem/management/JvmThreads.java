package io.jshmem.management;

import static java.util.Objects.requireNonNull;

import io.jshmem.runtime.wait.Frames;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the threads of this JVM are doing, apart from jshmem's own and the JVM's. Any of them might
 * have a {@code Shmem}, so one that is not known to be blocked counts as active. A virtual thread
 * shows through its carrier, the timer that will wake it, or the poller of its socket.
 *
 * @param waiting the ids of the threads that are in a wait of any PE
 * @param fingerprint changes if one of the other blocked threads has run
 */
record JvmThreads(boolean hasActive, List<Long> waiting, long fingerprint) {
  /** Stands for threads that were not looked at, or have changed. */
  static final JvmThreads ACTIVE = new JvmThreads(true, List.of(), 0);

  private static final Pattern OF_THE_JVM =
      Pattern.compile(
          "Reference Handler|Finalizer|Signal Dispatcher|Notification Thread|Attach Listener|DestroyJavaVM|(Common-Cleaner|Cleaner-\\d+)|VirtualThread-unblocker|JFR .*|SCR Component (Actor|Registry)");

  /** The threads of jshmem that work for the program. */
  private static final Pattern FOR_THE_PROGRAM = Pattern.compile("jshmem-(helper|listeners).*");

  /** A wait there is for the program's threads, and so ends only if one of them does something. */
  private static final Pattern WAITS_FOR_PROGRAM =
      Pattern.compile("io\\.jshmem\\.job\\.(ThreadJob|Departure)");

  static JvmThreads read() {
    Set<Long> ofBootstrap = threadsOfBootstrap();
    boolean hasActive = false;
    List<Long> waiting = new ArrayList<>();
    long fingerprint = 0;
    for (ThreadInfo thread : ManagementFactory.getThreadMXBean().dumpAllThreads(false, false)) {
      if (ofBootstrap.contains(thread.getThreadId()) || isIgnored(thread)) {
        continue;
      }
      if (isIn(thread, "WaitEngine", "awaitInQueue")) {
        waiting.add(thread.getThreadId());
      } else {
        hasActive |= !isBlocked(thread);
        fingerprint +=
            thread.getThreadId() * (1 + thread.getWaitedCount() + thread.getBlockedCount());
      }
    }
    return new JvmThreads(hasActive, waiting, fingerprint);
  }

  private static Set<Long> threadsOfBootstrap() {
    ThreadGroup root = requireNonNull(Thread.currentThread().getThreadGroup());
    while (root.getParent() != null) {
      root = root.getParent();
    }
    // One that is left out counts as the program's, which can only put a report off.
    Thread[] threads = new Thread[2 * root.activeCount()];
    return Arrays.stream(threads, 0, root.enumerate(threads))
        .filter(thread -> isOfBootstrap(thread.getThreadGroup()))
        .map(Thread::threadId)
        .collect(Collectors.toSet());
  }

  private static boolean isOfBootstrap(@Nullable ThreadGroup group) {
    return group != null && group.getName().equals("jshmem-hazelcast");
  }

  private static boolean isIgnored(ThreadInfo thread) {
    String name = thread.getThreadName();
    return (OF_THE_JVM.matcher(name).matches()
            || (name.startsWith("jshmem-") && !FOR_THE_PROGRAM.matcher(name).matches()))
        && Arrays.stream(thread.getStackTrace())
            .allMatch(
                frame ->
                    Frames.isJdk(frame)
                        || Frames.isLibrary(frame)
                        || frame.getClassName().startsWith("io.jshmem.launcher.")
                        || frame.getClassName().startsWith("io.microraft."));
  }

  /** Returns whether only another thread of the program can make it go on. */
  private static boolean isBlocked(ThreadInfo thread) {
    return switch (thread.getThreadState()) {
      // A carrier seems to wait while it runs a virtual thread.
      case WAITING, BLOCKED ->
          isIdleWorker(thread) || !(isIn(thread, "Continuation", "run") || waitsForRuntime(thread));
      case TIMED_WAITING -> isIdleWorker(thread);
      default -> false;
    };
  }

  /** The time-out of such a thread only ends it. */
  private static boolean isIdleWorker(ThreadInfo thread) {
    return isIn(thread, "ForkJoinPool", "awaitWork")
        || isIn(thread, "HelperThreads", "next")
        || (isIn(thread, "ThreadPoolExecutor", "getTask")
            && (isIn(thread, "SynchronousQueue", "poll")
                || isIn(thread, "LinkedBlockingQueue", "poll")));
  }

  private static boolean waitsForRuntime(ThreadInfo thread) {
    return Arrays.stream(thread.getStackTrace())
        .filter(frame -> !Frames.isJdk(frame))
        .findFirst()
        .filter(
            frame ->
                Frames.isLibrary(frame)
                    && !WAITS_FOR_PROGRAM.matcher(frame.getClassName()).matches())
        .isPresent();
  }

  private static boolean isIn(ThreadInfo thread, String type, String method) {
    return Arrays.stream(thread.getStackTrace())
        .anyMatch(
            frame ->
                frame.getMethodName().equals(method) && frame.getClassName().endsWith("." + type));
  }
}
