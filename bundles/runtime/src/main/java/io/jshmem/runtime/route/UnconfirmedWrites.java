package io.jshmem.runtime.route;

import io.jshmem.PeerFailedException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;

/**
 * The operations of the program that a failed PE has not confirmed. The next quiet of the thread
 * that issued them throws, once, so that none counts as complete and the other threads are not
 * disturbed. Thread-safe.
 */
public final class UnconfirmedWrites {
  /** A route's operations from one return of its PE to the next failure. */
  static final class Account {
    final int pe;
    private volatile long confirmed = Long.MAX_VALUE;

    Account(int pe) {
      this.pe = pe;
    }

    void close(long completed) {
      confirmed = Math.min(confirmed, completed);
    }
  }

  /** The number of each thread's last operation on each route. */
  @SuppressWarnings("ThreadLocalUsage") // A JVM may have many PEs.
  private final ThreadLocal<Map<Account, long[]>> open = new ThreadLocal<>();

  void note(Account account, long number) {
    Map<Account, long[]> own = open.get();
    if (own == null) {
      own = new HashMap<>();
      open.set(own);
    }
    own.computeIfAbsent(account, _ -> new long[1])[0] = number;
  }

  /**
   * After a quiet of some PEs: throws if one of them has failed with an operation of this thread.
   */
  void settle(IntPredicate pes) {
    Map<Account, long[]> own = open.get();
    if (own == null) {
      return;
    }
    Optional<Account> lost =
        own.entrySet().stream()
            .filter(
                last -> pes.test(last.getKey().pe) && last.getValue()[0] > last.getKey().confirmed)
            .map(Map.Entry::getKey)
            .findFirst();
    own.keySet().removeIf(account -> pes.test(account.pe));
    // A server's thread outlives the application, and must not hold on to its classes.
    if (own.isEmpty()) {
      open.remove();
    }
    if (lost.isPresent()) {
      throw new PeerFailedException(
          lost.get().pe,
          "PE "
              + lost.get().pe
              + " has failed, and this thread's last operations on it may or may not have taken effect");
    }
  }
}
