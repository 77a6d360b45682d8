package io.jshmem.simulator;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The calls in which the programs wait for the control plane. */
final class Requests {
  private record Call(int number, Node node, String title) {}

  private final World world;
  private final Set<Call> open = new LinkedHashSet<>();
  private int calls;

  Requests(World world) {
    this.world = world;
  }

  <T> void await(Node node, String title, CompletableFuture<T> reply, Consumer<T> success) {
    Call call = new Call(calls++, node, title);
    open.add(call);
    node.when(
        reply,
        value -> {
          open.remove(call);
          success.accept(value);
        },
        failure -> {
          open.remove(call);
          world.trace("%s: %s fails with %s", node, title, failure.getClass().getSimpleName());
          Workload.expectRefusal(world, failure);
        });
  }

  List<String> unanswered() {
    return open.stream()
        .filter(call -> call.node.isActing())
        .map(call -> call.title + " of " + call.node)
        .toList();
  }
}
