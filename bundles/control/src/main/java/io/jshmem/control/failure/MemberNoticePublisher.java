package io.jshmem.control.failure;

import io.jshmem.control.Member;
import io.jshmem.spi.Rendezvous;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Publishes this member's {@link MemberNotice} at the rendezvous. A rendezvous that spans hosts is
 * costly to run, so there only one member of each host publishes, and only while a PE is missing.
 * Thread-safe.
 */
public final class MemberNoticePublisher implements NoticePublisher {
  /**
   * The delay after a failure. The job's own recovery comes first, and no PE can restart sooner.
   */
  private static final long DELAY_NANOS = 1_000_000_000;

  private final Rendezvous rendezvous;
  private final MemberNotice notice;
  private final LongSupplier clock;
  private boolean isOpen;
  private boolean isPublished;

  /** When this PE last had no reason to publish. */
  private long lastCompleteAt;

  /** Takes a clock of monotonic nanoseconds. */
  public MemberNoticePublisher(Rendezvous rendezvous, MemberNotice notice, LongSupplier clock) {
    this.rendezvous = rendezvous;
    this.notice = notice;
    this.clock = clock;
  }

  @Override
  public synchronized void open() {
    isOpen = true;
    lastCompleteAt = clock.getAsLong();
    setPublished(rendezvous.seesDeaths());
  }

  @Override
  public synchronized void update(List<Member> members, boolean suspectsLoss) {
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
      lastCompleteAt = clock.getAsLong();
    }
    setPublished(clock.getAsLong() - lastCompleteAt > DELAY_NANOS);
  }

  @Override
  public synchronized void close() {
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
