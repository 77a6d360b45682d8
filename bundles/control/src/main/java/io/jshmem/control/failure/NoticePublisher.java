package io.jshmem.control.failure;

import io.jshmem.control.Member;
import io.jshmem.spi.Rendezvous;
import java.util.List;
import java.util.Map;

/**
 * Publishes this member's {@link MemberNotice} at the rendezvous. A rendezvous that spans hosts is
 * costly to run, so there only one member of each host publishes, and only while a PE is missing.
 * Thread-safe.
 */
final class NoticePublisher {
  /**
   * The delay after a failure. The job's own recovery comes first, and no PE can restart sooner.
   */
  private static final long DELAY_NANOS = 1_000_000_000;

  private final Rendezvous rendezvous;
  private final MemberNotice notice;
  private boolean isOpen;
  private boolean isPublished;
  private long lastCompleteAt = System.nanoTime();

  NoticePublisher(Rendezvous rendezvous, MemberNotice notice) {
    this.rendezvous = rendezvous;
    this.notice = notice;
  }

  synchronized void open() {
    isOpen = true;
    lastCompleteAt = System.nanoTime();
    setPublished(rendezvous.seesDeaths());
  }

  /**
   * Publishes or withdraws the notice. With {@code suspectsLoss} this PE publishes although the log
   * shows no failure, as it must without a majority.
   */
  synchronized void update(List<Member> members, boolean suspectsLoss) {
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
    if (!suspectsLoss && !(isFirstOfHost && members.stream().anyMatch(Member::hasFailed))) {
      lastCompleteAt = System.nanoTime();
    }
    setPublished(System.nanoTime() - lastCompleteAt > DELAY_NANOS);
  }

  synchronized void close() {
    isOpen = false;
    setPublished(false);
  }

  private void setPublished(boolean wanted) {
    if (wanted != isPublished) {
      isPublished = wanted;
      rendezvous.announce(wanted ? notice.info() : Map.of());
    }
  }
}
