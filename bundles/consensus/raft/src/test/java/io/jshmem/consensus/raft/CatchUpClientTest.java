package io.jshmem.consensus.raft;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.jshmem.consensus.raft.NodeMessage.SnapshotChunk;
import io.jshmem.spi.StateMachine.Member;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** A voter that is behind gets chunks of a snapshot from the other voter. */
final class CatchUpClientTest {
  private static final List<Member> MEMBERS =
      List.of(new Member(0, 0, "self", true), new Member(1, 0, "source", true));
  private static final Position AT = new Position(5, 77, 0);

  private final ListMachine machine = new ListMachine(MEMBERS);
  private final History history = new History(machine);
  private final RaftPeers peers = new RaftPeers(new IdleNetwork());
  private final CatchUpClient client =
      new CatchUpClient(history, peers, new QuorumRecovery(history, peers));
  private final byte[] state = snapshot();

  @Test
  void restoresASnapshotOnceItsLastChunkHasArrived() {
    for (int from = 0; from < state.length; from += 7) {
      assertThat(machine.restores).isZero();
      receive(state.length, from, Math.min(from + 7, state.length));
    }
    assertThat(history.position()).isEqualTo(AT);
    assertThat(machine.snapshot()).isEqualTo(state);
  }

  @Test
  void refusesASizeThatNoArrayCanHaveAndTakesTheNextSnapshot() {
    receive(Integer.MAX_VALUE, 0, 10);
    receive(state.length, 0, state.length);
    assertThat(history.position()).isEqualTo(AT);
  }

  @Test
  void refusesAChunkThatAnnouncesAnotherSizeThanTheFirst() {
    receive(state.length, 0, 10);
    receive(state.length + 100, 10, state.length + 100);
    assertThat(machine.restores).isZero();
    receive(state.length, 10, state.length);
    assertThat(machine.snapshot()).isEqualTo(state);
  }

  @Test
  void allocatesNoMemoryForBytesThatWereOnlyAnnounced() {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    receive(1 << 28, 0, 10);
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(1 << 24);
  }

  private void receive(int size, int from, int to) {
    client.receive(
        peers.get("source"),
        new SnapshotChunk(AT, history.base(), size, from, Arrays.copyOfRange(state, from, to)),
        0);
  }

  private static byte[] snapshot() {
    ListMachine source = new ListMachine(MEMBERS);
    source.apply(AT.index(), new byte[] {'x'});
    return source.snapshot();
  }

  private record IdleNetwork() implements Network {
    @Override
    public String address() {
      return "self";
    }

    @Override
    public void send(String address, byte[] message) {}

    @Override
    public @Nullable Packet receive() {
      return null;
    }

    @Override
    public boolean hasEnded(String address) {
      return false;
    }

    @Override
    public boolean refuses(String address) {
      return false;
    }

    @Override
    public void close() {}
  }
}
