package io.jshmem.consensus.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.consensus.raft.NodeMessage.Entries;
import io.jshmem.consensus.raft.NodeMessage.Fetch;
import io.jshmem.consensus.raft.NodeMessage.Proposals;
import io.jshmem.consensus.raft.NodeMessage.Raft;
import io.jshmem.consensus.raft.NodeMessage.RecoveryReport;
import io.jshmem.consensus.raft.NodeMessage.RecoveryRequest;
import io.jshmem.consensus.raft.NodeMessage.SnapshotPart;
import io.jshmem.consensus.raft.NodeMessage.Status;
import io.microraft.model.RaftModelFactory;
import io.microraft.model.impl.DefaultRaftModelFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class NodeMessageCodecTest {
  private static final Position AT = new Position(5, -77, 2);
  private static final Position BASE = new Position(3, 11, 2);
  private static final RaftModelFactory MODELS = new DefaultRaftModelFactory();
  private static final Voter SENDER = new Voter("sender");
  private static final List<RaftEntry> ENTRIES =
      List.of(
          new RaftEntry(new byte[] {1, 2}, true, false), new RaftEntry(new byte[0], false, true));
  private static final List<NodeMessage> MESSAGES =
      List.of(
          new Status(AT, new LeaderRoute(3, 4, 1), 6, true, false, true, false, List.of("a", "b")),
          new Proposals(2, List.of(new byte[] {9}, new byte[0])),
          new Fetch(AT, 8, 100),
          new Entries(AT, ENTRIES),
          new SnapshotPart(10, 7, true, AT, BASE, new byte[] {1, 2, 3}),
          new NodeMessage.ReadRequest(3),
          new NodeMessage.ReadReply(3, 9),
          new RecoveryRequest(4, AT, List.of("c")),
          new RecoveryReport(4, 2, 9, ENTRIES),
          new Raft(
              BASE,
              true,
              MODELS
                  .createAppendEntriesRequestBuilder()
                  .setGroupId(BASE)
                  .setSender(SENDER)
                  .setTerm(7)
                  .setPreviousLogTerm(6)
                  .setPreviousLogIndex(5)
                  .setCommitIndex(4)
                  .setFlowControlSequenceNumber(3)
                  .setLogEntries(
                      List.of(
                          MODELS
                              .createLogEntryBuilder()
                              .setIndex(6)
                              .setTerm(7)
                              .setOperation(new byte[] {1})
                              .build()))
                  .build()),
          new Raft(
              BASE,
              false,
              MODELS
                  .createAppendEntriesSuccessResponseBuilder()
                  .setGroupId(BASE)
                  .setSender(SENDER)
                  .setTerm(7)
                  .setLastLogIndex(6)
                  .setFlowControlSequenceNumber(3)
                  .build()),
          new Raft(
              BASE,
              false,
              MODELS
                  .createAppendEntriesFailureResponseBuilder()
                  .setGroupId(BASE)
                  .setSender(SENDER)
                  .setTerm(7)
                  .setExpectedNextIndex(6)
                  .setFlowControlSequenceNumber(3)
                  .build()),
          new Raft(
              BASE,
              false,
              MODELS
                  .createPreVoteRequestBuilder()
                  .setGroupId(BASE)
                  .setSender(SENDER)
                  .setTerm(7)
                  .setLastLogTerm(6)
                  .setLastLogIndex(5)
                  .build()),
          new Raft(
              BASE,
              false,
              MODELS
                  .createPreVoteResponseBuilder()
                  .setGroupId(BASE)
                  .setSender(SENDER)
                  .setTerm(7)
                  .setGranted(true)
                  .build()),
          new Raft(
              BASE,
              false,
              MODELS
                  .createVoteRequestBuilder()
                  .setGroupId(BASE)
                  .setSender(SENDER)
                  .setTerm(7)
                  .setLastLogTerm(6)
                  .setLastLogIndex(5)
                  .setSticky(true)
                  .build()),
          new Raft(
              BASE,
              false,
              MODELS
                  .createVoteResponseBuilder()
                  .setGroupId(BASE)
                  .setSender(SENDER)
                  .setTerm(7)
                  .setGranted(true)
                  .build()));

  @Test
  void everyKindOfMessageComesBackWithAllItsFields() {
    for (NodeMessage message : MESSAGES) {
      assertThat(decode(NodeMessageCodec.encode(message)))
          .usingRecursiveComparison()
          .isEqualTo(message);
    }
  }

  @Test
  void aMessageThatIsCutAnywhereIsDropped() {
    for (NodeMessage message : MESSAGES) {
      byte[] whole = NodeMessageCodec.encode(message);
      for (int length = 0; length < whole.length; length++) {
        assertThat(decode(Arrays.copyOf(whole, length))).isNull();
      }
    }
  }

  @Test
  void aDamagedMessageIsDroppedOrStaysAboutAsLargeAsItsBytes() {
    Random random = new Random(1);
    int[] extremes = {-1, Integer.MIN_VALUE, Integer.MAX_VALUE, 1 << 30, 0, 1};
    int dropped = 0;
    for (int round = 0; round < 20_000; round++) {
      byte[] bytes = NodeMessageCodec.encode(MESSAGES.get(round % MESSAGES.size()));
      if (random.nextBoolean()) {
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      } else {
        ByteBuffer.wrap(bytes)
            .putInt(random.nextInt(bytes.length - 3), extremes[random.nextInt(extremes.length)]);
      }
      NodeMessage message = decode(bytes);
      if (message == null) {
        dropped++;
      } else {
        // A byte that is no UTF-8 becomes a character of three bytes.
        assertThat(NodeMessageCodec.encode(message).length).isLessThan(3 * bytes.length);
      }
    }
    assertThat(dropped).isGreaterThan(1000);
  }

  private static @Nullable NodeMessage decode(byte[] bytes) {
    return NodeMessageCodec.decode(new Network.Packet(SENDER.address(), bytes));
  }
}
