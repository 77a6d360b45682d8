package io.jshmem.consensus.host;

import io.jshmem.spi.StateMachine;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A state that depends on every entry and on their order. */
final class DigestMachine implements StateMachine {
  List<Member> members;
  long index;
  long digest;
  int restores;
  int snapshotBytes = 2 * Long.BYTES;

  DigestMachine(long index, List<String> addresses) {
    this.index = index;
    this.members =
        IntStream.range(0, addresses.size())
            .mapToObj(pe -> new Member(pe, 0, addresses.get(pe), true))
            .toList();
  }

  @Override
  public long index() {
    return index;
  }

  @Override
  public long bytes() {
    return snapshotBytes;
  }

  @Override
  public void apply(long next, byte[] command) {
    if (next != index + 1) {
      throw new AssertionError("entry " + next + " follows " + index);
    }
    index = next;
    digest = 31 * digest + (command.length < 4096 ? Arrays.hashCode(command) : command.length);
  }

  @Override
  public Snapshot snapshot() {
    byte[] state = save();
    long at = index;
    return new Snapshot() {
      private int sent;

      @Override
      public byte[] nextPart() {
        int from = sent;
        sent = Math.min(state.length, from + (1 << 20));
        return Arrays.copyOfRange(state, from, sent);
      }

      @Override
      public long index() {
        return sent == 0 ? -1 : at;
      }

      @Override
      public boolean isComplete() {
        return sent == state.length;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public Restore restore() {
    ByteArrayOutputStream parts = new ByteArrayOutputStream();
    return new Restore() {
      @Override
      public void add(byte[] part) {
        parts.writeBytes(part);
      }

      @Override
      public void finish() {
        load(parts.toByteArray());
      }

      @Override
      public void close() {}
    };
  }

  byte[] save() {
    return ByteBuffer.allocate(snapshotBytes)
        .putLong(0, index)
        .putLong(snapshotBytes - Long.BYTES, digest)
        .array();
  }

  private void load(byte[] snapshot) {
    index = ByteBuffer.wrap(snapshot).getLong(0);
    digest = ByteBuffer.wrap(snapshot).getLong(snapshot.length - Long.BYTES);
    restores++;
  }

  @Override
  public List<Member> members() {
    return members;
  }

  @Override
  public byte[] removal(Member member) {
    throw new UnsupportedOperationException();
  }
}
