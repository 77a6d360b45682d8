package io.jshmem.management;

import io.jshmem.runtime.wait.BlockedThread;
import io.jshmem.runtime.wait.WaitEngine;
import io.jshmem.spi.Dependency;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

/**
 * What one PE waits for at one moment.
 *
 * @param process the same for the PEs of one JVM
 * @param activity changes when the PE's messages move
 */
record PeWaits(
    int pe, long process, JvmThreads threads, int activity, List<BlockedThread> blocked) {
  private static final long THIS_PROCESS = ThreadLocalRandom.current().nextLong();

  /** May block for a paused PE. A listener that can still be called counts as an active thread. */
  static PeWaits read(int pe, WaitEngine waits, boolean hasListener, Runnable completeOperations) {
    JvmThreads threads =
        (waits.hasWaiters() && !hasListener) ? JvmThreads.read() : JvmThreads.ACTIVE;
    if (!threads.hasActive()) {
      // What is still on its way might end another PE's wait.
      completeOperations.run();
      return new PeWaits(pe, THIS_PROCESS, threads, waits.activity(), waits.blockedThreads());
    }
    return new PeWaits(pe, THIS_PROCESS, threads, 0, waits.blockedThreads());
  }

  static PeWaits read(Decoder in) {
    return new PeWaits(
        in.getInt(),
        in.getLong(),
        new JvmThreads(in.getBoolean(), in.getAll(in::getLong), in.getLong()),
        in.getInt(),
        in.getAll(
            () ->
                new BlockedThread(
                    in.getLong(),
                    in.getLong(),
                    in.getText(),
                    new Dependency(
                        in.getEnum(Dependency.Kind.values()), in.getAll(in::getInt), in.getText()),
                    in.getBoolean(),
                    in.getAll(in::getText))));
  }

  Encoder write(Encoder out) {
    out.putInt(pe).putLong(process).putBoolean(threads.hasActive());
    out.putAll(threads.waiting(), out::putLong).putLong(threads.fingerprint()).putInt(activity);
    return out.putAll(
        blocked,
        thread -> {
          Dependency dependency = thread.dependency();
          out.putLong(thread.thread()).putLong(thread.since()).putText(thread.text());
          out.putEnum(dependency.kind())
              .putAll(dependency.pes(), out::putInt)
              .putText(dependency.lock());
          out.putBoolean(thread.isInterruptible()).putAll(thread.locks(), out::putText);
        });
  }

  /** Returns what has held all the time since an earlier moment. */
  PeWaits unchangedSince(PeWaits earlier) {
    boolean isSame =
        process == earlier.process
            && activity == earlier.activity
            && threads.equals(earlier.threads);
    Set<List<Long>> before =
        earlier.blocked.stream().map(PeWaits::identity).collect(Collectors.toSet());
    return new PeWaits(
        pe,
        process,
        isSame ? threads : JvmThreads.ACTIVE,
        activity,
        blocked.stream().filter(thread -> before.contains(identity(thread))).toList());
  }

  private static List<Long> identity(BlockedThread thread) {
    return List.of(thread.thread(), thread.since());
  }
}
