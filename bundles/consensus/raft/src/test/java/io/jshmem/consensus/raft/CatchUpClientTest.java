package io.jshmem.consensus.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.consensus.raft.NodeMessage.SnapshotPart;
import io.jshmem.spi.StateMachine.Member;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** A voter that is behind gets the parts of a snapshot from the other voter. */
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
  void restoresASnapshotOnceItsLastPartHasArrived() {
    receive(1, 0, AT);
    assertThat(machine.restores).isZero();
    receive(1, 1, AT);
    assertThat(history.position()).isEqualTo(AT);
    assertThat(machine.save()).isEqualTo(state);
  }

  @Test
  void ignoresAPartThatIsRepeatedOrOutOfOrder() {
    receive(1, 1, AT);
    receive(1, 0, AT);
    receive(1, 0, AT);
    receive(1, 1, AT);
    assertThat(machine.restores).isOne();
    assertThat(machine.save()).isEqualTo(state);
  }

  @Test
  void startsAgainWithALaterTransferAndMixesNoPartsOfTwo() {
    receive(1, 0, AT);
    receive(2, 0, AT);
    receive(1, 1, AT);
    assertThat(machine.restores).isZero();
    receive(2, 1, AT);
    assertThat(machine.save()).isEqualTo(state);
  }

  @Test
  void dropsASnapshotThatEndsNoFurtherThanThisNodeIs() {
    receive(1, 0, AT);
    receive(1, 1, history.position());
    assertThat(machine.restores).isZero();
    assertThat(client.isRestoring()).isFalse();
  }

  /** The snapshot has two parts. */
  private void receive(long transfer, int number, Position position) {
    byte[] bytes = Arrays.copyOfRange(state, 7 * number, number == 0 ? 7 : state.length);
    client.receive(
        peers.get("source"),
        new SnapshotPart(transfer, number, number == 1, position, history.base(), bytes),
        0);
  }

  private static byte[] snapshot() {
    ListMachine source = new ListMachine(MEMBERS);
    source.apply(AT.index(), new byte[] {'x'});
    return source.save();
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
