package io.jshmem.spml.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.ShmemException;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.support.Sockets;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which addresses a PE listens on, and how a peer finds the one that works. */
@Timeout(120)
final class ReachabilityTest {
  private static final List<InterfaceFilter.Local> HOST =
      List.of(
          local("docker0", "172.17.0.1"),
          local("eth0", "10.1.2.3"),
          local("eth0", "fe80::1"),
          local("lo", "127.0.0.1"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      eth0                  | 10.1.2.3
      10.1.0.0/16 , docker0 | 10.1.2.3 172.17.0.1
      ^ docker0             | 127.0.0.1 10.1.2.3
      0.0.0.0/0,^10.0.0.0/8 | 127.0.0.1 172.17.0.1
      """)
  void interfacesAreChosenByNameOrSubnet(String text, String addresses) throws IOException {
    assertThat(InterfaceFilter.parse(text).among(HOST))
        .map(InetAddress::getHostAddress)
        .containsExactly(addresses.split(" ", -1));
  }

  @ParameterizedTest
  @CsvSource({
    "untrusted, '',    192.0.2.1, false",
    "untrusted, '',    127.0.0.1, true",
    "untrusted, false, 192.0.2.1, true",
    "trusted,   '',    192.0.2.1, true",
    "trusted,   true,  192.0.2.1, false",
    "trusted,   true,  127.0.0.1, false"
  })
  void aPeWithoutTlsIsReachedOnlyWhereTheSettingsAllowIt(
      String network, String tls, String host, boolean isReached) {
    try (TcpTestPe source =
        new TcpTestPe(0, "secret", Map.of("job.network", network, "spml.tcp.tls", tls))) {
      // Nothing is dialled before a route's first use.
      InetSocketAddress socket = new InetSocketAddress(InetAddress.ofLiteral(host), 1);
      TcpAddress plain =
          new TcpAddress("token", TcpAddress.thisHost(), TcpAddress.NONE, List.of(socket));
      assertThat(source.transport.connect(1, plain.text()).isPresent()).isEqualTo(isReached);
    }
  }

  @Test
  void aBadChoiceOfInterfacesNamesTheCure() {
    assertThatThrownBy(() -> InterfaceFilter.parse("10.0.0.0/33"))
        .hasMessageContaining("found '10.0.0.0/33'");
    assertThatThrownBy(() -> InterfaceFilter.parse("ib0").among(HOST))
        .hasMessageContaining("choose among [docker0 172.17.0.1");
  }

  @Test
  void unconfiguredItListensOnLoopbackAloneAndALonePutArrives() {
    try (TcpTestPe target = new TcpTestPe(1);
        TcpTestPe source = new TcpTestPe(0)) {
      assertThat(target.address().sockets())
          .allMatch(socket -> socket.getAddress().isLoopbackAddress());
      source.to(target).store(8, 8, 5);
      TcpTestPe.await(() -> target.word(8) == 5);
    }
  }

  @Test
  void anAddressThatSwallowsPacketsIsPassedOver() throws IOException {
    List<SocketChannel> fillers = new ArrayList<>();
    try (TcpTestPe target = new TcpTestPe(1);
        TcpTestPe source = new TcpTestPe(0);
        ServerSocket hole = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      // With its backlog full, the kernel drops further attempts without a word.
      for (int count = 0; count < 4; count++) {
        fillers.add(SocketChannel.open());
        fillers.getLast().configureBlocking(false);
        fillers.getLast().connect(hole.getLocalSocketAddress());
      }
      Endpoint route =
          source.to(target, (InetSocketAddress) hole.getLocalSocketAddress(), target.socket());
      assertThat(route.load(0, 8)).isZero();
      assertThat(source.troubles).hasValue(0);
    } finally {
      fillers.forEach(Sockets::closeQuietly);
    }
  }

  @Test
  void aPeListensOnlyOnTheGivenPorts() {
    try (TcpTestPe first = new TcpTestPe(0)) {
      Map<String, String> taken =
          Map.of("spml.tcp.ports", Integer.toString(first.socket().getPort()));
      assertThatThrownBy(() -> new TcpTestPe(1, "secret", taken).close())
          .isInstanceOf(ShmemException.class)
          .hasMessageContaining("spml.tcp.ports");
    }
  }

  @Test
  void anAbandonedRouteThrowsItsFirstCauseFromEveryCall() {
    try (TcpTestPe target = new TcpTestPe(1);
        TcpTestPe source = new TcpTestPe(0)) {
      Endpoint route = source.to(target);
      route.load(0, 8);
      route.abandon(() -> new IllegalStateException("first"));
      route.abandon(() -> new IllegalStateException("second"));
      MemorySegment data = MemorySegment.ofArray(new long[1]);
      for (Runnable call :
          List.<Runnable>of(
              () -> route.put(0, data),
              () -> route.startGet(0, data),
              () -> route.store(0, 8, 1),
              () -> route.load(0, 8),
              () -> route.wake(true),
              route::fence,
              route::quiet)) {
        assertThatThrownBy(call::run).hasMessage("first");
      }
      assertThat(route.health()).isEqualTo(Endpoint.Health.BROKEN);
    }
  }

  @Test
  void aPeThatNoLongerListensIsDead() {
    try (TcpTestPe source = new TcpTestPe(0)) {
      Endpoint route;
      try (TcpTestPe target = new TcpTestPe(1)) {
        route = source.to(target);
        route.load(0, 8);
      }
      TcpTestPe.await(() -> route.health() == Endpoint.Health.DEAD);
      assertThat(source.troubles).hasValue(1);
    }
  }

  private static InterfaceFilter.Local local(String name, String address) {
    return new InterfaceFilter.Local(name, InetAddress.ofLiteral(address));
  }
}
