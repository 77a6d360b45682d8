package io.jshmem.consensus.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.spi.support.Encoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The layers of a connection below the messages: handshake, records and lengths. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class RaftWireTest {
  private static final byte[] KEY = new byte[32];
  private final Random random = new Random(1);
  private final MessageAssembler assembler = new MessageAssembler();
  private final List<byte[]> received = new ArrayList<>();

  @Test
  void messagesComeOutWholeWhereverTheStreamIsCut() throws IOException {
    List<byte[]> sent = new ArrayList<>();
    Encoder stream = new Encoder();
    for (int size :
        new int[] {
          0,
          1,
          0,
          5,
          MessageAssembler.FIRST_BYTES,
          3,
          MessageAssembler.FIRST_BYTES + 1,
          5 * MessageAssembler.FIRST_BYTES,
          0
        }) {
      byte[] message = new byte[size];
      random.nextBytes(message);
      sent.add(message);
      stream.putBytes(message);
    }
    byte[] bytes = stream.toBytes();
    for (int at = 0; at < bytes.length; ) {
      int piece = Math.min(bytes.length - at, 1 + random.nextInt(at < 40 ? 3 : 20_000));
      assembler.read(ByteBuffer.wrap(bytes, at, piece), received::add);
      at += piece;
    }
    assertThat(received.size()).isEqualTo(sent.size());
    for (int i = 0; i < sent.size(); i++) {
      assertThat(Arrays.mismatch(received.get(i), sent.get(i))).as("message %d", i).isEqualTo(-1);
    }
  }

  /** Any other exception would end the network's thread, and with it the PE. */
  @Test
  void aNegativeLengthEndsOnlyItsConnection() {
    assertThatThrownBy(
            () ->
                assembler.read(ByteBuffer.wrap(new Encoder().putInt(-1).toBytes()), received::add))
        .isInstanceOf(IOException.class);
  }

  /** No JVM can allocate an array of this length. */
  @Test
  void aHugeLengthGetsNoMemoryBeforeItsBytesArrive() throws IOException {
    assembler.read(
        ByteBuffer.wrap(new Encoder().putInt(Integer.MAX_VALUE).putLong(0).toBytes()),
        received::add);
    assertThat(received).isEmpty();
  }

  @Test
  void aRecordWithAnyByteChangedIsNeverOpened() throws IOException {
    byte[] record = seal(new RecordCipher(KEY));
    assertThat(open(new RecordCipher(KEY), record)).isTrue();
    for (int round = 0; round < 10 * record.length; round++) {
      byte[] damaged = record.clone();
      int at = round % record.length;
      damaged[at] = (byte) (damaged[at] ^ (1 + random.nextInt(255)));
      boolean isOpened;
      try {
        isOpened = open(new RecordCipher(KEY), damaged);
      } catch (IOException _) {
        isOpened = false;
      }
      assertThat(isOpened).as("byte %d", at).isFalse();
    }
  }

  @Test
  void aRecordThatIsRepeatedOrOutOfOrderIsRefused() throws IOException {
    RecordCipher sender = new RecordCipher(KEY);
    byte[] first = seal(sender);
    byte[] second = seal(sender);
    assertThatThrownBy(() -> open(new RecordCipher(KEY), second)).isInstanceOf(IOException.class);
    RecordCipher receiver = new RecordCipher(KEY);
    assertThat(open(receiver, first)).isTrue();
    assertThatThrownBy(() -> open(receiver, first)).isInstanceOf(IOException.class);
  }

  @Test
  void aGreetingWithAnyByteChangedOrForAnotherHelloIsRefused() {
    RaftHandshake handshake = new RaftHandshake(KEY, "token", new SecureRandom());
    byte[] hello = handshake.hello();
    byte[] welcome = handshake.welcome(hello);
    assertThat(handshake.isHello(hello) && handshake.isWelcome(welcome, hello)).isTrue();
    assertThat(handshake.isWelcome(welcome, handshake.hello())).isFalse();
    assertThat(handshake.isWelcome(hello, hello)).isFalse();
    for (int at = 0; at < RaftHandshake.BYTES; at++) {
      assertThat(handshake.isHello(flip(hello, at))).isFalse();
      assertThat(handshake.isWelcome(flip(welcome, at), hello)).isFalse();
    }
  }

  private byte[] flip(byte[] bytes, int at) {
    byte[] copy = bytes.clone();
    copy[at] = (byte) (copy[at] ^ (1 + random.nextInt(255)));
    return copy;
  }

  private static byte[] seal(RecordCipher cipher) throws IOException {
    ByteBuffer wire = ByteBuffer.allocate(100);
    cipher.seal(ByteBuffer.allocate(20), wire);
    return Arrays.copyOf(wire.array(), wire.position());
  }

  private static boolean open(RecordCipher cipher, byte[] record) throws IOException {
    return cipher.open(ByteBuffer.wrap(record), ByteBuffer.allocate(RecordCipher.MAX_RECORD_BYTES));
  }
}
