package io.jshmem.simulator;

import io.jshmem.spi.Consensus;
import io.jshmem.spi.StateMachine;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.Optional;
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
  public void catchUp() {
    log.catchUp();
  }

  @Override
  public long requestRead() {
    return bug.requestRead(log);
  }

  @Override
  public long completedRead() {
    return log.completedRead();
  }

  @Override
  public Optional<String> problem() {
    return log.problem();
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

    /** Each part carries the snapshot's place in the tree, once that is decided. */
    @Override
    public Snapshot snapshot() {
      Snapshot snapshot = super.snapshot();
      LogTree.Entry first = place();
      return new Snapshot() {
        private LogTree.Entry at;

        @Override
        public byte[] nextPart() {
          byte[] part = snapshot.nextPart();
          if (at == null && snapshot.index() >= 0) {
            at = place();
            tree.get().compare(node, at);
            if (at != first) {
              world.reach(Situation.ENTRIES_DURING_SNAPSHOT);
            }
          }
          return part == null
              ? null
              : new Encoder().putInt(at == null ? -1 : at.id()).putBytes(part).toBytes();
        }

        @Override
        public long index() {
          return snapshot.index();
        }

        @Override
        public boolean isComplete() {
          return snapshot.isComplete();
        }

        @Override
        public void close() {
          snapshot.close();
        }
      };
    }

    @Override
    public Restore restore() {
      Restore restore = super.restore();
      return new Restore() {
        private int id;

        @Override
        public void add(byte[] part) {
          Decoder in = new Decoder(part);
          id = in.getInt();
          restore.add(in.getBytes());
        }

        @Override
        public void finish() {
          world.reach(index() < 0 ? Situation.SNAPSHOT_TO_JOINER : Situation.SNAPSHOT_TO_MEMBER);
          restore.finish();
          place = tree.get().get(id);
          world.trace("%s restores the snapshot of index %d", node, place.index());
          tree.get().compare(node, place);
        }

        @Override
        public void close() {
          restore.close();
        }
      };
    }
  }
}
