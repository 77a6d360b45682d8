package io.jshmem.consensus.raft;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.spi.support.PortRange;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TcpNetworkTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final byte[] KEY = bytes("the job's key");

  private final List<AutoCloseable> resources = new CopyOnWriteArrayList<>();

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable resource : resources) {
      resource.close();
    }
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(t -> t.getName().equals("jshmem-raft"));
  }

  @Test
  void messagesOfAnySizeArriveWholeAndInOrder() throws IOException {
    Network a = open();
    Network b = open();
    Random random = new Random(1);
    List<byte[]> messages = new ArrayList<>();
    for (int size = RecordCipher.MAX_PLAIN_BYTES - 12;
        size < RecordCipher.MAX_PLAIN_BYTES;
        size++) {
      messages.addAll(List.of(new byte[size], new byte[0], new byte[random.nextInt(9)]));
    }
    messages.add(new byte[10 << 20]);
    messages.forEach(random::nextBytes);
    messages.forEach(message -> send(a, b.address(), message));
    for (byte[] message : messages) {
      Network.Packet packet = next(b);
      assertThat(packet.sender()).isEqualTo(a.address());
      assertThat(packet.bytes()).isEqualTo(message);
    }
  }

  @Test
  void messagesThatAreHeldBackArriveInOrderWithoutAnotherCallAndBeforeAClose() throws IOException {
    Network a = open();
    Network b = open();
    for (byte i = 0; i < 50; i++) {
      send(a, b.address(), new byte[] {i});
      assertThat(next(b).bytes()).containsExactly(i);
      send(a, b.address(), new byte[0]);
      a.sendLater(b.address(), new byte[] {i, i});
      a.flush();
      if (i == 49) {
        a.close();
      }
      assertThat(next(b).bytes()).isEmpty();
      assertThat(next(b).bytes()).containsExactly(i, i);
    }
  }

  @Test
  void aClosedNodeIsSeenToHaveEndedAndItsLastMessageArrives() throws IOException {
    Network a = open();
    Network b = open();
    deliver(a, b.address(), b, "first");
    deliver(b, a.address(), a, "first");
    assertThat(b.hasEnded(a.address())).isFalse();
    send(a, b.address(), bytes("last"));
    a.close();
    await(() -> b.hasEnded(a.address()));
    await(() -> new String(next(b).bytes(), ISO_8859_1).equals("last"));
  }

  @Test
  void resetsAndRefusalsAloneAreNoEnd() throws IOException {
    Network a = open();
    Network b = open();
    Proxy toB = new Proxy(b);
    deliver(a, toB.address, b, "first");
    // Now a's stream is reset and its port refuses, as a firewall could make it seem.
    toB.close();
    a.close();
    await(
        () -> {
          send(b, a.address(), bytes("anybody?"));
          return b.refuses(a.address());
        });
    assertThat(b.hasEnded(a.address())).isFalse();
  }

  @Test
  void anotherNodeOnTheSamePortAndAnotherJobAreRefused() throws IOException {
    Network a = open();
    Network b = open();
    Network otherJob = open(bytes("another key"), "");
    String predecessor = new RaftAddress(socket(b), "0".repeat(32)).text();
    send(a, predecessor, bytes("for another"));
    send(otherJob, b.address(), bytes("from another"));
    send(a, "no address", bytes("for nobody"));
    await(() -> a.refuses(predecessor) && otherJob.refuses(b.address()));
    assertThat(a.refuses("no address")).isTrue();
    assertThat(b.receive()).isNull();
  }

  @Test
  void unauthenticatedClientsGetNothingAndHoldNobodyUp() throws IOException {
    Network a = open();
    Network b = open();
    for (int i = 0; i < Acceptor.MAX_UNAUTHENTICATED + 20; i++) {
      connect(socket(b));
    }
    Socket talker = connect(socket(b));
    talker.getOutputStream().write(new byte[RaftHandshake.BYTES]);
    assertThat(talker.getInputStream().read()).isEqualTo(-1);
    deliver(a, b.address(), b, "hello");
  }

  @Test
  void aRecordingShowsNothingAndCannotBePlayedAgain() throws IOException {
    Network a = open();
    Network b = open();
    Proxy toB = new Proxy(b);
    send(a, toB.address, bytes("a private text"));
    next(b);
    String recording = toB.recording.toString(ISO_8859_1);
    assertThat(recording)
        .doesNotContain("private", RaftAddress.parse(a.address()).token())
        .doesNotContain(RaftAddress.parse(b.address()).token());
    Socket player = connect(socket(b));
    player.getOutputStream().write(bytes(recording));
    assertThatThrownBy(() -> player.getInputStream().readAllBytes()).hasMessageContaining("reset");
    assertThat(b.receive()).isNull();
  }

  @Test
  void aConnectionThatSwallowsEverythingIsReplaced() throws IOException {
    Network a = open();
    Network b = open();
    Proxy toB = new Proxy(b);
    deliver(a, toB.address, b, "first");
    toB.swallowed.addAll(toB.sockets);
    await(
        () -> {
          a.reconnect(toB.address);
          send(a, toB.address, bytes("second"));
          Network.Packet packet = b.receive();
          return packet != null && new String(packet.bytes(), ISO_8859_1).equals("second");
        });
    assertThat(b.hasEnded(a.address())).isFalse();
  }

  @Test
  void aRangeWithoutAFreePortNamesTheParameter() throws IOException {
    String taken = Integer.toString(socket(open()).getPort());
    assertThatThrownBy(() -> open(KEY, taken))
        .hasMessageContainingAll(taken, "consensus.raft.ports");
  }

  private Network open() throws IOException {
    return open(KEY, "");
  }

  private Network open(byte[] key, String ports) throws IOException {
    Network network = TcpNetwork.open(LOOPBACK, PortRange.parse(ports), key, () -> {}, () -> {});
    resources.add(network);
    return network;
  }

  private Socket connect(InetSocketAddress address) throws IOException {
    Socket socket = new Socket(address.getAddress(), address.getPort());
    resources.add(socket);
    return socket;
  }

  private static InetSocketAddress socket(Network network) {
    return RaftAddress.parse(network.address()).socket();
  }

  private static void send(Network from, String address, byte[] message) {
    from.send(address, message);
    from.flush();
  }

  private static void deliver(Network from, String address, Network to, String text) {
    await(
        () -> {
          send(from, address, bytes(text));
          return to.receive() != null;
        });
  }

  private static Network.Packet next(Network network) {
    Network.Packet[] packet = {null};
    await(() -> (packet[0] = network.receive()) != null);
    return packet[0];
  }

  private static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertThat(Thread.currentThread().isInterrupted()).isFalse();
      LockSupport.parkNanos(2_000_000);
    }
  }

  private static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }

  /** Stands between a sender and a node. It resets its connections when it is closed. */
  private final class Proxy implements AutoCloseable {
    final String address;
    final ByteArrayOutputStream recording = new ByteArrayOutputStream();
    final List<Socket> sockets = new CopyOnWriteArrayList<>();
    final List<Socket> swallowed = new CopyOnWriteArrayList<>();
    private final ServerSocket listener = new ServerSocket(0, 8, LOOPBACK);

    Proxy(Network target) throws IOException {
      RaftAddress real = RaftAddress.parse(target.address());
      address =
          new RaftAddress((InetSocketAddress) listener.getLocalSocketAddress(), real.token())
              .text();
      resources.add(this);
      Thread.startVirtualThread(() -> accept(real.socket()));
    }

    private void accept(InetSocketAddress target) {
      try {
        while (true) {
          Socket front = listener.accept();
          Socket back = new Socket(target.getAddress(), target.getPort());
          back.setSoLinger(true, 0);
          sockets.addAll(List.of(front, back));
          Thread.startVirtualThread(() -> copy(front, back, recording));
          Thread.startVirtualThread(() -> copy(back, front, new ByteArrayOutputStream()));
        }
      } catch (IOException _) {
        // Closed.
      }
    }

    private void copy(Socket from, Socket to, ByteArrayOutputStream copy) {
      byte[] buffer = new byte[4096];
      try {
        for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
          copy.write(buffer, 0, count);
          if (!swallowed.contains(from)) {
            to.getOutputStream().write(buffer, 0, count);
          }
        }
      } catch (IOException _) {
        // Closed or reset.
      }
    }

    @Override
    public void close() throws IOException {
      listener.close();
      for (Socket socket : sockets) {
        socket.close();
      }
    }
  }
}
