package io.jshmem.spml.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.spml.tcp.TcpHandshake.Hello;
import io.jshmem.spml.tcp.TcpHandshake.Welcome;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TcpHandshakeTest {
  private static final TestRegion SOURCE = new TestRegion(0);
  private static final TestRegion TARGET = new TestRegion(1);
  private static final Hello HELLO = new Hello(new SessionSlot(0, 3, -5, 2), 1, 9);
  private static final Welcome WELCOME = new Welcome(4096, 77);

  private TcpHandshake source = new TcpHandshake(SOURCE, "token");
  private TcpHandshake target = new TcpHandshake(TARGET, "token");

  @Test
  void eachSideReadsWhatTheOtherWrote() throws IOException {
    assertThat(target.readHello(source.hello(target.challenge(), HELLO))).isEqualTo(HELLO);
    assertThat(source.readWelcome(target.welcome(WELCOME))).isEqualTo(WELCOME);
  }

  @Test
  void aChangeToAnyByteOfAnyMessageIsRefused() {
    Random random = new Random(1);
    int helloAt = TcpHandshake.CHALLENGE_BYTES;
    int welcomeAt = helloAt + TcpHandshake.HELLO_BYTES;
    for (int position = 0; position < welcomeAt + TcpHandshake.WELCOME_BYTES; position++) {
      int at = position;
      int bits = 1 + random.nextInt(255);
      source = new TcpHandshake(SOURCE, "token");
      target = new TcpHandshake(TARGET, "token");
      assertThatThrownBy(
              () -> {
                byte[] hello = source.hello(flip(target.challenge(), at, bits), HELLO);
                target.readHello(flip(hello, at - helloAt, bits));
                source.readWelcome(flip(target.welcome(WELCOME), at - welcomeAt, bits));
              },
              "byte %d",
              at)
          .isInstanceOf(ProtocolException.class);
    }
  }

  @Test
  void theTokenOfAnEarlierTransportOnTheSamePortIsRefused() throws IOException {
    byte[] hello = new TcpHandshake(SOURCE, "old").hello(target.challenge(), HELLO);
    assertThatThrownBy(() -> target.readHello(hello)).isInstanceOf(ProtocolException.class);
  }

  @ParameterizedTest
  @CsvSource({"-1, 1", "2, 1", "0, 0"})
  void aValidProofForAPeOutsideTheJobOrForAnotherTargetIsRefused(int from, int to)
      throws IOException {
    byte[] hello =
        source.hello(target.challenge(), new Hello(new SessionSlot(from, 0, 0, 0), to, 1));
    assertThatThrownBy(() -> target.readHello(hello))
        .isInstanceOf(ProtocolException.class)
        .hasMessageContaining("not from a PE of this job");
  }

  private static byte[] flip(byte[] message, int at, int bits) {
    if (at >= 0 && at < message.length) {
      message[at] = (byte) (message[at] ^ bits);
    }
    return message;
  }
}
