package io.jshmem.simulator;

import static io.jshmem.simulator.Property.DURABILITY;

import io.jshmem.names.Entry;
import io.jshmem.names.EntryType;
import io.jshmem.names.NameTable;
import io.jshmem.names.Outcome;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The programs create, remove, reset and force a few names, and so often race for one. */
final class Names implements Workload {
  private static final List<String> ARRAYS = List.of("a", "b", "c", "d");

  private final World world;
  private final Run run;
  private final Stores stores;
  private final Requests requests;

  Names(Run run, Stores stores) {
    this.world = run.world();
    this.run = run;
    this.stores = stores;
    this.requests = new Requests(world);
  }

  @Override
  public void perform(Node node) {
    String name = world.oneOf(ARRAYS);
    switch (world.below(10)) {
      case 0, 1, 2, 3 ->
          create(node, Entry.wanted(name, EntryType.LONG, world.below(200)), _ -> {});
      case 4, 5, 6 -> remove(node, name, () -> {});
      case 7 -> remove(node, world.oneOf(Locks.NAMES), () -> {});
      case 8 -> call(node, "reset " + name, node.names().driver().reset(name), _ -> {});
      default -> force(node);
    }
  }

  @Override
  public void probe(Node node, Runnable success) {
    Entry small = Entry.wanted("a", EntryType.BYTE, 1);
    // Two arrays alone never fill the room.
    remove(node, "b", () -> remove(node, "a", () -> create(node, small, _ -> success.run())));
  }

  /** Creates an object, and hands it on unless it has gone again. */
  void create(Node node, Entry wanted, Consumer<Entry> success) {
    call(
        node,
        "create " + wanted.name(),
        node.names().driver().create(wanted),
        outcome -> {
          world.reach(Situation.NAME_CREATED);
          List<Entry> found = named(wanted.name(), outcome, node);
          DURABILITY.check(found.size() == 1, "%s was created, and is not there", wanted.name());
          success.accept(found.getFirst());
        });
  }

  @Override
  public List<String> unanswered() {
    return requests.unanswered();
  }

  @Override
  public boolean hasFinishedBackgroundWork(Node member) {
    long version = member.names().table().version();
    return member.names().shown().version() == version
        && (!run.scenario().hasStore() || member.pe().disk().journal().version() == version);
  }

  @Override
  public void checkAtRest(List<Node> members) {
    for (Node member : members) {
      NameTable table = member.names().table();
      List<Entry> shown = member.names().shown().entries();
      DURABILITY.check(
          shown.equals(table.entries()), "%s shows %s, not %s", member, shown, table.entries());
      int pe = member.pe().number();
      DURABILITY.check(
          !run.scenario().hasStore()
              || member.pe().disk().losses() > 0
              || shown.stream().noneMatch(entry -> table.isLost(entry.serial(), pe)),
          "%s has kept its disk, and lost a part",
          member);
      List<Entry> placed = shown.stream().sorted(Comparator.comparingLong(Entry::offset)).toList();
      for (int i = 1; i < placed.size(); i++) {
        Entry last = placed.get(i - 1);
        DURABILITY.check(
            last.offset() + last.footprint(NamedObjects.LOCK_BYTES) <= placed.get(i).offset(),
            "%s overlaps %s",
            last,
            placed.get(i));
      }
    }
  }

  private void remove(Node node, String name, Runnable success) {
    call(
        node,
        "remove " + name,
        node.names().driver().remove(name),
        outcome -> {
          if (outcome.status() == Outcome.Status.DONE) {
            world.reach(Situation.NAME_REMOVED);
          }
          DURABILITY.check(
              named(name, outcome, node).isEmpty(), "%s was removed, and is there", name);
          success.run();
        });
  }

  private void force(Node node) {
    long version = node.names().shown().version();
    var before = node.state().memberTable().listening().map(run::nodeOf).toList();
    call(
        node,
        "force",
        node.names().driver().force(),
        _ -> {
          world.reach(Situation.FORCED);
          // One that has ended since may have lost its disk.
          node.state()
              .memberTable()
              .listening()
              .map(run::nodeOf)
              .filter(member -> before.contains(member) && !member.hasEnded())
              .forEach(member -> promise(version, node, member, true));
        });
  }

  private void call(
      Node node, String title, CompletableFuture<Outcome> result, Consumer<Outcome> success) {
    requests.await(
        node,
        title,
        result,
        outcome -> {
          world.trace("%s: %s gives %s", node, title, outcome);
          if (!outcome.isFailure()) {
            promise(outcome.version(), node, node, false);
            success.accept(outcome);
            run.moments().onAcknowledgement();
          }
        });
  }

  private void promise(long version, Node told, Node holder, boolean isForced) {
    if (run.scenario().hasStore()) {
      stores.promise(version, told, holder.pe().disk(), isForced);
    }
  }

  private List<Entry> named(String name, Outcome outcome, Node node) {
    return stores.entriesOf(outcome.version(), node).stream()
        .filter(entry -> entry.name().equals(name))
        .toList();
  }
}
