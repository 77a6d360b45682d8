package io.jshmem.simulator;

import static io.jshmem.simulator.Property.ATOMIC_SWAP;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.control.Cause;
import io.jshmem.control.Command;
import io.jshmem.control.Member;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** The programs change settings, each time another, and are told whether that has happened. */
final class Swaps implements Workload {
  private static final String ATOMICS = "atomics";

  private final World world;
  private final Function<Member, Node> nodes;
  private final Requests requests;
  private final Map<String, LogTree.Entry> committed = new TreeMap<>();
  private final Map<String, LogTree.Entry> confirmed = new TreeMap<>();
  private final Map<String, LogTree.Entry> refused = new TreeMap<>();
  private int swaps;

  Swaps(World world, Function<Member, Node> nodes) {
    this.world = world;
    this.nodes = nodes;
    this.requests = new Requests(world);
  }

  static boolean isOfAtomics(Command.Reconfigure change) {
    return change.changes().containsValue(ATOMICS);
  }

  /** Learns that a PE has moved to the new settings, because of an entry. */
  void onCommit(Command.Reconfigure change, LogTree.Entry entry) {
    change.changes().keySet().forEach(key -> committed.put(key, entry));
  }

  @Override
  public void perform(Node node) {
    // A swap takes many more entries than anything else.
    if (world.chance(0.4)) {
      probe(node, () -> {});
    }
  }

  @Override
  public void probe(Node node, Runnable success) {
    String key = "swap" + ++swaps;
    Map<String, String> changes = Map.of(key, world.chance(0.3) ? ATOMICS : "routes");
    long livingBefore = node.state().memberTable().living().count();
    requests.await(
        node,
        key,
        node.control().proposer().request(new Command.Reconfigure(Cause.SET, changes)),
        reply -> {
          world.trace("%s: %s ends with \"%s\"", node, key, new String(reply, UTF_8));
          if (reply.length > 0) {
            world.reach(Situation.SWAP_REFUSED);
            refused.put(key, node.place());
            return;
          }
          boolean hasLostOne = node.state().memberTable().living().count() < livingBefore;
          world.reach(
              hasLostOne ? Situation.SWAP_COMMITTED_DESPITE_FAILURE : Situation.SWAP_COMMITTED);
          confirmed.put(key, node.place());
          node.state().memberTable().listening().map(nodes).forEach(each -> expect(each, key));
          success.run();
        });
  }

  @Override
  public List<String> unanswered() {
    return requests.unanswered();
  }

  @Override
  public void checkAtRest(List<Node> members) {
    refused.forEach(
        (key, entry) ->
            ATOMIC_SWAP.check(
                entry.isDropped() || !committed.containsKey(key) || committed.get(key).isDropped(),
                "%s was reported as refused, and a PE has committed it",
                key));
    for (Node member : members) {
      ATOMIC_SWAP.check(
          member.dataPlane().settings().equals(member.state().settings()),
          "%s works with %s, and the job's settings are %s",
          member,
          member.dataPlane().settings(),
          member.state().settings());
      confirmed.forEach(
          (key, entry) -> {
            if (!entry.isDropped()) {
              expect(member, key);
            }
          });
    }
  }

  private static void expect(Node node, String key) {
    ATOMIC_SWAP.check(
        !node.isActing() || node.dataPlane().settings().containsKey(key),
        "%s was reported as done, and %s lacks it",
        key,
        node);
  }
}
