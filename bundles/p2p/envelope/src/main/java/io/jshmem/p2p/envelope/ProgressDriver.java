package io.jshmem.p2p.envelope;

import io.jshmem.spi.Group;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Waits;
import io.jshmem.spi.support.SerialExecutor;
import java.util.stream.Stream;

/**
 * Advances one PE's channels for whichever thread asks, and knows whether the engine is still open.
 * It owns the lock, and takes it unless a method says that it needs it.
 */
final class ProgressDriver implements TransferDriver {
  private final EngineLock lock = new EngineLock();
  private final int me;
  private final Waits waits;
  private final ChannelTable channels;
  private final MatchQueues queues;
  private final DepartureMonitor departures;
  private final SerialExecutor platformThread;
  private boolean closing;

  ProgressDriver(Pe pe, ChannelTable channels, MatchQueues queues, DepartureMonitor departures) {
    this.me = pe.job().pe();
    this.waits = pe.waits();
    this.channels = channels;
    this.queues = queues;
    this.departures = departures;
    this.platformThread = new SerialExecutor(pe.executor());
  }

  @Override
  public Waits waits() {
    return waits;
  }

  @Override
  public EngineLock engineLock() {
    return lock;
  }

  boolean advance() {
    if (!channels.needsProgress()) {
      return false;
    }
    // No try-lock: a caller that failed and went to sleep would miss what the holder leaves undone.
    try (var _ = lock.acquire()) {
      return channels.advance();
    }
  }

  @Override
  public void poll() {
    advance();
    if (departures.startCheckIfDue()) {
      runLivenessCheck(departures::check);
    }
  }

  /**
   * Runs, with the lock, an action that asks whether peers are alive. The rendezvous may block on a
   * monitor for that, and a virtual thread would keep the lock until it got a carrier again.
   */
  void runLivenessCheck(Runnable check) {
    if (Thread.currentThread().isVirtual()) {
      platformThread.run(() -> lock.run(check));
    } else {
      lock.run(check);
    }
  }

  boolean isPending() {
    try (var _ = lock.acquire()) {
      return queues.postedCount() > 0 || channels.all().anyMatch(channel -> !channel.isIdle());
    }
  }

  @Override
  public void failLostBuffers() {
    try (var _ = lock.acquire()) {
      if (!closing && transfers().anyMatch(Transfer::hasLostBuffer)) {
        channels.drain();
        transfers().filter(Transfer::hasLostBuffer).toList().forEach(Transfer::onBufferLost);
      }
    }
  }

  /** Makes later calls throw. */
  void startClosing() {
    lock.run(() -> closing = true);
  }

  /** Needs the lock. */
  boolean isClosing() {
    return closing;
  }

  /** Needs the lock. */
  void requireOpen() {
    if (closing) {
      throw closedError();
    }
  }

  /** Also throws if the team has been destroyed. Needs the lock. */
  void requireOpen(Group team) {
    requireOpen();
    if (queues.isDestroyed(team.context(team.rank()))) {
      throw Transfer.destroyedError(team);
    }
  }

  IllegalStateException closedError() {
    return new IllegalStateException("PE " + me + " has closed its Shmem");
  }

  private Stream<Transfer> transfers() {
    return Stream.concat(queues.posted().stream(), channels.all().flatMap(PeerChannel::transfers));
  }
}
