package io.jshmem.simulator;

import io.jshmem.spi.Consensus;
import io.jshmem.spi.StateMachine;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Supplier;

/** A node's end of the log, which shows the {@link LogTree} all that it does to the state. */
final class ObservedLog implements Consensus {
  private final World world;
  private final Consensus log;
  private final Node node;
  private final Supplier<LogTree> tree;
  private final Bug bug;
  private LogTree.Entry place;

  ObservedLog(World world, Consensus log, Node node, Supplier<LogTree> tree, Bug bug) {
    this.world = world;
    this.log = log;
    this.node = node;
    this.tree = tree;
    this.bug = bug;
  }

  /** Returns the last entry that the node has applied. */
  LogTree.Entry place() {
    return place == null ? tree.get().get(0) : place;
  }

  @Override
  public void start(StateMachine machine) {
    log.start(new Observed(bug.wrap(machine, node)));
  }

  @Override
  public String address() {
    return log.address();
  }

  @Override
  public void propose(byte[] command) {
    log.propose(command);
  }

  @Override
  public boolean poll() {
    return log.poll();
  }

  @Override
  public long leaderChanges() {
    return log.leaderChanges();
  }

  @Override
  public boolean hasEnded(StateMachine.Member member) {
    return log.hasEnded(member);
  }

  @Override
  public void confirmDead(StateMachine.Member member) {
    log.confirmDead(member);
  }

  @Override
  public boolean areContactsDead() {
    return log.areContactsDead();
  }

  @Override
  public boolean handOver() {
    return log.handOver();
  }

  @Override
  public void close() {
    log.close();
  }

  private final class Observed extends ForwardingStateMachine {
    Observed(StateMachine machine) {
      super(machine);
    }

    @Override
    public void apply(long index, byte[] command) {
      super.apply(index, command);
      place = tree.get().applied(node, place(), command);
    }

    /** The snapshot carries its place in the tree. */
    @Override
    public byte[] snapshot() {
      byte[] state = super.snapshot();
      tree.get().compare(node, place(), state);
      return ByteBuffer.allocate(Integer.BYTES + state.length)
          .putInt(place().id())
          .put(state)
          .array();
    }

    @Override
    public void restore(byte[] snapshot) {
      world.reach(index() < 0 ? Situation.SNAPSHOT_TO_JOINER : Situation.SNAPSHOT_TO_MEMBER);
      super.restore(Arrays.copyOfRange(snapshot, Integer.BYTES, snapshot.length));
      place = tree.get().get(ByteBuffer.wrap(snapshot).getInt());
      world.trace("%s restores the snapshot of index %d", node, place.index());
      tree.get().compare(node, place, super.snapshot());
    }
  }
}
