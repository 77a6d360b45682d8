package io.jshmem.spml.tcp;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.Endpoint;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Whatever arrives on a PE's port, only an authenticated peer touches its memory, and it serves on.
 */
@Timeout(120)
final class AuthenticationTest {
  private static final Map<String, String> SHORT_TIMEOUT = Map.of("spml.tcp.timeout", "1s");

  private final TcpTestPe target = new TcpTestPe(1, "secret", SHORT_TIMEOUT);
  private final TcpTestPe source = new TcpTestPe(0);

  @AfterEach
  void thePeStillServes() {
    try (target;
        source) {
      Endpoint route = source.to(target);
      route.store(0, 8, 42);
      assertThat(route.load(0, 8)).isEqualTo(42);
    }
  }

  @Test
  void garbageIsDropped() throws IOException {
    Random random = new Random(1);
    for (int attempt = 0; attempt < 100; attempt++) {
      byte[] garbage = new byte[TcpHandshake.HELLO_BYTES + random.nextInt(5000)];
      random.nextBytes(garbage);
      try (Socket socket = connect()) {
        socket.getOutputStream().write(garbage);
        awaitDrop(socket);
      }
    }
    assertUntouched();
  }

  @Test
  void silentConnectionsAreDroppedAndKeepNoPeerOut() throws IOException {
    List<Socket> silent = new ArrayList<>();
    for (int count = 0; count < 2 * TcpServer.MAX_UNAUTHENTICATED; count++) {
      silent.add(connect());
    }
    assertThat(source.to(target).load(0, 8)).isZero();
    for (Socket socket : silent) {
      try (socket) {
        awaitDrop(socket);
      }
    }
  }

  @Test
  void aPeWithAnotherSecretIsRefused() {
    try (TcpTestPe outsider = new TcpTestPe(0, "guess", SHORT_TIMEOUT)) {
      Endpoint route = outsider.to(target);
      route.store(0, 8, 1);
      TcpTestPe.await(() -> route.health() == Endpoint.Health.BROKEN);
      assertUntouched();
    }
  }

  @Test
  void aReplayedHelloIsRefused() throws IOException {
    byte[] hello;
    try (Socket socket = connect()) {
      hello = authenticate(socket, 1);
    }
    try (Socket socket = connect()) {
      socket
          .getOutputStream()
          .write(
              ByteBuffer.allocate(hello.length + 32)
                  .order(ByteOrder.LITTLE_ENDIAN)
                  .put(hello)
                  .putLong(Frame.head(Frame.STORE, 8))
                  .putLong(1)
                  .putLong(0)
                  .putLong(7)
                  .array());
      awaitDrop(socket);
    }
    assertUntouched();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theSecretNeverCrossesTheWireAndWithTlsNorDoesTheData(boolean tls) throws IOException {
    Map<String, String> parameters = Map.of("spml.tcp.tls", Boolean.toString(tls));
    try (TcpTestPe far = new TcpTestPe(1, "open sesame", parameters);
        TcpTestPe near = new TcpTestPe(0, "open sesame", parameters);
        CuttingProxy tap = new CuttingProxy(far.socket(), () -> Long.MAX_VALUE)) {
      Endpoint route = near.to(far, tap.socket());
      route.put(0, MemorySegment.ofArray("a payload".getBytes(UTF_8)));
      route.quiet();
      assertThat(tap.recorded()).doesNotContain("sesame", far.address().token());
      assertThat(tap.recorded().contains("a payload")).isEqualTo(!tls);
    }
  }

  /** The frames are mostly right, so that they get past the first check. */
  @Test
  void fuzzedFramesOfAnAuthenticatedPeerEndOnlyTheirConnection() throws IOException {
    Random random = new Random(2);
    long size = target.memory().byteSize();
    long[] offsets = {0, 1, 8, 4096, -1, -8, size - 4, size, Long.MAX_VALUE - 7, Long.MIN_VALUE};
    int[] lengths = {
      0, 1, 8, 100, -1, -8, Frame.MAX_PAYLOAD + 1, Integer.MAX_VALUE, Integer.MIN_VALUE
    };
    for (int session = 1; session <= 50; session++) {
      ByteBuffer frames = ByteBuffer.allocate(4096).order(ByteOrder.LITTLE_ENDIAN);
      for (int sequence = 1; sequence < 10; sequence++) {
        long head =
            Frame.head(
                random.nextInt(12),
                random.nextInt(4) == 0 ? random.nextInt(256) : 8,
                random.nextInt(18),
                random.nextInt(80),
                lengths[random.nextInt(lengths.length)]);
        int end = frames.position() + Math.clamp(Frame.bytes(head), Frame.HEADER_BYTES, 200);
        frames
            .putLong(random.nextInt(20) == 0 ? random.nextLong() : head)
            .putLong(random.nextInt(20) == 0 ? random.nextLong() : sequence)
            .putLong(offsets[random.nextInt(offsets.length)])
            .putLong(random.nextLong())
            .position(end);
      }
      try (Socket socket = connect()) {
        authenticate(socket, session);
        socket.getOutputStream().write(frames.array());
        awaitDrop(socket);
      }
    }
    MemorySegment unnamed = target.memory().asSlice(8192, TcpTestPe.DATA - 8192);
    assertThat(unnamed.toArray(JAVA_LONG)).containsOnly(0);
    assertThat(target.crashes).isEmpty();
  }

  private Socket connect() throws IOException {
    Socket socket = new Socket(target.socket().getAddress(), target.socket().getPort());
    socket.setSoTimeout(60_000);
    return socket;
  }

  /** Authenticates a connection as PE 0, and returns the hello that it sent. */
  private byte[] authenticate(Socket socket, long session) throws IOException {
    TcpHandshake handshake = new TcpHandshake(source, target.address().token());
    byte[] hello =
        handshake.hello(
            socket.getInputStream().readNBytes(TcpHandshake.CHALLENGE_BYTES),
            new TcpHandshake.Hello(new SessionSlot(0, 0, 0, 0), 1, session));
    socket.getOutputStream().write(hello);
    assertThat(
            handshake
                .readWelcome(socket.getInputStream().readNBytes(TcpHandshake.WELCOME_BYTES))
                .stateOffset())
        .isPositive();
    return hello;
  }

  private void assertUntouched() {
    assertThat(target.memory().asSlice(0, TcpTestPe.DATA).toArray(JAVA_LONG)).containsOnly(0);
  }

  /** Fails with a time-out if the PE keeps the connection. */
  private static void awaitDrop(Socket socket) throws IOException {
    try {
      socket.getInputStream().transferTo(OutputStream.nullOutputStream());
    } catch (SocketException _) {
      // A reset is a drop too.
    }
  }
}
