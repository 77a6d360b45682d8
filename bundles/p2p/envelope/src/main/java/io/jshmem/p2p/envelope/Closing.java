package io.jshmem.p2p.envelope;

import io.jshmem.spi.Patience;
import io.jshmem.spi.Wait;
import java.time.Duration;
import java.util.function.Predicate;

/**
 * The end of an office. Requests that the program left open may finish while they keep moving, and
 * are then failed: a PE that closes because it threw must not wait for a match that will never
 * come. Messages that were reported as sent are always delivered, which needs nothing of the peer's
 * program.
 */
final class Closing {
  private static final Duration STILLNESS = Duration.ofMillis(500);

  private final Office office;

  Closing(Office office) {
    this.office = office;
  }

  void run() {
    try {
      office.locked(
          () -> office.matcher.posted().forEach(receive -> receive.detach(office.closedError())));
      while (anyLink(link -> link.outbound.hasOpenRequests() || !link.inbound.isIdle())
          && awaitMovement()) {
        office.poll();
      }
    } finally {
      office.locked(this::failOpenRequests);
    }
    while (anyLink(
        link -> link.isUsable() && (link.outbound.owesMessages() || !link.writer().isFlushed()))) {
      awaitMovement();
      office.poll();
    }
  }

  private void failOpenRequests() {
    office
        .links()
        .forEach(
            link -> {
              if (link.outbound.hasOpenRequests()) {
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
            });
  }

  /** Returns whether anything was read or written before the stillness had lasted too long. */
  private boolean awaitMovement() {
    long before = office.movements();
    Wait movement =
        new Wait() {
          @Override
          public boolean isOver() {
            return office.movements() != before;
          }

          @Override
          public String describe() {
            return "its last messages to leave";
          }

          @Override
          public void check() {
            office.poll();
          }
        };
    boolean interrupted = Thread.interrupted();
    try {
      return office.pe.waits().await(movement, Patience.of(STILLNESS));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private boolean anyLink(Predicate<Link> condition) {
    office.lock();
    try {
      return office.links().anyMatch(condition);
    } finally {
      office.unlock();
    }
  }
}
