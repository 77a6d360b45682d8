package io.jshmem.spi.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Writes the fields of a command, snapshot or message, which a {@link Decoder} reads in order. */
public final class Encoder {
  private ByteBuffer buffer = ByteBuffer.allocate(128);

  public Encoder putInt(int value) {
    room(Integer.BYTES).putInt(value);
    return this;
  }

  public Encoder putLong(long value) {
    room(Long.BYTES).putLong(value);
    return this;
  }

  /** Writes the lowest eight bits. */
  public Encoder putByte(int value) {
    room(1).put((byte) value);
    return this;
  }

  public Encoder putBoolean(boolean value) {
    return putByte(value ? 1 : 0);
  }

  @SuppressWarnings("EnumOrdinal") // The bytes never leave a job, whose PEs have one protocol.
  public Encoder putEnum(Enum<?> value) {
    return putByte(value.ordinal());
  }

  public Encoder putBytes(byte[] value) {
    room(Integer.BYTES + value.length).putInt(value.length).put(value);
    return this;
  }

  public Encoder putText(String value) {
    return putBytes(value.getBytes(UTF_8));
  }

  /** Writes how many values there are, and has the writer write each. */
  public <T> Encoder putAll(Collection<T> values, Consumer<T> writer) {
    putInt(values.size());
    values.forEach(writer);
    return this;
  }

  /** Writes the entries by their keys, so that equal maps give equal bytes. */
  public Encoder putTexts(Map<String, String> values) {
    return putAll(
        (values.size() < 2 ? values : new TreeMap<>(values)).entrySet(),
        each -> putText(each.getKey()).putText(each.getValue()));
  }

  /** Returns how many bytes were written. */
  public int size() {
    return buffer.position();
  }

  public byte[] toBytes() {
    return Arrays.copyOf(buffer.array(), buffer.position());
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      buffer = ByteBuffer.allocate(2 * buffer.capacity() + bytes).put(buffer.flip());
    }
    return buffer;
  }
}
