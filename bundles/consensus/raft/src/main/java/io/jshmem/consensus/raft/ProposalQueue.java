package io.jshmem.consensus.raft;

import io.jshmem.consensus.raft.NodeMessage.Proposals;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Commands that wait for a leader. Their proposers repeat them, so old ones are dropped. */
final class ProposalQueue {
  private static final int MAX_BYTES = 32 << 20;
  private static final int MAX_AGE_MILLIS = 3000;

  @SuppressWarnings("ArrayRecordComponent")
  private record Waiting(byte[] command, int hopsLeft, long since) {}

  private final ArrayDeque<Waiting> queue = new ArrayDeque<>();
  private final RepeatFilter repeats = new RepeatFilter();
  private long bytes;

  void add(byte[] command, int hopsLeft, long now) {
    if (bytes < MAX_BYTES && repeats.admits(ByteBuffer.wrap(command), command.length, now)) {
      queue.add(new Waiting(command, hopsLeft, now));
      bytes += RaftEntry.weight(command);
    }
  }

  /** Called when forwarded commands may have been lost, so that their repeats are let through. */
  void leaderChanged() {
    repeats.clear();
  }

  void dropOld(long now) {
    while (!queue.isEmpty() && now - queue.element().since() > MAX_AGE_MILLIS) {
      remove();
    }
  }

  /** Appends as many commands as the leading group accepts. */
  void appendTo(RaftGroup group) {
    int waiting = queue.size();
    while (!queue.isEmpty() && group.append(queue.element().command())) {
      remove();
    }
    if (queue.size() < waiting) {
      group.replicate();
    }
  }

  /** Sends all towards the leader, in batches. */
  void forwardTo(String address, RaftPeers peers) {
    while (!queue.isEmpty()) {
      int hopsLeft = queue.element().hopsLeft();
      List<byte[]> batch = new ArrayList<>();
      long limit = bytes - NodeMessage.BATCH_BYTES;
      while (!queue.isEmpty() && queue.element().hopsLeft() == hopsLeft && bytes > limit) {
        batch.add(remove());
      }
      if (hopsLeft > 0) {
        peers.send(address, new Proposals(hopsLeft - 1, batch));
      }
    }
  }

  private byte[] remove() {
    byte[] command = queue.remove().command();
    bytes -= RaftEntry.weight(command);
    return command;
  }
}
