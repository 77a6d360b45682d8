package io.jshmem.p2p.envelope;

import static java.util.Objects.requireNonNull;

import io.jshmem.Request;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Dependency;
import io.jshmem.spi.Wait;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Waits for all or some of many requests, which must belong to the engine with the given driver.
 */
final class TransferWaits {
  /**
   * One long wait. Each transfer that finishes lowers the count, and the last wakes the waiter; a
   * failure does so at once. It is used only once, so a late signal can only cause a spurious
   * wake-up.
   */
  static final class Countdown implements Wait {
    private final Thread waiter = Thread.currentThread();
    private final List<Transfer> transfers;
    private final AtomicInteger remaining;

    private Countdown(List<Transfer> transfers, int count) {
      this.transfers = transfers;
      this.remaining = new AtomicInteger(count);
    }

    void signal(boolean failed) {
      if (remaining.updateAndGet(count -> failed ? 0 : Math.max(0, count - 1)) == 0) {
        LockSupport.unpark(waiter);
      }
    }

    @Override
    public boolean isOver() {
      return remaining.get() == 0;
    }

    @Override
    public boolean isPolled() {
      return false;
    }

    @Override
    public String describe() {
      return list(Transfer::describe);
    }

    @Override
    public String explain() {
      return list(Transfer::explain);
    }

    @Override
    public Dependency dependency() {
      // Even a wait for all ends when one of them fails.
      return Dependency.anyOf(pending(transfers).flatMapToInt(Transfer::peers));
    }

    private String list(Function<Transfer, String> text) {
      List<Transfer> pending = pending(transfers).toList();
      return pending.stream().limit(3).map(text).collect(Collectors.joining("; "))
          + (pending.size() > 3 ? "; and " + (pending.size() - 3) + " more requests" : "");
    }

    @Override
    public void check() {
      pending(transfers).findFirst().ifPresent(Transfer::check);
    }
  }

  private TransferWaits() {}

  static boolean awaitAll(@Nullable Request[] requests, TransferDriver driver, Deadline deadline) {
    // As long as they finish in quick succession, no countdown is needed.
    for (Request request : requests) {
      if (request != null) {
        Transfer transfer = requireOwn(request, driver);
        if (!transfer.isOver() && (deadline.nanosLeft() <= 0 || !transfer.awaitBriefly(deadline))) {
          return awaitRest(requests, driver, deadline);
        }
        requireNotFailed(transfer);
      }
    }
    return true;
  }

  static int[] awaitSome(
      @Nullable Request[] requests, int most, TransferDriver driver, Deadline deadline) {
    for (boolean timedOut = false; ; ) {
      List<Transfer> open =
          transfers(requests, driver).filter(transfer -> !transfer.reported).toList();
      open.forEach(TransferWaits::requireNotFailed);
      int[] finished = report(requests, most);
      if (finished.length > 0 || open.isEmpty() || timedOut) {
        return finished;
      }
      timedOut = !sleepOrPoll(open, 1, driver, deadline);
    }
  }

  /** Blocks until so many transfers are finished or one has failed, or returns false. */
  static boolean sleep(
      List<Transfer> transfers, int count, TransferDriver driver, Deadline deadline) {
    Countdown countdown = new Countdown(transfers, count);
    EngineLock lock = driver.engineLock();
    transfers.forEach(transfer -> lock.run(() -> transfer.addWaiter(countdown)));
    try {
      return driver.waits().await(countdown, deadline);
    } finally {
      pending(transfers).forEach(transfer -> lock.run(() -> transfer.removeWaiter(countdown)));
    }
  }

  private static boolean awaitRest(
      @Nullable Request[] requests, TransferDriver driver, Deadline deadline) {
    List<Transfer> all = transfers(requests, driver).toList();
    sleepOrPoll(all, all.size(), driver, deadline);
    all.forEach(TransferWaits::requireNotFailed);
    return all.stream().allMatch(Transfer::isOver);
  }

  /** Returns false if the time runs out, and throws if the thread is interrupted. */
  private static boolean sleepOrPoll(
      List<Transfer> transfers, int count, TransferDriver driver, Deadline deadline) {
    if (deadline.nanosLeft() <= 0) {
      pending(transfers).findFirst().ifPresent(Transfer::check);
      return false;
    }
    boolean over = sleep(transfers, count, driver, deadline);
    if (!over && Thread.currentThread().isInterrupted()) {
      throw pending(transfers).findFirst().orElse(transfers.getFirst()).interruptedError();
    }
    return over;
  }

  /**
   * Returns the indexes of finished requests that nobody has been told of. The search starts at
   * random, so that early requests which the program keeps replacing do not starve a later one.
   */
  private static int[] report(@Nullable Request[] requests, int most) {
    IntStream.Builder finished = IntStream.builder();
    int start = ThreadLocalRandom.current().nextInt(requests.length);
    for (int step = 0, found = 0; step < requests.length && found < most; step++) {
      int index = (int) (((long) start + step) % requests.length);
      if (requests[index] instanceof Transfer transfer
          && transfer.isOver()
          && !transfer.hasFailed()
          && transfer.claimReport()) {
        finished.add(index);
        found++;
      }
    }
    return finished.build().sorted().toArray();
  }

  private static void requireNotFailed(Transfer transfer) {
    if (transfer.hasFailed()) {
      transfer.status(); // Throws the failure.
    }
  }

  private static Stream<Transfer> pending(List<Transfer> transfers) {
    return transfers.stream().filter(transfer -> !transfer.isOver());
  }

  private static Stream<Transfer> transfers(@Nullable Request[] requests, TransferDriver driver) {
    return Arrays.stream(requests)
        .filter(Objects::nonNull)
        .map(request -> requireOwn(requireNonNull(request), driver));
  }

  private static Transfer requireOwn(Request request, TransferDriver driver) {
    if (request instanceof Transfer transfer && transfer.driver.equals(driver)) {
      return transfer;
    }
    throw new IllegalArgumentException(
        "one wait takes the requests of one PE, and " + request + " is another's");
  }
}
