package io.jshmem.consensus.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Reads what {@link WireWriter} wrote, or throws a {@link BufferUnderflowException}. */
final class WireReader {
  private final ByteBuffer buffer;

  WireReader(byte[] bytes) {
    buffer = ByteBuffer.wrap(bytes);
  }

  int getByte() {
    return buffer.get();
  }

  boolean getFlag() {
    return buffer.get() != 0;
  }

  int getInt() {
    return buffer.getInt();
  }

  long getLong() {
    return buffer.getLong();
  }

  byte[] getBytes() {
    byte[] bytes = new byte[getCount()];
    buffer.get(bytes);
    return bytes;
  }

  Position getPosition() {
    return new Position(getLong(), getLong(), getLong());
  }

  List<String> getTexts() {
    return getList(in -> new String(in.getBytes(), UTF_8));
  }

  List<RaftEntry> getEntries() {
    return getList(in -> RaftEntry.of(in.getBytes(), in.getByte()));
  }

  <T> List<T> getList(Function<WireReader, T> element) {
    int count = getCount();
    List<T> list = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      list.add(element.apply(this));
    }
    return list;
  }

  private int getCount() {
    int count = buffer.getInt();
    if (count < 0 || count > buffer.remaining()) {
      throw new BufferUnderflowException();
    }
    return count;
  }
}
