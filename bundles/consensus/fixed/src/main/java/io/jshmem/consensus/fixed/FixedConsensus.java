package io.jshmem.consensus.fixed;

import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Consensus;
import io.jshmem.spi.ConsensusComponent.Context;
import io.jshmem.spi.ControlChannel;
import io.jshmem.spi.StateMachine;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The lowest PE that still listens is the leader: it numbers the proposals and sends them to all.
 * The channel loses nothing and a death ends the job, so no entry needs an acknowledgement.
 *
 * <p>The reports on a step are held back from all but their senders until the step is over. So it
 * costs three messages for each PE, and not one for each pair.
 */
final class FixedConsensus implements Consensus {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Proposal(int from, byte[] command) {}

  /**
   * A message is a row of commands, each after its index. This index marks one that has no place in
   * the log yet.
   */
  private static final long PROPOSAL = -1;

  private static final long MOST_PROPOSAL_BYTES = 32 << 20;

  private final Context context;
  private final int me;
  private final Queue<Proposal> proposals = new ArrayDeque<>();

  /** The leader's last entries, which some PE has not been sent. */
  private final List<byte[]> held = new ArrayList<>();

  /** By PE, how many of those it has been sent. */
  private final Map<Integer, Integer> sent = new HashMap<>();

  /** By index, since a new leader's entries may arrive before the last of its predecessor. */
  private final Map<Long, byte[]> unapplied = new HashMap<>();

  private @Nullable StateMachine machine;
  private long applied;
  private long proposalBytes;
  private int leader;
  private boolean leaving;

  FixedConsensus(Context context) {
    this.context = context;
    this.me = context.job().pe();
  }

  @Override
  public String address() {
    return Integer.toString(me);
  }

  @Override
  public void start(StateMachine machine) {
    this.machine = machine;
    applied = machine.index();
  }

  @Override
  public void propose(byte[] command) {
    if (leader == me) {
      queue(me, command);
      context.wake();
    } else if (!context.channel().isCongested()) {
      context.channel().send(leader, new Encoder().putLong(PROPOSAL).putBytes(command).toBytes());
    }
  }

  @Override
  public boolean poll() {
    ControlChannel channel = context.channel();
    int before = leader;
    // Find the leader before receiving, so that a new one reads all that its predecessors have
    // sent.
    while (leader < me && !channel.isListening(leader)) {
      leader++;
    }
    boolean worked = receive(channel) || leader != before;
    applyInOrder();
    if (leader == me && !leaving) {
      // Counted first, as applying one may propose another.
      for (int left = proposals.size(); left > 0 && !channel.isCongested(); left--) {
        proposalBytes -= proposals.element().command.length;
        order(channel, proposals.remove());
        worked = true;
      }
    }
    return worked;
  }

  @Override
  public long leaderChanges() {
    return leader;
  }

  @Override
  public boolean handOver() {
    leaving = true;
    sendToAll(context.channel());
    return context.channel().isFlushed();
  }

  @Override
  public void close() {}

  private boolean receive(ControlChannel channel) {
    boolean any = false;
    for (Optional<ControlChannel.Received> next = channel.receive();
        next.isPresent();
        next = channel.receive()) {
      for (Decoder message = new Decoder(next.get().message()); !message.isAtEnd(); ) {
        long index = message.getLong();
        byte[] command = message.getBytes();
        if (index == PROPOSAL) {
          // A follower keeps it too: the sender has noticed first that the leader has left.
          queue(next.get().from(), command);
        } else {
          unapplied.put(index, command);
        }
      }
      any = true;
    }
    return any;
  }

  /** While a paused PE holds the log up, the proposers repeat their commands without end. */
  private void queue(int from, byte[] command) {
    if (proposalBytes < MOST_PROPOSAL_BYTES) {
      proposalBytes += command.length;
      proposals.add(new Proposal(from, command));
    }
  }

  private void order(ControlChannel channel, Proposal proposal) {
    held.add(proposal.command);
    requireNonNull(machine).apply(++applied, proposal.command);
    if (!machine.isCollectingReports()) {
      sendToAll(channel);
    } else if (proposal.from > me) {
      // Or it would repeat its report.
      sendTo(channel, proposal.from);
      sent.put(proposal.from, held.size());
    }
  }

  private void sendToAll(ControlChannel channel) {
    for (int pe = me + 1; pe < context.job().size(); pe++) {
      sendTo(channel, pe);
    }
    held.clear();
    sent.clear();
  }

  private void sendTo(ControlChannel channel, int pe) {
    int first = sent.getOrDefault(pe, 0);
    if (first < held.size() && channel.isListening(pe)) {
      Encoder message = new Encoder();
      for (int entry = first; entry < held.size(); entry++) {
        message.putLong(applied - held.size() + 1 + entry).putBytes(held.get(entry));
      }
      channel.send(pe, message.toBytes());
    }
  }

  private void applyInOrder() {
    while (!unapplied.isEmpty() && unapplied.containsKey(applied + 1)) {
      applied++;
      requireNonNull(machine).apply(applied, requireNonNull(unapplied.remove(applied)));
    }
  }
}
