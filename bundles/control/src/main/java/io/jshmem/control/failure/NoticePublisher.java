package io.jshmem.control.failure;

import io.jshmem.control.Member;
import io.jshmem.spi.Rendezvous;
import java.util.List;
import java.util.Map;

/**
 * Keeps this member's {@link MemberNotice} at the rendezvous. One that spans hosts is costly to
 * run, so it is used only while a PE is missing, and by one member of each host. Thread-safe.
 */
final class NoticePublisher {
  /** The job's own recovery comes first, and no PE can have started again so soon. */
  private static final long DELAY_NANOS = 1_000_000_000;

  private final Rendezvous rendezvous;
  private final MemberNotice notice;
  private boolean isOpen;
  private boolean isShown;
  private long wholeAt = System.nanoTime();

  NoticePublisher(Rendezvous rendezvous, MemberNotice notice) {
    this.rendezvous = rendezvous;
    this.notice = notice;
  }

  synchronized void open() {
    isOpen = true;
    wholeAt = System.nanoTime();
    show(rendezvous.seesDeaths());
  }

  /** Takes whether this PE has a reason of its own to think that a member is gone. */
  synchronized void update(List<Member> members, boolean missesOne) {
    if (!isOpen || members.isEmpty()) {
      return;
    }
    if (rendezvous.seesDeaths()) {
      rendezvous.refresh();
      return;
    }
    String host = members.get(notice.pe()).host();
    boolean isFirstOfHost =
        members.stream()
            .limit(notice.pe())
            .noneMatch(member -> !member.hasFailed() && member.host().equals(host));
    if (!missesOne && !(isFirstOfHost && members.stream().anyMatch(Member::hasFailed))) {
      wholeAt = System.nanoTime();
    }
    show(System.nanoTime() - wholeAt > DELAY_NANOS);
  }

  synchronized void close() {
    isOpen = false;
    show(false);
  }

  private void show(boolean wanted) {
    if (wanted != isShown) {
      isShown = wanted;
      rendezvous.announce(wanted ? notice.info() : Map.of());
    }
  }
}
