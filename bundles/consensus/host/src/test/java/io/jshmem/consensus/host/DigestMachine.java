package io.jshmem.consensus.host;

import io.jshmem.spi.StateMachine;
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
  public void apply(long next, byte[] command) {
    if (next != index + 1) {
      throw new AssertionError("entry " + next + " follows " + index);
    }
    index = next;
    digest = 31 * digest + (command.length < 4096 ? Arrays.hashCode(command) : command.length);
  }

  @Override
  public byte[] snapshot() {
    return ByteBuffer.allocate(snapshotBytes)
        .putLong(0, index)
        .putLong(snapshotBytes - Long.BYTES, digest)
        .array();
  }

  @Override
  public void restore(byte[] snapshot) {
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
