package io.jshmem.p2p.envelope;

import io.jshmem.spi.Deadline;
import java.time.Duration;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * The end of an office. Requests that the program left open may finish while they keep moving, and
 * are then failed: a PE that closes because it threw must not wait for a match that will never
 * come. Messages that were reported as sent are always delivered, which needs nothing of the peer's
 * program.
 */
final class Closing {
  private static final long STILLNESS_NANOS = 500_000_000;

  /**
   * A receiver that copies straight from a buffer shows no movement, so a send gets this much more
   * for each byte.
   */
  private static final long NANOS_PER_BYTE = 5;

  private static final Duration LOOK = Duration.ofMillis(10);

  private final Office office;

  Closing(Office office) {
    this.office = office;
  }

  void run() {
    boolean interrupted = Thread.interrupted();
    try {
      office.locked(this::stopReceiving);
      try {
        awaitOpenRequests();
      } finally {
        office.locked(this::failOpenRequests);
      }
      while (measure(links -> links.filter(Closing::owesRecords).count()) > 0) {
        interrupted |= driveAWhile();
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void stopReceiving() {
    office.matcher.posted().forEach(receive -> receive.detach(office.closedError()));
    office.links().forEach(link -> link.inbound.dropClaims());
  }

  private void awaitOpenRequests() {
    long largest =
        measure(links -> links.flatMapToLong(link -> link.outbound.outstanding()).max().orElse(0));
    long lastMovement = System.nanoTime();
    for (long before = outstanding();
        before > 0
            && System.nanoTime() - lastMovement < STILLNESS_NANOS + largest * NANOS_PER_BYTE; ) {
      if (driveAWhile()) {
        Thread.currentThread().interrupt();
        return;
      }
      long now = outstanding();
      lastMovement = now == before ? lastMovement : System.nanoTime();
      before = now;
    }
  }

  private void failOpenRequests() {
    for (Link link : office.links().toList()) {
      if (link.outbound.outstanding().findAny().isPresent()) {
        office
            .pe
            .job()
            .log(
                System.Logger.Level.WARNING,
                "closes with sends that PE "
                    + link.peer
                    + " has not received; await each request before closing");
      }
      link.outbound.failAll(_ -> office.closedError(), false);
      link.inbound.failAll(_ -> office.closedError());
    }
    office.flushing = true;
  }

  /** Returns whether the thread was interrupted, and clears that. */
  private boolean driveAWhile() {
    office.await(
        () -> !office.isPending(), () -> "its last messages to leave", Deadline.after(LOOK));
    office.poll();
    return Thread.interrupted();
  }

  private long outstanding() {
    return measure(
        links ->
            links
                .mapToLong(link -> link.outbound.outstanding().sum() + link.inbound.outstanding())
                .sum());
  }

  private static boolean owesRecords(Link link) {
    return link.isUsable() && (link.outbound.owesMessages() || !link.writer().isFlushed());
  }

  private long measure(ToLongFunction<Stream<Link>> measure) {
    office.lock();
    try {
      return measure.applyAsLong(office.links());
    } finally {
      office.unlock();
    }
  }
}
