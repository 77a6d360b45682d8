package io.jshmem.names.local;

import io.jshmem.StartupException;
import io.jshmem.names.NameDriver;
import io.jshmem.names.NameTable;
import io.jshmem.names.RecoveredState;
import io.jshmem.names.Takeover;
import io.jshmem.names.store.StoreComparison;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.pe.Presence;
import io.jshmem.spi.Deadline;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What happens to the named objects when a PE starts, rejoins or leaves. */
public final class Persistence implements AutoCloseable {
  private interface Step {
    void run() throws IOException;
  }

  private final LocalPe pe;
  private final MembershipView membership;
  private final Presence presence;
  private final Regions regions;
  private final @Nullable StoreWriter writer;
  private final NameDriver driver;
  private final LocalNameEffects effects;
  private final PartRecovery recovery;
  private final Supplier<CompletableFuture<Takeover.Basis>> runningJob;

  /** That of the directory which this PE has taken over. */
  private long version;

  Persistence(
      LocalPe pe,
      MembershipView membership,
      Presence presence,
      Regions regions,
      @Nullable StoreWriter writer,
      NameDriver driver,
      LocalNameEffects effects,
      PartRecovery recovery,
      Supplier<CompletableFuture<Takeover.Basis>> runningJob) {
    this.pe = pe;
    this.membership = membership;
    this.presence = presence;
    this.regions = regions;
    this.writer = writer;
    this.driver = driver;
    this.effects = effects;
    this.recovery = recovery;
    this.runningJob = runningJob;
  }

  static long wallClockNanos() {
    return ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now());
  }

  /**
   * Takes up what the store holds, in a job that starts. A crash may have left some journals
   * behind, and those catch up with the latest. Every PE calls it.
   */
  public void recover(RecoveredState own, StoreComparison all) {
    int me = pe.job().pe();
    if (me == all.latestPe()) {
      driver.load(own, all.version(), wallClockNanos());
    }
    Takeover takeover =
        new Takeover(await(driver.loaded(), "the names in the store", all.latestPe()), own);
    if (all.mayLackNames() && me == 0) {
      pe.job()
          .log(
              System.Logger.Level.WARNING,
              "no PE has a sound journal, so names may be gone; "
                  + takeover.basis().entries().size()
                  + " are left");
    }
    version = all.version();
    attempt(() -> recovery.takeOver(takeover, version, all.isBehind(me)));
    var _ = await(driver.reportLosses(takeover).thenApply(_ -> true), "the job's log", me);
  }

  /** Returns what a member tells a PE that rejoins. */
  public Map<String, String> info() {
    return writer == null ? regions.orphans().info(membership::hasFailed) : writer.store.card();
  }

  /**
   * Takes over the directory of the running job, when this PE rejoins, and finds its own parts.
   *
   * @param members each one's {@link #info}
   * @return the report for {@link NameTable#onAdmission}
   */
  public Map<String, String> catchUp(Collection<Map<String, String>> members) {
    int me = pe.job().pe();
    RecoveredState own;
    if (writer == null) {
      for (int other :
          membership.pes().filter(one -> one == me || membership.hasFailed(one)).toArray()) {
        attempt(() -> regions.orphans().adopt(other, members));
      }
      own = RecoveredState.withoutStore(regions.orphans().has(me));
    } else {
      own =
          writer.store.readmit(
              new StoreComparison(members, pe.job().size()), regions.namedFileBytes());
    }
    Takeover takeover = new Takeover(LogReplies.join(runningJob.get()), own);
    version = takeover.basis().version();
    attempt(() -> recovery.takeOver(takeover, version, true));
    return takeover.report();
  }

  /** Puts the names to use, once the log knows what this PE holds. */
  public void start() {
    if (writer != null) {
      attempt(writer.store::start);
      attempt(writer.clock::start);
    }
    var _ = await(driver.start(version).thenApply(_ -> true), "the job's log", pe.job().pe());
  }

  /** Learns that all PEs have started, and what they have lost, before the program runs. */
  public void noteStart() {
    if (writer != null) {
      attempt(writer.clock::note);
      var _ = await(driver.read(), "the job's log", pe.job().pe());
    }
  }

  /** Learns that the program has closed. */
  void leave() {
    if (writer != null && !presence.isJobOver()) {
      writer.clock.leave();
    }
  }

  @Override
  public void close() throws IOException {
    effects.close();
    if (writer != null) {
      writer.clock.close();
      if (writer.clock.hasLeft()
          && !regions.isPinned()
          && membership.pes().allMatch(this::isDone)) {
        writer.store.quiesce();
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

  private void attempt(Step step) {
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
    return new StartupException(
        writer == null
            ? "cannot read the last heap of a PE: " + cause
            : "cannot write the store "
                + writer.store.data().path().getParent()
                + " ("
                + cause
                + ")",
        cause);
  }
}
