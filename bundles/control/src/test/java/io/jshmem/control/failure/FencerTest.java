package io.jshmem.control.failure;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.control.Fakes;
import io.jshmem.control.MemberId;
import io.jshmem.control.routing.Transports;
import io.jshmem.runtime.memory.LivenessLocks;
import io.jshmem.runtime.memory.PrivateLayout;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.FencingTable;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.Routes;
import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import io.jshmem.spi.SpmlComponent;
import io.jshmem.spi.Transport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** PE 0 of two, which runs one transport, fences PE 1. */
final class FencerTest {
  private static final MemberId FIRST = new MemberId(1, 0);

  @TempDir Path folder;

  private Regions regions;
  private FencingTable table;
  private Fencer fencer;
  private boolean canFence = true;
  private int refusals;

  @BeforeEach
  void start() {
    Job job = job(0);
    regions = regionsOf(job);
    Routes routes = new Routes(job, regions::mapping, null);
    MembershipView members = MembershipView.atStart(job, new int[job.size()]);
    table =
        new FencingTable(
            0, routes, members, new PrivateLayout(regions.layout().privateStart(), 2, 0, 0));
    Transports transports =
        new Transports(
            new LocalPe(job, routes, null, null, members, null, table),
            routes,
            members,
            null,
            null,
            regions,
            Fakes.stub(Rendezvous.class, Map.of()));
    Function<Object[], Boolean> refuse =
        _ -> {
          refusals++;
          return canFence;
        };
    Transport transport =
        Fakes.stub(Transport.class, Map.of("address", "here", "fenceRefused", refuse));
    SpmlComponent component =
        Fakes.stub(SpmlComponent.class, Map.of("name", "fake", "open", transport));
    transports.plan(job, List.of(component), true).startAll();
    fencer = new Fencer(0, table, transports, regions);
  }

  @AfterEach
  void stop() throws IOException {
    regions.close();
  }

  @Test
  void hasTheTransportsRefuseAFailedMemberOnceAndRecordsIt() {
    assertThat(fencer.isRefused(FIRST)).isFalse();
    for (int tick = 0; tick < 3; tick++) {
      fencer.fence(FIRST);
      assertThat(fencer.isRefused(FIRST)).isTrue();
      assertThat(isRecorded(FIRST)).isTrue();
    }
    assertThat(refusals).isOne();
  }

  @Test
  void recordsNothingWhileATransportCouldNotFence() {
    canFence = false;
    fencer.fence(FIRST);
    fencer.fence(FIRST);
    assertThat(fencer.isRefused(FIRST)).isTrue();
    assertThat(isRecorded(FIRST)).isFalse();
    assertThat(refusals).isOne();
  }

  @Test
  void recordsASameHostPeerOnlyOnceItHasUnmapped() throws IOException {
    try (Regions peer = regionsOf(job(1))) {
      regions.mapPeers(List.of(regions.info(), peer.info()));
      fencer.fence(FIRST);
      assertThat(fencer.isRefused(FIRST)).isTrue();
      assertThat(isRecorded(FIRST)).isFalse();
    }
    fencer.fence(FIRST);
    assertThat(isRecorded(FIRST)).isTrue();
  }

  @Test
  void fencesEachIncarnationAnew() {
    MemberId second = new MemberId(1, 1);
    fencer.fence(FIRST);
    assertThat(fencer.isRefused(second)).isFalse();
    assertThat(isRecorded(second)).isFalse();
    fencer.fence(second);
    assertThat(isRecorded(second)).isTrue();
    assertThat(refusals).isEqualTo(2);
  }

  @Test
  void leavesTheTransportsAloneForAMemberThatIsInTheTableAlready() {
    table.add(FIRST.pe(), FIRST.incarnation());
    fencer.fence(FIRST);
    assertThat(fencer.isRefused(FIRST)).isTrue();
    assertThat(refusals).isZero();
  }

  private boolean isRecorded(MemberId id) {
    return table.isFencedAt(0, id.pe(), id.incarnation());
  }

  private Job job(int pe) {
    return Fakes.job(
        Map.of(
            "job.size",
            "2",
            "job.pe",
            Integer.toString(pe),
            "memheap.directory",
            folder.toString()));
  }

  private static Regions regionsOf(Job job) {
    Regions created = new Regions(job, Optional.empty(), Optional.of(new LivenessLocks()));
    created.create(1);
    return created;
  }
}
