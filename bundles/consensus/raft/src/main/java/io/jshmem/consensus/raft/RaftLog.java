package io.jshmem.consensus.raft;

import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Consensus;
import io.jshmem.spi.StateMachine;
import io.jshmem.spi.StateMachine.Member;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One PE's node of a log that a majority of voters orders. It has no thread, socket or clock of its
 * own, so a simulation can run a whole job of them from one seed.
 */
public final class RaftLog implements Consensus {
  /** How often time-outs and closed peers are checked while no message arrives. */
  private static final int TICK_MILLIS = 40;

  private static final int MAX_MESSAGES_PER_POLL = 1024;

  private final int pe;
  private final List<String> contacts;
  private final Network network;
  private final LongSupplier nanoClock;
  private final long openedAt;
  private final Random random;
  private final Runnable wake;
  private final RaftPeers peers;
  private final ProposalQueue proposals = new ProposalQueue();
  private @Nullable RaftReplica replica;
  private boolean hasNews;
  private long tickAt;

  /**
   * Opens a node, which closes the network when it is closed.
   *
   * @param contacts the addresses of recent members if this PE rejoins, and else none
   * @param wake asks for an early {@link #poll}
   */
  public RaftLog(
      int pe,
      List<String> contacts,
      Network network,
      LongSupplier nanoClock,
      Random random,
      Runnable wake) {
    this.pe = pe;
    this.contacts = List.copyOf(contacts);
    this.network = network;
    this.nanoClock = nanoClock;
    this.openedAt = nanoClock.getAsLong();
    this.random = random;
    this.wake = wake;
    this.peers = new RaftPeers(network);
  }

  @Override
  public String address() {
    return network.address();
  }

  @Override
  public void start(StateMachine machine) {
    replica = new RaftReplica(pe, contacts, new History(machine), peers, proposals, random);
    askForPoll();
  }

  @Override
  public void propose(byte[] command) {
    proposals.add(command, LeaderRoute.MAX_HOPS + 1, now());
    if (replica != null) {
      replica.onOwnProposal();
    }
    askForPoll();
  }

  @Override
  public boolean poll() {
    RaftReplica started = replica;
    if (started == null) {
      return false;
    }
    long now = now();
    int received = 0;
    for (Network.Packet packet; (packet = network.receive()) != null; ) {
      NodeMessage message = NodeMessageCodec.decode(packet);
      if (message != null) {
        started.receive(packet.sender(), message, now);
      }
      if (++received == MAX_MESSAGES_PER_POLL) {
        wake.run();
        break;
      }
    }
    boolean hasWork = received > 0 || hasNews;
    if (hasWork || now >= tickAt || started.isDue(now)) {
      long index = started.history().position().index();
      step(started, now);
      hasWork |= index != started.history().position().index();
    }
    return hasWork;
  }

  @Override
  public void catchUp() {
    if (replica != null && hasNews) {
      step(replica, now());
    }
  }

  @Override
  public long requestRead() {
    askForPoll();
    return requireNonNull(replica).reads().request();
  }

  @Override
  public long completedRead() {
    return replica == null ? 0 : replica.reads().completed();
  }

  @Override
  public OptionalLong lag() {
    return replica == null ? OptionalLong.empty() : OptionalLong.of(replica.lag());
  }

  @Override
  public boolean isRestoring() {
    return replica != null && replica.isRestoring();
  }

  @Override
  public long leaderChanges() {
    return replica == null ? 0 : replica.leaderChanges();
  }

  @Override
  public boolean hasEnded(Member member) {
    return network.hasEnded(member.address());
  }

  @Override
  public void confirmDead(Member member) {
    if (!peers.isLost(member.address())) {
      peers.addLost(member.address());
      askForPoll();
    }
  }

  @Override
  public boolean areContactsDead() {
    List<String> known = new ArrayList<>(contacts);
    if (replica != null) {
      replica.history().members().forEach(member -> known.add(member.address()));
    }
    long now = now();
    return known.stream().allMatch(other -> other.equals(address()) || peers.isVacant(other, now));
  }

  @Override
  public boolean handOver() {
    boolean isDone = replica == null || replica.handOver(now());
    network.flush();
    return isDone;
  }

  @Override
  public void close() {
    if (replica != null) {
      replica.close();
    }
    replica = null;
    network.close();
  }

  private void step(RaftReplica started, long now) {
    hasNews = false;
    tickAt = now + TICK_MILLIS;
    started.step(now);
    network.flush();
  }

  private void askForPoll() {
    if (!hasNews) {
      hasNews = true;
      wake.run();
    }
  }

  /** Returns the milliseconds since this node opened. */
  private long now() {
    return (nanoClock.getAsLong() - openedAt) / 1_000_000;
  }
}
