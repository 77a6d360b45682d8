package io.jshmem.p2p.envelope;

import io.jshmem.Messages;
import io.jshmem.Status;
import io.jshmem.spi.Group;
import io.jshmem.spi.Wait;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Finds a message for a new receive or a probe, wherever it is: still in a ring, in the unexpected
 * queue, or held by a sender that is out of credit. Needs the lock, except for {@link #version}.
 */
record MessageMatcher(
    MatchQueues queues,
    ThrottledSenders throttled,
    ChannelTable channels,
    DepartureMonitor departures) {
  /**
   * The fast path of a blocking receive: takes an eager message straight from a peer's ring, if it
   * is next there or comes within microseconds. Returns null if it does not, or if a posted receive
   * or an unexpected message must come first.
   */
  @Nullable Status receiveFromRing(
      int peer, int source, long key, MemorySegment into, int width, EngineLock heldLock) {
    PeerChannel channel = channels.getIfPresent(peer);
    boolean isNext = queues.postedCount() == 0 && queues.firstUnexpected(key, source) == null;
    return isNext && channel != null ? channel.takeNext(source, key, into, width, heldLock) : null;
  }

  Receive newReceive(TransferDriver driver, Group team) {
    return new Receive(driver, queues, team);
  }

  /** Matches a receive against the unexpected messages, or posts it, or fails it. */
  void post(Receive receive) {
    throttled.bindToSender(receive);
    if (queues.matchUnexpected(receive)) {
      return;
    }
    if (receive.from != Messages.ANY_SOURCE) {
      PeerChannel channel = channels.get(receive.team.worldPe(receive.from));
      RuntimeException error =
          channel.rings.isBroken()
              ? channel.rings.goneError(receive.describe())
              : channels.connectIfRefused(channel);
      if (error != null) {
        receive.fail(error);
        return;
      }
    }
    throttled.post(receive);
  }

  /** Returns what a new receive would match, as far as this PE knows. */
  @Nullable Status peek(Group team, int from, long key) {
    throttled.unbindBefore(key);
    Status inTurn = from == Messages.ANY_SOURCE ? throttled.heldInTurn(team, key) : null;
    if (inTurn != null) {
      return inTurn;
    }
    Envelope envelope = queues.firstUnexpected(key, from);
    return envelope != null ? envelope.status() : throttled.held(team, from, key);
  }

  /** Returns whether a sender is known to hold such a message. If not, asks those that might. */
  boolean isHeld(Group team, int from, long key) {
    return throttled.held(team, from, key) != null;
  }

  /** Returns a number that changes whenever {@link #peek} might give another answer. */
  long version() {
    return queues.version();
  }

  boolean isAlone(Group team) {
    return departures.isAlone(team);
  }

  RuntimeException aloneError(Group team, String waitingFor) {
    return departures.aloneError(team, waitingFor);
  }

  /**
   * Throws if a peer is gone, or if the rings have been refused while a probe waited.
   *
   * @param refusals what the probe's last call returned, or -1 for its first
   */
  int requireReachable(int peer, int refusals, Wait probe) {
    PeerChannel channel = channels.get(peer);
    if (channel.rings.isBroken()) {
      throw channel.rings.goneError(probe.describe());
    }
    RingHandshake handshake = channel.rings.handshake;
    RuntimeException refusal =
        refusals < 0 ? channels.connectIfRefused(channel) : handshake.refusalSince(refusals);
    if (refusal != null) {
      throw refusal;
    }
    return handshake.refusals();
  }

  /** Drops a team's messages, now and when they come, and fails its unmatched requests. */
  void destroy(Group team) {
    int context = team.context(team.rank());
    queues.markDestroyed(context);
    try {
      channels.drain();
    } finally {
      queues.dropAll(team, context);
      for (int member = 0; member < team.size(); member++) {
        PeerChannel channel = channels.getIfPresent(team.worldPe(member));
        if (channel != null) {
          channel.receiver.dropClaims(context);
          channel.sender.withdrawAll(team);
        }
      }
    }
  }
}
