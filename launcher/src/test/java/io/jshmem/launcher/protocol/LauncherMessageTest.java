package io.jshmem.launcher.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.launcher.protocol.LauncherMessage.Kind;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class LauncherMessageTest {
  @Test
  void messagesOfEveryKindArriveUnchangedAndInOrder() throws IOException {
    Random random = new Random(16);
    List<LauncherMessage> sent = new ArrayList<>();
    ByteArrayOutputStream wire = new ByteArrayOutputStream();
    for (Kind kind : Kind.values()) {
      byte[] payload = new byte[random.nextInt(3) * random.nextInt(40_000)];
      random.nextBytes(payload);
      sent.add(new LauncherMessage(kind, random.nextInt(), payload));
      wire.write(sent.getLast().encode());
    }
    InputStream in = new ByteArrayInputStream(wire.toByteArray());
    for (LauncherMessage expected : sent) {
      LauncherMessage received = LauncherMessage.readFrom(in);
      assertThat(received.kind()).isEqualTo(expected.kind());
      assertThat(received.number()).isEqualTo(expected.number());
      assertThat(received.payload()).isEqualTo(expected.payload());
    }
    assertThat(in.read()).isEqualTo(-1);
  }

  /** Otherwise the launcher would delete the folder that the start of the path names. */
  @Test
  void aPathThatIsCutShortIsNeverDelivered() throws IOException {
    byte[] bytes = new LauncherMessage(Kind.TEMPORARY_FILE, 0, "/scratch/job/heap").encode();
    for (int length = 0; length < bytes.length; length++) {
      InputStream in = new ByteArrayInputStream(bytes, 0, length);
      assertThatThrownBy(() -> LauncherMessage.readFrom(in)).isInstanceOf(EOFException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Welcome to node1\n", "\n\n\n\n", "\u00e9t\u00e9 2026"})
  void strayOutputOfALoginScriptIsNoMessage(String text) {
    assertThatThrownBy(
            () -> LauncherMessage.readFrom(new ByteArrayInputStream(text.getBytes(UTF_8))))
        .hasMessageContaining("something else writes");
  }

  @Test
  void aCorruptLengthAllocatesNothing() throws IOException {
    for (int length : new int[] {-1, Integer.MAX_VALUE}) {
      byte[] bytes = new LauncherMessage(Kind.OUT, 0).encode();
      assertThat(bytes).hasSize(LauncherMessage.HEADER_BYTES);
      ByteBuffer.wrap(bytes).putInt(2 * Integer.BYTES, length);
      assertThatThrownBy(() -> LauncherMessage.readFrom(new ByteArrayInputStream(bytes)))
          .isInstanceOf(IOException.class);
    }
  }
}
