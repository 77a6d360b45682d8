package io.jshmem.p2p.envelope;

import io.jshmem.Messages;
import io.jshmem.spi.Group;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.IntStream;

/**
 * Fails the requests that wait for PEs which have left or died, so that none of them hangs. Needs
 * the lock, except for {@link #startCheckIfDue}.
 */
final class DepartureMonitor {
  private static final long INTERVAL_NANOS = 50_000_000;

  /**
   * How long a receive from any source outlives the team's other members. Another thread of this PE
   * could still satisfy it, and a program that stops its listener in that way does so soon.
   */
  private static final long GRACE_NANOS = 2_000_000_000;

  private final ChannelTable channels;
  private final MatchQueues queues;
  private final Map<Group, Long> aloneSince = new WeakHashMap<>();
  private volatile long lastCheck = System.nanoTime();

  DepartureMonitor(ChannelTable channels, MatchQueues queues) {
    this.channels = channels;
    this.queues = queues;
  }

  /** Returns whether the caller should call {@link #check}, and if so starts a new interval. */
  boolean startCheckIfDue() {
    if (System.nanoTime() - lastCheck < INTERVAL_NANOS) {
      return false;
    }
    lastCheck = System.nanoTime();
    return true;
  }

  void check() {
    channels.all().toList().forEach(channels::breakIfGone);
    Map<Group, Boolean> alone = new HashMap<>();
    for (Receive receive : queues.posted()) {
      if (receive.from == Messages.ANY_SOURCE
          && alone.computeIfAbsent(receive.team, this::isAlone)
          && receive.isPosted()) {
        receive.detach(aloneError(receive.team, receive.describe()));
      }
    }
  }

  /** Returns whether all other members of a team have been gone for the grace period. */
  boolean isAlone(Group team) {
    boolean alone =
        team.size() > 1
            && IntStream.range(0, team.size())
                .filter(member -> member != team.rank())
                .allMatch(member -> channels.breakIfGone(channels.get(team.worldPe(member))));
    if (!alone) {
      aloneSince.remove(team);
    }
    return alone
        && System.nanoTime() - aloneSince.computeIfAbsent(team, _ -> System.nanoTime())
            > GRACE_NANOS;
  }

  RuntimeException aloneError(Group team, String waitingFor) {
    RingPair anyOther = channels.get(team.worldPe(team.rank() == 0 ? 1 : 0)).rings;
    return anyOther.goneError(waitingFor + ", whose other PEs are all gone");
  }
}
