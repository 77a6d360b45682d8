package io.jshmem.spi.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class PortRangeTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @ParameterizedTest
  @CsvSource({
    "'', 0, 0",
    "' ', 0, 0",
    "7000, 7000, 7000",
    "' 7000 - 7063 ', 7000, 7063",
    "1-65535, 1, 65535"
  })
  void aPortARangeOrNothingIsAccepted(String text, int first, int last) {
    assertThat(PortRange.parse(text)).isEqualTo(new PortRange(first, last));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"0", "65536", "9-8", "7000-", "-1", "1-2-3", "7000,7001", "http", "99999999999"})
  void anythingElseIsRefusedWithAnExample(String text) {
    assertThatThrownBy(() -> PortRange.parse(text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("7000-7063");
  }

  @Test
  void aTakenPortIsSkipped() throws IOException {
    try (ServerSocketChannel taken = PortRange.parse("").listen(LOOPBACK, 1, "")) {
      int port = port(taken);
      try (ServerSocketChannel next = new PortRange(port, 65_535).listen(LOOPBACK, 1, "")) {
        assertThat(port(next)).isGreaterThan(port);
        assertThat(next.isBlocking()).isFalse();
        assertThat(next.socket().getInetAddress()).isEqualTo(LOOPBACK);
      }
    }
  }

  @Test
  void aFullRangeNamesItsPortsAndTheSetting() throws IOException {
    try (ServerSocketChannel taken = PortRange.parse("").listen(LOOPBACK, 1, "")) {
      int port = port(taken);
      assertThatThrownBy(() -> new PortRange(port, port).listen(LOOPBACK, 1, "my.ports"))
          .isInstanceOf(IOException.class)
          .hasMessageContainingAll("from " + port + " to " + port, "check my.ports");
    }
  }

  private static int port(ServerSocketChannel channel) throws IOException {
    return ((InetSocketAddress) channel.getLocalAddress()).getPort();
  }
}
