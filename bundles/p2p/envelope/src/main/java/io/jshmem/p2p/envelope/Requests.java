package io.jshmem.p2p.envelope;

import static java.util.Objects.requireNonNull;

import io.jshmem.Request;
import io.jshmem.spi.Deadline;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Waits for all, any or some of many requests. {@code first} is one of them, and tells whose they
 * must be.
 */
final class Requests {
  private Requests() {}

  static boolean awaitAll(@Nullable Request[] requests, Transfer first, Deadline deadline) {
    // While they finish in quick succession, nothing needs to be counted.
    for (Request request : requests) {
      if (request != null) {
        Transfer transfer = own(request, first);
        if (!transfer.isOver()
            && (deadline.nanosLeft() <= 0 || !transfer.waits.awaitBriefly(transfer, deadline))) {
          return awaitRest(requests, first, deadline);
        }
        requireNotFailed(transfer);
      }
    }
    return true;
  }

  static int[] awaitSome(
      @Nullable Request[] requests, int most, Transfer first, Deadline deadline) {
    for (boolean waited = false, over = true; ; waited = true) {
      List<Transfer> open =
          transfers(requests, first).filter(transfer -> !transfer.reported).toList();
      open.forEach(Requests::requireNotFailed);
      int[] finished = report(requests, most);
      if (finished.length > 0 || open.isEmpty() || (waited && !over)) {
        return finished;
      }
      over = countDown(open, 1, deadline);
    }
  }

  private static boolean awaitRest(
      @Nullable Request[] requests, Transfer first, Deadline deadline) {
    List<Transfer> all = transfers(requests, first).toList();
    countDown(all, all.size(), deadline);
    all.forEach(Requests::requireNotFailed);
    return all.stream().allMatch(Transfer::isOver);
  }

  /** Returns false if the time runs out, and throws if the thread is interrupted. */
  private static boolean countDown(List<Transfer> transfers, int count, Deadline deadline) {
    if (deadline.nanosLeft() <= 0) {
      transfers.stream()
          .filter(transfer -> !transfer.isOver())
          .findFirst()
          .ifPresent(Transfer::poll);
      return false;
    }
    boolean over = Countdown.await(transfers, count, deadline);
    if (!over && Thread.currentThread().isInterrupted()) {
      throw transfers.stream()
          .filter(transfer -> !transfer.isOver())
          .findFirst()
          .orElse(transfers.getFirst())
          .interrupted();
    }
    return over;
  }

  /**
   * Starts at random, so that a request is not passed over for ever for ones that are renewed
   * before it.
   */
  private static int[] report(@Nullable Request[] requests, int most) {
    IntStream.Builder finished = IntStream.builder();
    int start = ThreadLocalRandom.current().nextInt(requests.length);
    for (int step = 0, found = 0; step < requests.length && found < most; step++) {
      int index = (int) (((long) start + step) % requests.length);
      if (requests[index] instanceof Transfer transfer
          && transfer.isOver()
          && !transfer.hasFailed()
          && transfer.takeReport()) {
        finished.add(index);
        found++;
      }
    }
    return finished.build().sorted().toArray();
  }

  private static void requireNotFailed(Transfer transfer) {
    if (transfer.hasFailed()) {
      transfer.reported = true;
      throw transfer.unsuccessful();
    }
  }

  private static Stream<Transfer> transfers(@Nullable Request[] requests, Transfer first) {
    return Arrays.stream(requests)
        .filter(Objects::nonNull)
        .map(request -> own(requireNonNull(request), first));
  }

  private static Transfer own(Request request, Transfer first) {
    if (request instanceof Transfer transfer && transfer.waits.equals(first.waits)) {
      return transfer;
    }
    throw new IllegalArgumentException(
        "one wait takes the requests of one PE, and " + request + " is another's");
  }
}
