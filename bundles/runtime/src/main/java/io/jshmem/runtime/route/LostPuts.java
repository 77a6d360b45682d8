package io.jshmem.runtime.route;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * The non-blocking puts whose source was closed before they were sent. They are kept here and not
 * in their route, which a swap or a failover may replace before the program's next quiet.
 * Thread-safe.
 */
public final class LostPuts {
  private record Loss(int pe, Thread caller) {}

  private final Set<Loss> unreported = new HashSet<>();

  /** Another thread has been told of these. Their callers' own quiets must not pass either. */
  private final Set<Loss> reportedToOthers = new HashSet<>();

  private volatile boolean hasLosses;

  /** Notes that a put of this thread to this PE is lost. */
  public synchronized void add(int pe, Thread caller) {
    unreported.add(new Loss(pe, caller));
    hasLosses = true;
  }

  boolean isEmpty() {
    return !hasLosses;
  }

  /**
   * After one of the program's quiets: throws if a put to one of these PEs is lost. The first
   * thread to ask is told, as a quiet completes the puts of all threads, and so is the put's
   * caller.
   */
  public void report(IntPredicate pes) {
    if (hasLosses) {
      throwIfLost(pes);
    }
  }

  private synchronized void throwIfLost(IntPredicate pes) {
    Thread self = Thread.currentThread();
    List<Loss> due =
        Stream.concat(
                unreported.stream(),
                reportedToOthers.stream().filter(loss -> loss.caller.equals(self)))
            .filter(loss -> pes.test(loss.pe))
            .toList();
    due.forEach(unreported::remove);
    reportedToOthers.addAll(due);
    reportedToOthers.removeIf(
        loss -> !loss.caller.isAlive() || (loss.caller.equals(self) && pes.test(loss.pe)));
    hasLosses = !unreported.isEmpty() || !reportedToOthers.isEmpty();
    if (!due.isEmpty()) {
      Loss first = due.getFirst();
      throw new IllegalStateException(
          "a put to PE %s may be lost: the arena of its source was closed before the quiet; %s started it"
              .formatted(first.pe, first.caller));
    }
  }
}
