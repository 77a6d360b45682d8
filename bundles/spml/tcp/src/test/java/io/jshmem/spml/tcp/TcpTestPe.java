package io.jshmem.spml.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Transport;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A region with a running transport, which listens on loopback. */
final class TcpTestPe extends TestRegion implements AutoCloseable {
  final Transport transport;

  TcpTestPe(int pe) {
    this(pe, "secret", Map.of());
  }

  TcpTestPe(int pe, String secret, Map<String, String> parameters) {
    this(pe, secret, parameters, DATA);
  }

  TcpTestPe(int pe, String secret, Map<String, String> parameters, long dataBytes) {
    super(pe, secret, parameters, dataBytes);
    transport = new TcpComponent().open(this);
  }

  static void await(BooleanSupplier condition) {
    long deadline = System.nanoTime() + Duration.ofMinutes(1).toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(deadline - System.nanoTime()).as("the time left to wait").isPositive();
      LockSupport.parkNanos(1_000_000);
    }
  }

  TcpAddress address() {
    return TcpAddress.parse(transport.address()).orElseThrow();
  }

  InetSocketAddress socket() {
    return address().sockets().getFirst();
  }

  Endpoint to(TcpTestPe target) {
    return to(target, target.socket());
  }

  /** Returns a route that looks for the target at these sockets. */
  Endpoint to(TcpTestPe target, InetSocketAddress... sockets) {
    TcpAddress real = target.address();
    TcpAddress told =
        new TcpAddress(real.token(), real.host(), real.fingerprint(), List.of(sockets));
    return (Endpoint) transport.connect(target.pe(), told.text()).orElseThrow();
  }

  @Override
  public void close() {
    transport.close();
  }
}
