package io.jshmem.control.routing;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.control.Fakes;
import io.jshmem.runtime.route.RouteEpoch;
import io.jshmem.spi.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

final class TransportTableTest {
  private final FakeSpml rdma = new FakeSpml("rdma");
  private final FakeSpml tcp = new FakeSpml("tcp");
  private final List<RunningTransport> running = List.of(start(rdma), start(tcp));

  @Test
  void choosesTheBestTransportThatThePeerHasToo() {
    assertThat(choice(table(false, rdma, tcp))).contains("rdma");
    assertThat(choice(table(false, tcp))).contains("tcp");
    assertThat(choice(table(false, new FakeSpml("other")))).isEmpty();
  }

  @Test
  void skipsATransportThatTheFilterRejects() {
    assertThat(
            table(false, rdma, tcp)
                .choose(0, RouteEpoch.none(), each -> !each.name().equals("rdma"))
                .map(epoch -> epoch.origin().transport()))
        .contains("tcp");
  }

  @Test
  void keepsThePresentRouteUntilThePeersAddressChanges() {
    TransportTable table = table(false, tcp);
    RouteEpoch present = table.choose(0, RouteEpoch.none(), _ -> true).orElseThrow();
    assertThat(table.choose(0, present, _ -> true)).containsSame(present);
    assertThat(
            table
                .withInfo(0, Map.of("spml.tcp", "moved"))
                .choose(0, present, _ -> true)
                .map(epoch -> epoch.origin().address()))
        .contains("moved");
  }

  @Test
  void closesARouteWithoutTheAtomicsThatAreNeededAndSaysWhy() {
    rdma.hasAtomics = false;
    assertThat(choice(table(false, rdma, tcp))).contains("rdma");
    List<String> remarks = new ArrayList<>();
    assertThat(
            table(true, rdma, tcp)
                .choose(0, RouteEpoch.none(), _ -> true, remarks)
                .map(epoch -> epoch.origin().transport()))
        .contains("tcp");
    assertThat(remarks).containsExactly("rdma has no atomics of its own; set atomic=basic");
    assertThat(rdma.abandoned).hasSize(1);
  }

  @Test
  void neverClosesThePresentRoute() {
    rdma.hasAtomics = false;
    RouteEpoch present = table(false, rdma).choose(0, RouteEpoch.none(), _ -> true).orElseThrow();
    assertThat(table(true, rdma).choose(0, present, _ -> true)).isEmpty();
    assertThat(rdma.abandoned).isEmpty();
  }

  private TransportTable table(boolean needsAtomics, FakeSpml... ofPeer) {
    return new TransportTable(running, List.of(FakeSpml.info(ofPeer)), needsAtomics, false);
  }

  private static Optional<String> choice(TransportTable table) {
    return table.choose(0, RouteEpoch.none(), _ -> true).map(epoch -> epoch.origin().transport());
  }

  private static RunningTransport start(FakeSpml component) {
    return RunningTransport.start(
        component, Fakes.stub(Region.class, Map.of("job", Fakes.job(Map.of()))));
  }
}
