package io.jshmem.consensus.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.microraft.model.RaftModelFactory;
import io.microraft.model.impl.DefaultRaftModelFactory;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class RaftGroupTest {
  private static final Position BASE = new Position(0, 0, 0);
  private static final List<String> VOTERS = List.of("longer", "later", "dead");
  private static final RaftModelFactory MODELS = new DefaultRaftModelFactory();

  private record Delivery(String to, NodeMessage.Raft message) {}

  private final Queue<Delivery> underWay = new ArrayDeque<>();

  /** Each refuses the other's pre-vote, so the first must learn the term from that refusal. */
  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 9})
  void aVoterWithTheLongerLogIsElectedThoughTheOtherHasALaterTerm(int term) {
    RaftGroup longer = start("longer");
    RaftGroup later = start("later");
    Voter dead = new Voter("dead");
    longer.handle(
        new NodeMessage.Raft(
            BASE,
            false,
            MODELS
                .createAppendEntriesRequestBuilder()
                .setGroupId(BASE)
                .setSender(dead)
                .setTerm(1)
                .setLogEntries(
                    List.of(
                        MODELS
                            .createLogEntryBuilder()
                            .setIndex(1)
                            .setTerm(1)
                            .setOperation(new byte[] {42})
                            .build()))
                .build()));
    later.handle(
        new NodeMessage.Raft(
            BASE,
            false,
            MODELS
                .createVoteRequestBuilder()
                .setGroupId(BASE)
                .setSender(dead)
                .setTerm(term)
                .build()));
    assertThat(List.of(longer.term(), later.term())).containsExactly(1, term);

    for (long now = 0; now < 10_000; now += 10) {
      for (RaftGroup group : List.of(longer, later)) {
        group.setTime(now);
        group.runTimers(now, _ -> false);
      }
      for (Delivery next = underWay.poll(); next != null; next = underWay.poll()) {
        if (!next.to().equals("dead")) {
          (next.to().equals("longer") ? longer : later).handle(next.message());
        }
      }
    }

    assertThat(longer.isLeader()).isTrue();
    assertThat(later.takeCommitted(0)).extracting(RaftEntry::command).isEqualTo(new byte[] {42});
  }

  private RaftGroup start(String self) {
    RaftPeers peers = new RaftPeers(new Outbox(self, underWay));
    RaftGroup group = new RaftGroup(BASE, VOTERS, peers, new SoleProposer(peers), new Random(1));
    group.start(false, 0);
    return group;
  }

  private record Outbox(String address, Queue<Delivery> underWay) implements Network {
    @Override
    public void send(String to, byte[] message) {
      underWay.add(
          new Delivery(
              to, (NodeMessage.Raft) NodeMessageCodec.decode(new Packet(address, message))));
    }

    @Override
    public Packet receive() {
      return null;
    }

    @Override
    public boolean hasEnded(String other) {
      return false;
    }

    @Override
    public boolean refuses(String other) {
      return false;
    }

    @Override
    public void close() {}
  }
}
