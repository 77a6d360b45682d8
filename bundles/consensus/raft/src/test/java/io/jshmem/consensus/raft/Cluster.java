package io.jshmem.consensus.raft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.StateMachine.Member;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Nodes of a log on one thread, with a clock and a network that follow from a seed. */
final class Cluster {
  private record Delivery(long due, long sequence, Node to, Network.Packet packet) {}

  static final int HOLD_MILLIS = 20;

  final List<Node> nodes = new ArrayList<>();
  final Random random;
  double loss;
  int maxDelayMillis = 1;
  long now;
  long messages;
  long writes;
  long bytesSent;
  int bytesPerMilli = Integer.MAX_VALUE;
  private final long seed;
  private final Set<List<Node>> cuts = new HashSet<>();
  private final PriorityQueue<Delivery> underWay =
      new PriorityQueue<>(
          Comparator.comparingLong(Delivery::due).thenComparingLong(Delivery::sequence));
  private int commands;

  final class Node implements Network {
    final int pe;
    final String address = "e" + nodes.size();
    final RaftLog log;
    ListMachine machine;
    boolean isPaused;
    boolean isDead;
    private final ArrayDeque<Packet> inbox = new ArrayDeque<>();
    private final Map<String, List<byte[]>> held = new LinkedHashMap<>();
    private long releaseAt;
    private boolean isEndSeen;
    private boolean isWoken;
    private long polledAt;

    Node(int pe, List<String> contacts) {
      this.pe = pe;
      log = new RaftLog(pe, contacts, this, () -> now * 1_000_000, random, () -> isWoken = true);
      nodes.add(this);
    }

    Member member() {
      return new Member(pe, 0, address, false);
    }

    boolean isMember() {
      return machine.members().stream().anyMatch(member -> member.address().equals(address));
    }

    void propose(String command) {
      log.propose(command.getBytes(UTF_8));
    }

    /** Dies with its host, so that nobody can be sure. */
    void vanish() {
      isDead = true;
    }

    @Override
    public void close() {
      isDead = true;
      isEndSeen = true;
    }

    @Override
    public String address() {
      return address;
    }

    @Override
    public void send(String to, byte[] message) {
      sendLater(to, message);
      write(to, held.remove(to));
    }

    @Override
    public void sendLater(String to, byte[] message) {
      releaseAt = held.isEmpty() ? now + HOLD_MILLIS : releaseAt;
      held.computeIfAbsent(to, _ -> new ArrayList<>()).add(message);
    }

    @Override
    public void release() {
      held.forEach(this::write);
      held.clear();
    }

    private void write(String to, List<byte[]> batch) {
      writes++;
      batch.forEach(message -> carry(to, message));
    }

    private void carry(String to, byte[] message) {
      Node target = find(to);
      messages++;
      bytesSent += message.length;
      if (!cuts.contains(List.of(this, target)) && random.nextDouble() >= loss) {
        long due = now + 1 + random.nextInt(maxDelayMillis) + message.length / bytesPerMilli;
        underWay.add(new Delivery(due, messages, target, new Packet(address, message)));
      }
    }

    @Override
    public Packet receive() {
      return inbox.poll();
    }

    @Override
    public boolean hasEnded(String other) {
      return find(other).isEndSeen && !cuts.contains(List.of(find(other), this));
    }

    @Override
    public boolean refuses(String other) {
      return hasEnded(other);
    }
  }

  Cluster(long seed, int voters, int nonVoters) {
    this.seed = seed;
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    List<Member> founders = new ArrayList<>();
    for (int pe = 0; pe < voters + nonVoters; pe++) {
      founders.add(new Member(pe, 0, new Node(pe, List.of()).address, pe < voters));
    }
    for (Node node : nodes) {
      node.machine = new ListMachine(founders);
      node.log.start(node.machine);
    }
  }

  Node node(int number) {
    return nodes.get(number);
  }

  List<Node> living() {
    return nodes.stream().filter(node -> !node.isDead).toList();
  }

  Node join(int pe, Node... contacts) {
    Node node = new Node(pe, List.of(contacts).stream().map(Node::address).toList());
    node.machine = new ListMachine(List.of());
    node.log.start(node.machine);
    return node;
  }

  void cutOneWay(Node from, Node to) {
    cuts.add(List.of(from, to));
  }

  /** Cuts each of the first nodes from each of the others. */
  void cut(List<Node> side, List<Node> others) {
    for (Node a : side) {
      for (Node b : others) {
        cutOneWay(a, b);
        cutOneWay(b, a);
      }
    }
  }

  void heal() {
    cuts.clear();
    loss = 0;
    maxDelayMillis = 1;
    nodes.forEach(node -> node.isPaused = false);
  }

  void run(long millis) {
    for (long until = now + millis; now < until; ) {
      now++;
      while (!underWay.isEmpty() && underWay.peek().due() <= now) {
        Delivery delivery = underWay.remove();
        delivery.to().inbox.add(delivery.packet());
        delivery.to().isWoken = true;
      }
      for (Node node : nodes) {
        if (!node.isDead && !node.isPaused && (node.isWoken || now - node.polledAt >= 20)) {
          node.isWoken = false;
          node.polledAt = now;
          node.log.poll();
        }
        if (!node.isDead && !node.isPaused && now >= node.releaseAt) {
          node.release();
        }
      }
    }
  }

  /** Runs until a condition holds, and returns how long that took on the simulated clock. */
  long await(String what, BooleanSupplier condition) {
    long start = now;
    while (!condition.getAsBoolean()) {
      assertThat(now - start).as("seed %d waits until %s", seed, what).isLessThan(30_000);
      run(5);
    }
    return now - start;
  }

  /** Proposes a command as the runtime does, until its proposer has applied it. */
  long commit(Node proposer, String command) {
    long[] last = {Long.MIN_VALUE / 2, 0};
    return await(
        proposer.address + " applies " + command,
        () -> {
          if (proposer.machine.has(command)) {
            return true;
          }
          if (now - last[0] >= 500 || last[1] != proposer.log.leaderChanges()) {
            last[0] = now;
            last[1] = proposer.log.leaderChanges();
            proposer.propose(command);
          }
          return false;
        });
  }

  long commit(Node proposer) {
    return commit(proposer, nextCommand());
  }

  String nextCommand() {
    return "c" + commands++;
  }

  /** Checks that each of some nodes can commit, and that they then have the same entries. */
  void assertWorking(List<Node> group) {
    group.forEach(this::commit);
    await(
        "all have the same entries",
        () -> group.stream().map(node -> node.machine.applied).distinct().count() == 1);
  }

  void assertStalled(List<Node> group) {
    String command = nextCommand();
    for (int i = 0; i < 12; i++) {
      group.forEach(node -> node.propose(command));
      run(500);
    }
    assertThat(group).as("seed %d", seed).noneMatch(node -> node.machine.has(command));
  }

  /** Checks that of any two of some nodes, one's entries begin with the other's. */
  void assertOneHistory(List<Node> group) {
    List<String> longest =
        group.stream().map(e -> e.machine.applied).max(Comparator.comparingInt(List::size)).get();
    for (Node node : group) {
      List<String> own = node.machine.applied;
      assertThat(own)
          .as("seed %d, %s", seed, node.address)
          .isEqualTo(longest.subList(0, own.size()));
    }
  }

  private Node find(String address) {
    return nodes.get(Integer.parseInt(address.substring(1)));
  }
}
