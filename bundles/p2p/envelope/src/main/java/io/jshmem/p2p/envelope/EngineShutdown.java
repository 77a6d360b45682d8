package io.jshmem.p2p.envelope;

import io.jshmem.spi.Deadline;
import io.jshmem.spi.Job;
import java.time.Duration;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Closes an engine. Requests that the program left open may finish as long as they make progress,
 * and then fail: a PE that closes because it threw must not wait for a match that will never come.
 * Messages that were reported as sent are always delivered, which needs no call by their receiver.
 */
record EngineShutdown(
    Job job,
    ProgressDriver driver,
    ChannelTable channels,
    MatchQueues queues,
    SendBacklog backlog) {
  /** How long open requests may go without progress. */
  private static final long STALL_NANOS = 500_000_000;

  /**
   * A sender sees no progress while the receiver copies straight from its buffer, so it waits this
   * much longer for each byte.
   */
  private static final long NANOS_PER_BYTE = 5;

  private static final Duration POLL_INTERVAL = Duration.ofMillis(10);

  void run() {
    driver.startClosing();
    boolean interrupted = Thread.interrupted();
    try {
      driver.engineLock().run(this::stopReceiving);
      try {
        awaitOpenRequests();
      } finally {
        driver.engineLock().run(this::failOpenRequests);
      }
      while (measure(all -> all.filter(PeerChannel::hasUndelivered).count()) > 0) {
        interrupted |= driveBriefly();
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void stopReceiving() {
    queues.posted().forEach(receive -> receive.detach(driver.closedError()));
    channels.all().forEach(channel -> channel.receiver.dropClaims());
  }

  private void awaitOpenRequests() {
    long largest =
        measure(all -> all.flatMapToLong(channel -> channel.sender.remaining()).max().orElse(0));
    long limit = STALL_NANOS + largest * NANOS_PER_BYTE;
    long lastProgress = System.nanoTime();
    for (long before = remaining(); before > 0 && System.nanoTime() - lastProgress < limit; ) {
      if (driveBriefly()) {
        Thread.currentThread().interrupt();
        return;
      }
      long now = remaining();
      lastProgress = now == before ? lastProgress : System.nanoTime();
      before = now;
    }
  }

  private void failOpenRequests() {
    for (PeerChannel channel : channels.all().toList()) {
      if (channel.sender.remaining().findAny().isPresent()) {
        job.log(
            System.Logger.Level.WARNING,
            "closes with sends that PE %s has not received; await each request before closing"
                .formatted(channel.rings.peer));
      }
      channel.sender.failUnreported(_ -> driver.closedError());
      channel.receiver.failAll(_ -> driver.closedError());
    }
    backlog.startDraining();
  }

  /** Returns whether the thread was interrupted, and clears its flag. */
  private boolean driveBriefly() {
    driver.await(
        () -> !driver.isPending(),
        () -> "its last messages to leave",
        Deadline.after(POLL_INTERVAL));
    driver.poll();
    return Thread.interrupted();
  }

  private long remaining() {
    return measure(
        all ->
            all.mapToLong(
                    channel -> channel.sender.remaining().sum() + channel.receiver.remaining())
                .sum());
  }

  private long measure(ToLongFunction<Stream<PeerChannel>> measure) {
    try (var _ = driver.engineLock().acquire()) {
      return measure.applyAsLong(channels.all());
    }
  }
}
