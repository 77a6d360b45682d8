package io.jshmem.p2p.envelope;

import io.jshmem.Messages;
import io.jshmem.Status;
import io.jshmem.spi.Group;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a receiver match the messages that one sender holds for lack of credit; without it, a
 * receive for a late message would deadlock behind earlier ones that nobody wants yet. It tells the
 * sender each key that a receive or a probe wants, and answers the sender's offers one at a time.
 * Needs the lock.
 */
final class HeldMessageFinder {
  /** A message that was offered while no receive wanted it, remembered for probes. */
  private record DeclinedOffer(long id, long key, Status status) {}

  /**
   * An interest outlives a receive that another sender satisfies. Past this many, all are reset.
   */
  private static final int MAX_STALE = 4096;

  private final RingPair rings;
  private final MatchQueues queues;
  private final List<HeldMessageFinder> activeFinders;
  private final Set<Long> interests = new HashSet<>();

  /** By the interest that each offer answered. */
  private final Map<Long, DeclinedOffer> declined = new HashMap<>();

  private boolean active;
  private int creditsSinceThrottled;

  /** The finder keeps itself in the list while it is active. */
  HeldMessageFinder(RingPair rings, MatchQueues queues, List<HeldMessageFinder> activeFinders) {
    this.rings = rings;
    this.queues = queues;
    this.activeFinders = activeFinders;
  }

  void onOutOfCredit() {
    creditsSinceThrottled = 0;
    if (!active && rings.isUsable()) {
      active = true;
      activeFinders.add(this);
      askForPosted();
    }
  }

  /** A restart costs a record for each posted receive, so it stops only after that many credits. */
  void onCredit() {
    if (active && ++creditsSinceThrottled > queues.postedCount()) {
      stop();
    }
  }

  /** A message that has arrived in order may be one whose offer was declined. */
  void onArrival(long key) {
    if (active && !declined.isEmpty()) {
      declined.remove(key);
      declined.remove(MatchKey.withAnyTag(key));
      queues.notifyProbes();
    }
  }

  void stop() {
    if (active) {
      active = false;
      activeFinders.remove(this);
      clearInterests();
    }
  }

  /** Asks for a key, if this sender could have a message for it. */
  void ask(Group team, int from, long key) {
    if (includesSender(team, from)) {
      if (interests.size() + declined.size() > 2 * queues.postedCount() + MAX_STALE) {
        clearInterests();
        askForPosted();
      }
      ask(key);
    }
  }

  /** Returns the held message that a new receive would get, if it is known. If not, asks. */
  @Nullable Status probe(Group team, int from, long key) {
    DeclinedOffer offer = includesSender(team, from) ? declined.get(key) : null;
    if (offer == null) {
      ask(team, from, key);
      return null;
    }
    return queues.firstPosted(offer.key, offer.status.source()) == null ? offer.status : null;
  }

  /**
   * Answers an offer, and returns the receive that gets the message, if any. It is the oldest held
   * message with its tag, so a receive for that tag may have it. A receive for any tag may have it
   * only if it overtakes no message of its team.
   */
  @Nullable Receive answerOffer(Envelope offer, long flags) {
    long anyTag = MatchKey.withAnyTag(offer.key);
    long interest = (flags & RecordType.FOR_ANY_TAG) != 0 ? anyTag : offer.key;
    interests.remove(interest);
    Receive receive = queues.firstPosted(offer.key, offer.source);
    boolean accepted =
        receive != null && (receive.key == offer.key || (flags & RecordType.FIRST_OF_TEAM) != 0);
    if (active) {
      if (accepted) {
        forget(offer.key, offer.id);
      } else if (receive == null) {
        declined.put(interest, new DeclinedOffer(offer.id, offer.key, offer.status()));
      }
      // Ask for any tag first, so that a receive which has just declined is served before
      // this message is offered again.
      LongStream.of(anyTag, offer.key)
          .filter(key -> queues.hasPosted(key, offer.source))
          .forEach(this::ask);
      queues.notifyProbes();
    }
    rings.writer().control(RecordType.OFFER_REPLY, 0, accepted ? 1 : 0, 0);
    return accepted ? receive : null;
  }

  /** Forgets the offer of a message that the sender holds no longer. */
  void forget(long key, long id) {
    LongStream.of(key, MatchKey.withAnyTag(key))
        .forEach(
            interest ->
                declined.computeIfPresent(interest, (_, offer) -> offer.id == id ? null : offer));
    queues.notifyProbes();
  }

  private void clearInterests() {
    interests.clear();
    declined.clear();
    rings.controlIfUsable(RecordType.NO_INTEREST, 0, 0);
  }

  private void askForPosted() {
    queues.posted().stream()
        .filter(receive -> includesSender(receive.team, receive.from))
        .forEach(receive -> ask(receive.key));
    queues.notifyProbes();
  }

  private void ask(long key) {
    if (interests.add(key)) {
      rings.writer().control(RecordType.INTEREST, key, 0, 0);
    }
  }

  private boolean includesSender(Group team, int from) {
    return from == Messages.ANY_SOURCE || team.worldPe(from) == rings.peer;
  }
}
