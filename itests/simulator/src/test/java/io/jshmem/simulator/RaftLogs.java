package io.jshmem.simulator;

import io.jshmem.consensus.raft.Network;
import io.jshmem.consensus.raft.RaftLog;
import io.jshmem.spi.Consensus;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code consensus/raft}, over the simulated {@link Links}. */
final class RaftLogs implements Logs {
  /** About what the kernel keeps for a process that is paused. */
  private static final int LONGEST_QUEUE = 2_000;

  private final World world;
  private final Links links;
  private final Map<String, End> ends = new HashMap<>();

  RaftLogs(World world, Links links) {
    this.world = world;
    this.links = links;
  }

  @Override
  public Consensus open(Node node, List<String> contacts) {
    End end = new End(node);
    ends.put(end.address(), end);
    Pe pe = node.pe();
    return new RaftLog(pe.number(), contacts, end, pe::nanoTime, world.newRandom(), node::wake);
  }

  /** A host that is up closes the connections of a process that has ended. */
  @Override
  public void onEnd(Node node) {
    if (node.pe().isHostUp()) {
      for (End other : ends.get(node.name()).connected) {
        links.carry(
            node.pe(),
            other.node.pe(),
            () -> {
              other.ended.add(node.name());
              other.node.wake();
            });
      }
    }
  }

  private final class End implements Network {
    final Node node;
    final Queue<Packet> arrived = new ArrayDeque<>();
    final Set<End> connected = new LinkedHashSet<>();
    final Set<String> ended = new HashSet<>();
    final Set<String> refusing = new HashSet<>();

    End(Node node) {
      this.node = node;
    }

    @Override
    public String address() {
      return node.name();
    }

    @Override
    public void send(String address, byte[] message) {
      End target = ends.get(address);
      if (target != null) {
        Packet packet = new Packet(address(), message);
        links.carry(node.pe(), target.node.pe(), () -> target.accept(this, packet));
      }
    }

    private void accept(End sender, Packet packet) {
      if (!node.hasEnded()) {
        if (connected.add(sender)) {
          sender.connected.add(this);
        }
        if (arrived.size() < LONGEST_QUEUE) {
          arrived.add(packet);
          node.wake();
        }
      } else if (node.pe().isHostUp()) {
        links.carry(node.pe(), sender.node.pe(), () -> sender.refusing.add(address()));
      }
    }

    @Override
    public @Nullable Packet receive() {
      return arrived.poll();
    }

    @Override
    public boolean hasEnded(String address) {
      return !ended.isEmpty() && ended.contains(address);
    }

    @Override
    public boolean refuses(String address) {
      return refusing.contains(address);
    }

    @Override
    public void close() {}
  }
}
