package io.jshmem.p2p.envelope;

import io.jshmem.Messages;
import io.jshmem.spi.Group;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.IntStream;

/** Fails the operations that wait for PEs which have left or died, so that none of them hangs. */
final class Departures {
  private static final long INTERVAL_NANOS = 50_000_000;

  /**
   * Once all other members are gone, only another thread of this PE could satisfy a receive from
   * any source. A program that stops its listener in that way does so soon.
   */
  private static final long LONELY_NANOS = 2_000_000_000;

  private final Office office;
  private final Map<Group, Long> aloneSince = new WeakHashMap<>();
  private volatile long lastLook = System.nanoTime();

  Departures(Office office) {
    this.office = office;
  }

  /** Takes the office's lock. */
  void noticeIfDue() {
    if (System.nanoTime() - lastLook < INTERVAL_NANOS) {
      return;
    }
    lastLook = System.nanoTime();
    office.lock();
    try {
      office.links().toList().forEach(this::notice);
      Map<Group, Boolean> deserted = new HashMap<>();
      for (Receive receive : office.matcher.posted()) {
        if (receive.from == Messages.ANY_SOURCE
            && deserted.computeIfAbsent(receive.team, this::isDeserted)
            && receive.entry.isQueued()) {
          receive.detach(deserted(receive.team, receive.describe()));
        }
      }
    } finally {
      office.unlock();
    }
  }

  /** Under the office's lock. */
  boolean isDeserted(Group team) {
    boolean alone =
        team.size() > 1
            && IntStream.range(0, team.size())
                .allMatch(
                    member -> member == team.rank() || notice(office.link(team.worldPe(member))));
    if (!alone) {
      aloneSince.remove(team);
    }
    return alone
        && System.nanoTime() - aloneSince.computeIfAbsent(team, _ -> System.nanoTime())
            > LONELY_NANOS;
  }

  RuntimeException deserted(Group team, String waitingFor) {
    return office
        .link(team.worldPe(team.rank() == 0 ? 1 : 0))
        .failure(waitingFor + ", whose other PEs are all gone");
  }

  /** Returns whether the link is broken. */
  private boolean notice(Link link) {
    if (!link.isBroken() && office.pe.isGone(link.peer)) {
      // Its greeting may be among the last things that it wrote.
      office.advanceLocked();
      link.onDeparture();
    }
    return link.isBroken();
  }
}
