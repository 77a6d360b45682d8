package io.jshmem.consensus.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** Writes the fields of a message, for {@link WireReader}. */
final class WireWriter {
  private ByteBuffer buffer = ByteBuffer.allocate(128);

  WireWriter putByte(int value) {
    reserve(1).put((byte) value);
    return this;
  }

  WireWriter putFlag(boolean value) {
    return putByte(value ? 1 : 0);
  }

  WireWriter putInt(int value) {
    reserve(Integer.BYTES).putInt(value);
    return this;
  }

  WireWriter putLong(long value) {
    reserve(Long.BYTES).putLong(value);
    return this;
  }

  WireWriter putBytes(byte[] value) {
    reserve(Integer.BYTES + value.length).putInt(value.length).put(value);
    return this;
  }

  WireWriter putPosition(Position value) {
    return putLong(value.index()).putLong(value.checksum()).putLong(value.fork());
  }

  WireWriter putTexts(List<String> values) {
    putInt(values.size());
    for (String value : values) {
      putBytes(value.getBytes(UTF_8));
    }
    return this;
  }

  WireWriter putEntries(List<RaftEntry> values) {
    putInt(values.size());
    for (RaftEntry value : values) {
      putBytes(value.command()).putByte(value.flags());
    }
    return this;
  }

  byte[] toBytes() {
    return Arrays.copyOf(buffer.array(), buffer.position());
  }

  private ByteBuffer reserve(int bytes) {
    if (buffer.remaining() < bytes) {
      buffer = ByteBuffer.allocate(2 * buffer.capacity() + bytes).put(buffer.flip());
    }
    return buffer;
  }
}
