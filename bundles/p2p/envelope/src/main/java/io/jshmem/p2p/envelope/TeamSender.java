package io.jshmem.p2p.envelope;

import io.jshmem.Request;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Group;
import java.lang.foreign.MemorySegment;

/**
 * Runs one team's sends. An eager message goes straight into the ring if there is room and credit;
 * anything else becomes a {@link Send}, for which a blocking call then waits.
 */
final class TeamSender {
  private final Group team;
  private final int rank;
  private final ProgressDriver driver;
  private final EngineLock lock;
  private final ChannelTable channels;

  TeamSender(Group team, ProgressDriver driver, ChannelTable channels) {
    this.team = team;
    this.rank = team.rank();
    this.driver = driver;
    this.lock = driver.engineLock();
    this.channels = channels;
  }

  boolean send(int to, int tag, MemorySegment data, boolean synchronous) {
    return (!synchronous && tryWrite(to, tag, data)) || sendSlowly(to, tag, data, synchronous);
  }

  Request startSend(int to, int tag, MemorySegment data, boolean synchronous) {
    if (!synchronous && tryWrite(to, tag, data)) {
      return new CompletedSend(driver, rank, tag, data.byteSize());
    }
    try (var _ = lock.acquire()) {
      return submit(channels.get(team.worldPe(to)), key(to, tag), data, synchronous);
    }
  }

  private boolean tryWrite(int to, int tag, MemorySegment data) {
    if (data.byteSize() > MessageLimits.EAGER_BYTES) {
      return false;
    }
    try (var _ = lock.acquire()) {
      driver.requireOpen();
      PeerChannel channel = channels.get(team.worldPe(to));
      // The missing credit may be waiting in the ring, so the channel is advanced once.
      boolean fits =
          channel.rings.isUsable()
              && (channel.sender.hasRoom(data.byteSize())
                  || (channel.advance() && channel.sender.hasRoom(data.byteSize())));
      if (fits) {
        channel.sender.writeEager(rank, key(to, tag), data);
      }
      return fits;
    }
  }

  /** Needs the lock. */
  private Send submit(PeerChannel channel, long key, MemorySegment data, boolean synchronous) {
    driver.requireOpen(team);
    Send send = new Send(driver, channel.sender, team, key, data, synchronous);
    RuntimeException refusal = channels.connect(channel);
    if (refusal != null) {
      send.fail(refusal);
    } else if (channel.rings.isBroken()) {
      send.fail(channel.rings.goneError(send.describe()));
    } else {
      channel.sender.submit(send);
    }
    return send;
  }

  private boolean sendSlowly(int to, int tag, MemorySegment data, boolean synchronous) {
    if (!synchronous
        && data.byteSize() <= MessageLimits.EAGER_BYTES
        && retryBriefly(to, tag, data)) {
      return true;
    }
    PeerChannel channel;
    Send send;
    try (var _ = lock.acquire()) {
      channel = channels.get(team.worldPe(to));
      send = submit(channel, key(to, tag), data, synchronous);
    }
    try {
      if (!synchronous && awaitBufferable(channel, send, to == rank)) {
        buffer(channel, send);
      }
      if (!send.awaitEnd(Deadline.ON_INTERRUPT) && send.cancel()) {
        return false;
      }
      send.awaitEnd(Deadline.NEVER);
    } catch (RuntimeException | Error e) {
      send.abandon(e);
      throw e;
    }
    send.status();
    return true;
  }

  /** A receiver that is only a little slower soon makes room, and then nothing is allocated. */
  private boolean retryBriefly(int to, int tag, MemorySegment data) {
    PeerSender sender = connect(to);
    for (int attempt = 0; !sender.stalled; attempt++) {
      boolean waited = driver.waits().pause(attempt, Deadline.ON_INTERRUPT);
      if (tryWrite(to, tag, data)) {
        return true;
      }
      sender.stalled = !waited;
    }
    return false;
  }

  /**
   * Waits until a send may be buffered, and returns false if it never may. An eager one must have
   * its rings first, and a larger one must have been announced.
   */
  private static boolean awaitBufferable(PeerChannel channel, Send send, boolean toSelf) {
    return send.bytes
            <= (toSelf ? MessageLimits.BACKLOG_BYTES : MessageLimits.SAME_JVM_BUFFERED_BYTES)
        && send.awaitUntil(
            () -> send.isEager() ? channel.rings.isConnected() : !send.isHeld(),
            Deadline.ON_INTERRUPT);
  }

  /**
   * Copies the payload to the backlog, if it may, so that the program need not wait for a receive.
   */
  private void buffer(PeerChannel channel, Send send) {
    BorrowedBuffer lent;
    try (var _ = lock.acquire()) {
      channel.sender.bufferIfHeld(send);
      lent = channel.sender.reserveBacklogIfLent(send);
    }
    // Without the lock: this copy is large, and races the receiver's.
    if (lent != null && lent.replaceWithCopy()) {
      lock.run(send::reportSent);
    }
  }

  private PeerSender connect(int to) {
    try (var _ = lock.acquire()) {
      PeerChannel channel = channels.get(team.worldPe(to));
      var _ = channels.connect(channel); // A refusal is reported when the send is submitted.
      return channel.sender;
    }
  }

  private long key(int to, int tag) {
    return MatchKey.of(team.context(to), tag);
  }
}
