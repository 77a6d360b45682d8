package io.jshmem.spi.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Reads what an {@link Encoder} has written. The bytes need not be trusted: if they are truncated
 * or malformed, a method throws an {@link IllegalArgumentException}, and no length in them makes it
 * allocate or loop for more than there are bytes left.
 */
public final class Decoder {
  private final ByteBuffer buffer;

  public Decoder(byte[] bytes) {
    buffer = ByteBuffer.wrap(bytes);
  }

  public int getInt() {
    return require(Integer.BYTES).getInt();
  }

  public long getLong() {
    return require(Long.BYTES).getLong();
  }

  public byte getByte() {
    return require(1).get();
  }

  public boolean getBoolean() {
    return getByte() != 0;
  }

  /** Takes the enum's {@code values()}. */
  public <E extends Enum<E>> E getEnum(E[] values) {
    int ordinal = getByte();
    if (ordinal < 0 || ordinal >= values.length) {
      throw new IllegalArgumentException(
          values.getClass().getComponentType().getSimpleName() + " has no constant " + ordinal);
    }
    return values[ordinal];
  }

  public byte[] getBytes() {
    byte[] bytes = new byte[getCount()];
    buffer.get(bytes);
    return bytes;
  }

  public String getText() {
    return new String(getBytes(), UTF_8);
  }

  /** Reads a count, and has the reader read so many values. */
  public <T> List<T> getAll(Supplier<T> reader) {
    List<T> values = new ArrayList<>();
    repeat(() -> values.add(reader.get()));
    return Collections.unmodifiableList(values);
  }

  /** Reads a count, and runs the reader so often. Each run must read at least one byte. */
  public void repeat(Runnable reader) {
    for (int left = getCount(); left > 0; left--) {
      reader.run();
    }
  }

  public boolean isAtEnd() {
    return !buffer.hasRemaining();
  }

  public Map<String, String> getTexts() {
    Map<String, String> values = new TreeMap<>();
    repeat(() -> values.put(getText(), getText()));
    return Collections.unmodifiableMap(values);
  }

  private int getCount() {
    int count = getInt();
    require(count);
    return count;
  }

  private ByteBuffer require(int bytes) {
    if (bytes < 0 || bytes > buffer.remaining()) {
      throw new IllegalArgumentException(
          "cannot read %s bytes at offset %s of %s"
              .formatted(bytes, buffer.position(), buffer.limit()));
    }
    return buffer;
  }
}
