package io.jshmem.control.failure;

import io.jshmem.control.JobState;
import io.jshmem.control.Member;
import io.jshmem.control.MemberTable;
import io.jshmem.runtime.util.Sections;
import io.jshmem.spi.Rendezvous;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Publishes the notice of an open job across hosts. A job that has no majority also reads those of
 * the others, and gives way to a job of the same name that has had one since.
 */
public final class OpenJobPublisher implements NoticePublisher {
  private final Rendezvous rendezvous;
  private final MemberNotice member;
  private final String jobId;
  private final BooleanSupplier hasLease;
  private final Consumer<String> giveWay;
  private volatile SortedMap<Integer, Integer> hosts = new TreeMap<>();
  private Map<String, String> published = Map.of();
  private long servedAt;
  private long followedChanges = -1;
  private boolean isOpen;

  /** The last argument takes this PE out of the job, for a reason that follows "PE 2". */
  public OpenJobPublisher(
      Rendezvous rendezvous,
      MemberNotice member,
      String jobId,
      BooleanSupplier hasLease,
      Consumer<String> giveWay) {
    this.rendezvous = rendezvous;
    this.member = member;
    this.jobId = jobId;
    this.hasLease = hasLease;
    this.giveWay = giveWay;
  }

  /** For the control thread. */
  public void follow(JobState state) {
    if (followedChanges != state.controlChanges()) {
      followedChanges = state.controlChanges();
      MemberTable members = state.memberTable();
      SortedMap<Integer, Integer> present = new TreeMap<>();
      members.living().forEach(any -> present.put(any.pe(), members.representedHost(any.pe())));
      hosts = present;
    }
  }

  @Override
  public synchronized void open() {
    isOpen = true;
  }

  @Override
  public synchronized void update(List<Member> members, boolean suspectsLoss) {
    if (!isOpen) {
      return;
    }
    servedAt = hasLease.getAsBoolean() ? System.currentTimeMillis() : servedAt;
    boolean serves = servedAt > 0 && !suspectsLoss;
    OpenJobNotice own = new OpenJobNotice(jobId, serves ? Long.MAX_VALUE : servedAt, hosts);
    publish(Sections.join(member.info(), own.info()));
    if (!serves) {
      Stream.concat(Stream.of(own), rendezvous.notices().stream().map(OpenJobNotice::of))
          .max(OpenJobNotice.BY_RANK)
          .filter(best -> !best.job().equals(jobId))
          .ifPresent(_ -> giveWay.accept("has no majority and has found another job of its name"));
    }
  }

  @Override
  public synchronized void close() {
    isOpen = false;
    publish(Map.of());
  }

  private void publish(Map<String, String> info) {
    if (!info.equals(published)) {
      published = info;
      rendezvous.announce(info);
    }
  }
}
