package io.jshmem.spml.tcp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TcpAddressTest {
  private static final TcpAddress ADDRESS =
      new TcpAddress(
          "c0ffee",
          "host",
          TcpAddress.NONE,
          List.of(
              new InetSocketAddress(InetAddress.ofLiteral("192.0.2.1"), 7000),
              new InetSocketAddress(InetAddress.ofLiteral("2001:db8::1"), 7001)));

  @Test
  void itsTextHasBothFamiliesAndALogShowsNoToken() {
    assertThat(TcpAddress.parse(ADDRESS.text())).hasValue(ADDRESS);
    assertThat(ADDRESS.toString()).doesNotContain("c0ffee");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "192.0.2.1", "192.0.2.1:", "192.0.2.1:65536", "name:1"})
  void aMalformedSocketMakesItNoAddress(String socket) {
    assertThat(TcpAddress.parse("tcp1 token host - " + socket)).isEmpty();
  }

  @Test
  void aDamagedTextIsParsedOrRefusedAndCausesNoError() {
    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < 2000; round++) {
      String text =
          new String(MemoryStream.mutate(ADDRESS.text().getBytes(ISO_8859_1), random), ISO_8859_1);
      refused += TcpAddress.parse(text).isEmpty() ? 1 : 0;
    }
    assertThat(refused).isBetween(500, 1999);
  }
}
