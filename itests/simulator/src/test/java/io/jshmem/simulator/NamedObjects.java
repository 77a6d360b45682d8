package io.jshmem.simulator;

import static io.jshmem.simulator.Scheduler.MICROS;
import static io.jshmem.simulator.Scheduler.MILLIS;

import io.jshmem.HeapExhaustedException;
import io.jshmem.names.Changes;
import io.jshmem.names.Entry;
import io.jshmem.names.Home;
import io.jshmem.names.NameDriver;
import io.jshmem.names.NameEffects;
import io.jshmem.names.NameTable;
import io.jshmem.names.RecoveredState;
import io.jshmem.names.RecoveryPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Stands for the runtime around one node's real {@link NameDriver}: its journal and its handles.
 */
final class NamedObjects implements NameEffects {
  /** Small enough to be full at times. */
  static final long NAMED_BYTES = 4096;

  static final long LOCK_BYTES = 128;

  private final World world;
  private final Run run;
  private final Node node;
  private final NameTable table;
  private final NameDriver driver;
  private final Disk disk;
  private final Map<Long, Home> homes = new HashMap<>();
  private final Set<Long> retired = new HashSet<>();

  /** What the program sees, which is in the journal if the job has a store. */
  private Disk.Journal shown = Disk.Journal.EMPTY;

  NamedObjects(Run run, Node node, NameTable table) {
    this.world = run.world();
    this.run = run;
    this.node = node;
    this.table = table;
    this.disk = node.pe().disk();
    this.driver =
        new NameDriver(
            table,
            node.pe().number(),
            LOCK_BYTES,
            CombinedState.forNames(node.control().proposer()),
            this);
  }

  NameTable table() {
    return table;
  }

  NameDriver driver() {
    return driver;
  }

  Disk.Journal shown() {
    return shown;
  }

  Home homeOf(Entry lock) {
    return homes.get(lock.serial());
  }

  boolean isUsable(Entry entry) {
    return shown.entries().contains(entry) && !retired.contains(entry.serial());
  }

  /** Starts a founder, and says when it has all the names. */
  void found(boolean loads, Runnable done) {
    if (!run.scenario().hasStore()) {
      then(driver.start(0), _ -> done.run());
      return;
    }
    if (loads) {
      driver.load(disk.holdings(), disk.journal().version(), node.pe().wallClock());
    }
    then(
        driver.loaded(),
        basis -> {
          RecoveryPlan takeover = takeOver(basis, node.place());
          then(
              driver.reportLosses(takeover),
              _ -> then(driver.start(basis.version()), _ -> done.run()));
        });
  }

  /** Takes the names over for a PE that rejoins, and returns its report. */
  Map<String, String> rejoin(RecoveryPlan.JobView basis, LogTree.Entry place) {
    RecoveryPlan takeover = takeOver(basis, place);
    var _ = driver.start(basis.version());
    return takeover.report();
  }

  @Override
  public void wake() {
    node.wake();
  }

  @Override
  public boolean hasMapped(int pe) {
    List<Integer> hosts = run.scenario().hosts();
    return run.scenario().isMapped() && hosts.get(pe) == node.pe().host();
  }

  @Override
  public void setHome(long serial, Home home) {
    homes.put(serial, home);
  }

  @Override
  public CompletableFuture<?> apply(Changes changes) {
    LogTree.Entry place = node.place();
    return onDisk(
        () -> {
          List<Entry> entries = new ArrayList<>(shown.entries());
          for (Changes.Change change : changes.list()) {
            if (change.isRemoval()) {
              entries.remove(change.entry());
            } else {
              entries.add(change.entry());
            }
          }
          write(
              new Disk.Journal(
                  changes.version(), entries, changes.absences(), shown.lost(), place));
        });
  }

  @Override
  public CompletableFuture<?> tryJournal(Entry entry) {
    return onDisk(() -> {});
  }

  @Override
  public CompletableFuture<?> forceJournal() {
    return later(disk::force);
  }

  @Override
  public CompletableFuture<?> zero(Entry entry, List<Integer> pes) {
    return onDisk(() -> {});
  }

  @Override
  public CompletableFuture<?> discard(Entry entry) {
    return later(() -> {});
  }

  @Override
  public CompletableFuture<?> retire(Entry entry) {
    return later(
        () -> {
          if (run.locks().isHeld(entry, node)) {
            throw new IllegalStateException(entry.name() + " is in use");
          }
          retired.add(entry.serial());
        });
  }

  @Override
  public CompletableFuture<?> finishRemoval(Entry entry, boolean isRemoved) {
    return later(() -> retired.remove(entry.serial()));
  }

  @Override
  public CompletableFuture<?> reset(Entry array) {
    return onDisk(
        () -> {
          Set<Long> lost = new HashSet<>(shown.lost());
          lost.remove(array.serial());
          write(
              new Disk.Journal(
                  shown.version(), shown.entries(), shown.absences(), lost, shown.source()));
          disk.force();
        });
  }

  @Override
  public CompletableFuture<?> force() {
    return onDisk(disk::force);
  }

  @Override
  public CompletableFuture<?> afterForce() {
    return later(() -> {});
  }

  private RecoveryPlan takeOver(RecoveryPlan.JobView basis, LogTree.Entry place) {
    RecoveryPlan takeover =
        new RecoveryPlan(
            basis,
            run.scenario().hasStore() ? disk.holdings() : RecoveredState.withoutStore(false));
    if (!takeover.lost().isEmpty()) {
      world.reach(Situation.PARTS_LOST);
    }
    shown =
        new Disk.Journal(
            basis.version(), basis.entries(), basis.absences(), takeover.lost(), place);
    if (run.scenario().hasStore()) {
      disk.rewrite(shown);
    }
    return takeover;
  }

  private void write(Disk.Journal next) {
    shown = next;
    if (run.scenario().hasStore()) {
      run.bug().write(() -> disk.append(next), node);
    }
  }

  private CompletableFuture<?> onDisk(Runnable work) {
    return later(
        () -> {
          if (run.scenario().hasStore() && run.isDiskFull(node.pe())) {
            world.reach(Situation.DISK_FULL);
            throw new HeapExhaustedException("No space left on device");
          }
          work.run();
        });
  }

  private CompletableFuture<?> later(Runnable work) {
    CompletableFuture<Void> result = new CompletableFuture<>();
    node.after(
        world.spread(20 * MICROS, 30 * MILLIS),
        () -> {
          try {
            work.run();
            result.complete(null);
          } catch (HeapExhaustedException | IllegalStateException e) {
            result.completeExceptionally(e);
          }
        });
    return result;
  }

  private <T> void then(CompletableFuture<T> future, Consumer<T> next) {
    node.when(
        future,
        next,
        failure -> {
          throw new AssertionError(failure);
        });
  }
}
