package io.jshmem.consensus.fixed;

import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Consensus;
import io.jshmem.spi.ConsensusComponent.Context;
import io.jshmem.spi.ControlChannel;
import io.jshmem.spi.StateMachine;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The lowest PE that still listens is the leader: it numbers the proposals and sends them to all.
 * The channel loses nothing and a death ends the job, so no entry needs an acknowledgement.
 */
final class FixedConsensus implements Consensus {
  /** A message is an index and a command. This index marks one that has no place in the log yet. */
  private static final long PROPOSAL = -1;

  private static final long MOST_PROPOSAL_BYTES = 32 << 20;

  private final Context context;
  private final int me;
  private final Queue<byte[]> proposals = new ArrayDeque<>();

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
      queue(command);
      context.wake();
    } else if (!context.channel().isCongested()) {
      context.channel().send(leader, message(PROPOSAL, command));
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
        proposalBytes -= proposals.element().length;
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
    return context.channel().isFlushed();
  }

  @Override
  public void close() {}

  private boolean receive(ControlChannel channel) {
    boolean any = false;
    for (Optional<ControlChannel.Received> next = channel.receive();
        next.isPresent();
        next = channel.receive()) {
      Decoder message = new Decoder(next.get().message());
      long index = message.getLong();
      byte[] command = message.getBytes();
      if (index == PROPOSAL) {
        // A follower keeps it too: the sender has noticed before this PE that the leader has left.
        queue(command);
      } else {
        unapplied.put(index, command);
      }
      any = true;
    }
    return any;
  }

  /** While a paused PE holds the log up, the proposers repeat their commands without end. */
  private void queue(byte[] command) {
    if (proposalBytes < MOST_PROPOSAL_BYTES) {
      proposalBytes += command.length;
      proposals.add(command);
    }
  }

  private void order(ControlChannel channel, byte[] command) {
    byte[] entry = message(applied + 1, command);
    for (int pe = me + 1; pe < context.job().size(); pe++) {
      if (channel.isListening(pe)) {
        channel.send(pe, entry);
      }
    }
    requireNonNull(machine).apply(++applied, command);
  }

  private void applyInOrder() {
    while (!unapplied.isEmpty() && unapplied.containsKey(applied + 1)) {
      applied++;
      requireNonNull(machine).apply(applied, requireNonNull(unapplied.remove(applied)));
    }
  }

  private static byte[] message(long index, byte[] command) {
    return new Encoder().putLong(index).putBytes(command).toBytes();
  }
}
