package io.jshmem.spi.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Reads what an {@link Encoder} has written. */
public final class Decoder {
  private final ByteBuffer buffer;

  public Decoder(byte[] bytes) {
    buffer = ByteBuffer.wrap(bytes);
  }

  public int getInt() {
    return buffer.getInt();
  }

  public long getLong() {
    return buffer.getLong();
  }

  public boolean getBoolean() {
    return buffer.get() != 0;
  }

  /** Takes the enum's {@code values()}. */
  public <E extends Enum<E>> E getEnum(E[] values) {
    return values[buffer.get()];
  }

  public byte[] getBytes() {
    byte[] bytes = new byte[buffer.getInt()];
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

  /** Reads a count, and runs the reader so often. */
  public void repeat(Runnable reader) {
    for (int left = getInt(); left > 0; left--) {
      reader.run();
    }
  }

  public Map<String, String> getTexts() {
    Map<String, String> values = new TreeMap<>();
    repeat(() -> values.put(getText(), getText()));
    return Collections.unmodifiableMap(values);
  }
}
