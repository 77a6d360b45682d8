package io.jshmem.control.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.control.Fakes;
import io.jshmem.control.Round;
import io.jshmem.runtime.pe.FailurePolicy;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.Routes;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Job;
import io.jshmem.spi.Region;
import io.jshmem.spi.Rendezvous;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** PE 0 of three changes its routes. */
@Timeout(20)
final class RoutePlanTest {
  private final FakeSpml shm = new FakeSpml("shm");
  private final FakeSpml rdma = new FakeSpml("rdma");
  private final FakeSpml tcp = new FakeSpml("tcp");
  private final Map<String, String> settings = new HashMap<>(Map.of("job.size", "3"));
  private final MemorySegment memory = Arena.ofAuto().allocate(4096, 64);
  private final List<Object> givenUp = new ArrayList<>();
  private final Routes routes =
      new Routes(Fakes.job(settings), pe -> Optional.of(memory).filter(_ -> pe == 0), null);
  private final TransportRegistry registry =
      new TransportRegistry(
          Fakes.job(settings), job -> Fakes.stub(Region.class, Map.of("job", job)), _ -> {});
  private boolean isOneHost;

  @Test
  void startsNoNetworkWhereMappingsReachEveryPe() {
    isOneHost = true;
    shm.givesMappings = true;
    RoutePlan plan = plan(true, shm, tcp);
    assertThat(plan.start()).containsEntry(Round.MAPPED_ONLY, "shm").doesNotContainKey("spml.tcp");
    assertThat(tcp.starts).isZero();

    assertThat(plan.startAll())
        .containsKeys("spml.shm", "spml.tcp")
        .doesNotContainKey(Round.MAPPED_ONLY);
    assertThat(shm.starts).isOne();
  }

  @Test
  void startsEveryTransportAcrossHostsExceptOneThatCannotEncrypt() {
    shm.givesMappings = true;
    rdma.needsTrustedNetwork = true;
    assertThat(plan(true, shm, rdma, tcp).start())
        .containsKeys("spml.shm", "spml.tcp")
        .doesNotContainKeys("spml.rdma", Round.MAPPED_ONLY);
    assertThat(rdma.starts).isZero();
  }

  @Test
  void givesEachPeerItsBestRouteButOnlyAtTheCommit() {
    RoutePlan plan = plan(true, rdma, tcp);
    plan.connect(List.of(plan.start(), FakeSpml.info(rdma, tcp), FakeSpml.info(tcp)), false);
    plan.probe(Duration.ofSeconds(5));
    assertThat(routesOfPeers()).containsExactly("none", "none");
    assertThat(plan.commit()).isEqualTo(2);
    assertThat(routesOfPeers()).containsExactly("rdma", "tcp");
  }

  @Test
  void aNewJobTakesTheNextBestTransportButARunningJobRefuses() {
    rdma.canStart = false;
    swapTo(true, rdma, tcp);
    assertThat(routesOfPeers()).containsOnly("tcp");
    assertThatThrownBy(plan(true, rdma, tcp)::start).hasMessage("rdma did not start: no device");
  }

  @Test
  void saysWhyNoTransportIsLeft() {
    tcp.canStart = false;
    assertThatThrownBy(plan(true, tcp)::start)
        .hasMessage("no spml component is left: tcp did not start: no device");
  }

  @Test
  void namesTheTransportsOfBothEndsIfTheyShareNone() {
    RoutePlan plan = plan(true, rdma);
    List<Map<String, String>> infos =
        List.of(plan.start(), FakeSpml.info(tcp), FakeSpml.info(rdma));
    assertThatThrownBy(() -> plan.connect(infos, false))
        .hasMessageStartingWith("no transport reaches PE 1: this PE has [rdma] and that one [tcp]");
  }

  @Test
  void aRouteThatFailsItsProbeIsAnErrorOnlyInAStrictPlan() {
    rdma.health = Endpoint.Health.BROKEN;
    assertThatThrownBy(() -> swapTo(true, rdma, tcp))
        .hasMessageStartingWith("rdma does not reach PE");
    swapTo(false, rdma, tcp);
    assertThat(routesOfPeers()).containsOnly("tcp");
  }

  @Test
  void aCommittedPlanStopsTheOldTransport() {
    swapTo(true, tcp);
    swapTo(true, rdma);
    assertThat(routesOfPeers()).containsOnly("rdma");
    assertThat(tcp.stops).isOne();
    assertThat(rdma.stops).isZero();
  }

  @Test
  void anAbortedPlanStopsOnlyWhatItHasStarted() {
    swapTo(true, tcp);
    connect(true, rdma, tcp).finish();
    assertThat(routesOfPeers()).containsOnly("tcp");
    assertThat(rdma.abandoned).hasSize(2);
    assertThat(rdma.stops).isOne();
    assertThat(tcp.stops).isZero();
  }

  @Test
  void restartsATransportOnlyIfItsOwnSettingsChange() {
    swapTo(true, tcp);
    settings.put("spml.rdma.port", "1");
    assertThat(swapTo(true, tcp)).isZero();
    settings.put("spml.tcp.port", "1");
    assertThat(swapTo(true, tcp)).isEqualTo(2);
    assertThat(tcp.starts).isEqualTo(2);
    assertThat(tcp.stops).isOne();
  }

  @Test
  void restartsATransportThatCannotFenceAFailedPe() {
    rdma.canFence = false;
    swapTo(true, rdma, tcp);
    registry.fenceFailed();
    assertThat(registry.hasUnfenced()).isTrue();
    swapTo(false, rdma, tcp);
    assertThat(registry.hasUnfenced()).isFalse();
    assertThat(rdma.starts).isEqualTo(2);
    assertThat(tcp.starts).isOne();
  }

  @Test
  void givesUpAPeerThatWasMissingFromTheChange() {
    swapTo(true, tcp);
    RoutePlan plan = plan(true, rdma);
    plan.connect(List.of(plan.start(), FakeSpml.info(rdma), Map.of()), false);
    plan.commit();
    assertThat(givenUp).containsExactly(2);
  }

  @Test
  void givesUpThePeersThatARestartedTransportDoesNotReach() {
    rdma.canFence = false;
    swapTo(true, rdma);
    registry.fenceFailed();
    rdma.health = Endpoint.Health.UNKNOWN;
    RoutePlan plan = connect(false, rdma);
    plan.giveUpUnreachable();
    assertThat(givenUp).isEmpty();

    plan.probe(Duration.ZERO);
    plan.giveUpUnreachable();
    assertThat(givenUp).containsExactlyInAnyOrder(1, 2);
  }

  @Test
  void restartsRdmaOnlyWhenSpmlChangesTheNetworksThatItMayUse() {
    rdma.needsTrustedNetwork = true;
    for (String spml : List.of("rdma", "shm,rdma", "rdma")) {
      settings.put("spml", spml);
      swapTo(true, rdma);
    }
    assertThat(rdma.starts).isOne();

    settings.put("spml", "rdma,tcp");
    swapTo(true, rdma, tcp);
    assertThat(rdma.starts).isEqualTo(2);
  }

  /** Returns how many routes have changed. */
  private int swapTo(boolean strict, FakeSpml... components) {
    RoutePlan plan = connect(strict, components);
    try {
      plan.probe(Duration.ofSeconds(5));
      return plan.commit();
    } finally {
      plan.finish();
    }
  }

  private RoutePlan connect(boolean strict, FakeSpml... components) {
    RoutePlan plan = plan(strict, components);
    plan.connect(Collections.nCopies(3, plan.start()), false);
    return plan;
  }

  private RoutePlan plan(boolean strict, FakeSpml... components) {
    Job job = Fakes.job(settings);
    return new RoutePlan(
        new RoutePlan.Context(
            routes,
            MembershipView.atStart(job, new int[job.size()]),
            Fakes.stub(FailurePolicy.class, Map.of("giveUp", Fakes.recordInto(givenUp, 0))),
            registry,
            pe -> Optional.of(memory).filter(_ -> isOneHost || pe == 0),
            Fakes.stub(Rendezvous.class, Map.of())),
        job,
        List.of(components),
        strict);
  }

  private List<String> routesOfPeers() {
    return routes.all().skip(1).map(peer -> peer.switcher().epoch().origin().transport()).toList();
  }
}
