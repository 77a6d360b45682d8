package io.jshmem.spml.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;

/** A stream that delivers given bytes in pieces of random size, and keeps what is written. */
final class MemoryStream implements ByteStream {
  final ByteArrayOutputStream written = new ByteArrayOutputStream();
  private final ByteBuffer input;
  private final Random random;

  MemoryStream(byte[] input, Random random) {
    this.input = ByteBuffer.wrap(input);
    this.random = random;
  }

  /** Returns a copy with a few bytes or words changed, which is sometimes cut short too. */
  static byte[] mutate(byte[] original, Random random) {
    byte[] bytes = original.clone();
    int[] extremes = {
      0, -1, -8, 1, Integer.MAX_VALUE, Integer.MIN_VALUE, Frame.MAX_PAYLOAD, Frame.MAX_PAYLOAD + 1
    };
    for (int i = random.nextInt(3); i >= 0; i--) {
      int at = random.nextInt(bytes.length);
      switch (random.nextInt(3)) {
        case 0 -> bytes[at] = (byte) (bytes[at] ^ (1 << random.nextInt(8)));
        case 1 -> bytes[at] = (byte) random.nextInt(10);
        default ->
            ByteBuffer.wrap(bytes)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(
                    Math.min(at & -4, bytes.length - 4), extremes[random.nextInt(extremes.length)]);
      }
    }
    return random.nextInt(10) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes;
  }

  @Override
  public int read(ByteBuffer into) {
    if (!input.hasRemaining()) {
      return -1;
    }
    assertThat(into.hasRemaining()).as("a read has room, or the connection would hang").isTrue();
    assertThat(into.capacity()).isLessThan(2 * Frame.MAX_PAYLOAD);
    int count = 1 + random.nextInt(Math.min(into.remaining(), input.remaining()));
    into.put(input.array(), input.position(), count);
    input.position(input.position() + count);
    return count;
  }

  @Override
  public void write(ByteBuffer from) {
    byte[] bytes = new byte[from.remaining()];
    from.get(bytes);
    written.writeBytes(bytes);
  }

  @Override
  public void write(ByteBuffer first, ByteBuffer second) {
    write(first);
    write(second);
  }

  @Override
  public void flush() {}

  @Override
  public boolean isBlocked() {
    return false;
  }
}
