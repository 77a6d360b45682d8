package io.jshmem.names.local;

import io.jshmem.StartupException;
import io.jshmem.control.driver.JobLog;
import io.jshmem.control.driver.LogReplies;
import io.jshmem.names.NameDriver;
import io.jshmem.names.NameTable;
import io.jshmem.names.RecoveredState;
import io.jshmem.names.RecoveryPlan;
import io.jshmem.names.store.IoAction;
import io.jshmem.names.store.StoreComparison;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.pe.Presence;
import io.jshmem.runtime.util.Sections;
import io.jshmem.spi.Deadline;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Recovers the named objects when a PE starts or rejoins, and closes the store when it leaves. */
public final class NameLifecycle implements AutoCloseable {

  private final LocalPe pe;
  private final MembershipView membership;
  private final Presence presence;
  private final Regions regions;
  private final @Nullable StoreWriter writer;
  private final NameDriver driver;
  private final LocalNameEffects effects;
  private final PartRecovery recovery;

  /** The time of day in nanoseconds, or more if a store has tokens above that. */
  private final LongSupplier tokenClock;

  /** The version of the table that this PE has recovered. */
  private long version;

  NameLifecycle(
      LocalPe pe,
      MembershipView membership,
      Presence presence,
      Regions regions,
      NameDriver driver,
      LocalNameEffects effects,
      PartRecovery recovery,
      LongSupplier tokenClock) {
    this.tokenClock = tokenClock;
    this.pe = pe;
    this.membership = membership;
    this.presence = presence;
    this.regions = regions;
    this.writer = effects.writer;
    this.driver = driver;
    this.effects = effects;
    this.recovery = recovery;
  }

  /**
   * Recovers from the store, in a job that starts. A crash may have left some journals behind, and
   * those catch up with the latest. Every PE calls it.
   */
  public void recover(RecoveredState own, StoreComparison all) {
    int me = pe.job().pe();
    if (me == all.latestPe()) {
      driver.load(own, all.version(), tokenClock.getAsLong());
    }
    RecoveryPlan plan =
        new RecoveryPlan(await(driver.loaded(), "the names in the store", all.latestPe()), own);
    if (all.mayLackNames() && me == 0) {
      pe.job()
          .log(
              System.Logger.Level.WARNING,
              "no PE has a sound journal, so names may be gone; "
                  + plan.view().entries().size()
                  + " are left");
    }
    version = all.version();
    attempt(() -> recovery.recover(plan, version, all.isBehind(me)));
    var _ = await(driver.reportLosses(plan).thenApply(_ -> true), "the job's log", me);
  }

  /** Returns what a member tells a PE that rejoins. */
  public Map<String, String> info() {
    return writer == null
        ? regions.orphans().info(membership::hasFailed)
        : writer.store().peerInfo();
  }

  /**
   * Copies the running job's names when this PE rejoins, and recovers its own parts.
   *
   * @param members each one's {@link #info}
   * @return the report for {@link NameTable#onAdmission}
   */
  public Map<String, String> catchUp(
      Collection<Map<String, String>> members, JobLog log, NameTable table) {
    int me = pe.job().pe();
    long size = log.exclusively(table::size);
    if (regions.layout().namedBytes() < size) {
      throw new StartupException(
          "it has memheap.named-size="
              + regions.layout().namedBytes()
              + " and the running job "
              + size
              + "; a restart may raise that, but not lower it");
    }
    RecoveredState own;
    if (writer == null) {
      for (int other :
          membership.pes().filter(one -> one == me || membership.hasFailed(one)).toArray()) {
        attempt(() -> regions.orphans().adopt(other, members));
      }
      own = RecoveredState.withoutStore(regions.orphans().has(me));
    } else {
      own =
          writer
              .store()
              .readmit(new StoreComparison(members, pe.job().size()), regions.namedFileBytes());
    }
    RecoveryPlan plan =
        new RecoveryPlan(LogReplies.join(log.read(_ -> table.viewForRejoin(me))), own);
    version = plan.view().version();
    attempt(() -> recovery.recover(plan, version, true));
    return Sections.join(
        plan.report(), Map.of(NameTable.SIZE, Long.toString(regions.layout().namedBytes())));
  }

  /** Makes the names usable, once the log knows which parts this PE has. */
  public void start() {
    if (writer != null) {
      attempt(writer.store()::start);
      attempt(writer.clock()::start);
    }
    var _ = await(driver.start(version).thenApply(_ -> true), "the job's log", pe.job().pe());
  }

  /**
   * Called once all PEs have started, before the program runs. It records their store clocks, and
   * reads which parts they have lost.
   */
  public void afterAllStarted() {
    if (writer != null) {
      attempt(writer.clock()::recordPeerClocks);
      var _ = await(driver.read(), "the job's log", pe.job().pe());
    }
  }

  /** Called when the program has closed. */
  void leave() {
    if (writer != null && !presence.isJobOver()) {
      writer.clock().leave();
    }
  }

  @Override
  public void close() throws IOException {
    effects.close();
    if (writer != null) {
      writer.clock().close();
      if (writer.clock().hasLeft()
          && !regions.isPinned()
          && membership.pes().allMatch(this::isDone)) {
        writer.store().quiesce();
      }
    }
  }

  private boolean isDone(int other) {
    return other == pe.job().pe()
        || presence.hasLeft(other)
        || (membership.hasFailed(other) && !regions.isMappedBy(other));
  }

  private <T> T await(CompletableFuture<T> result, String what, int source) {
    Runnable requireSource =
        () -> {
          if (membership.hasFailed(source)) {
            throw membership.failure(source);
          }
        };
    return LogReplies.await(pe.waits(), result, what, Deadline.NEVER, requireSource).orElseThrow();
  }

  private void attempt(IoAction step) {
    var _ =
        LogReplies.join(
            effects.onJournalThread(
                () -> {
                  try {
                    step.run();
                  } catch (IOException e) {
                    throw failure(e);
                  }
                }));
  }

  private StartupException failure(IOException cause) {
    String source =
        writer == null
            ? "a PE's previous heap"
            : "the store " + writer.store().data().path().getParent();
    return new StartupException(
        "cannot recover the named objects of " + source + ": " + cause, cause);
  }
}
