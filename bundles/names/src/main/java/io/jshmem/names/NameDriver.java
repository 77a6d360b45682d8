package io.jshmem.names;

import io.jshmem.PeerFailedException;
import io.jshmem.control.Command;
import io.jshmem.control.JobState;
import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import io.jshmem.control.Proposer;
import io.jshmem.control.Round;
import io.jshmem.spi.support.Decoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One PE's part in the named objects: it proposes its program's requests, and reconciles the PE
 * with the {@link NameTable}. It reacts to the table and not to single entries, so restoring a
 * snapshot works like applying the entries. Only the control thread calls {@link #follow}; all
 * other methods are thread-safe. Nothing here blocks.
 *
 * <p>A request completes once its effect is in this PE's journal and visible to its program. It
 * fails as {@link Proposer#request} does, and may then still take effect.
 *
 * <p>In a new job without a store, each PE calls {@link #start} with 0 at once. With a store, the
 * PE that has the latest journal calls {@link #load}. Each PE then carries out a {@link
 * RecoveryPlan} for what {@link #loaded} gives, and calls {@link #reportLosses} and {@link #start}.
 * Once all have, each calls {@link #read}. A PE that rejoins makes its plan from {@link
 * NameTable#viewForRejoin}, puts {@link RecoveryPlan#report} into its join request, and calls
 * {@link #start}.
 */
public final class NameDriver {
  /**
   * The size at which a load is split, so that each log entry stays small even with the longest
   * names.
   */
  private static final int LOAD_CHARACTERS = 8 << 10;

  private static final int ENTRY_CHARACTERS = 16;

  /** A reply whose version this PE has yet to apply. */
  private record Pending(Outcome outcome, long failuresBefore, CompletableFuture<Outcome> result) {}

  private final NameTable table;
  private final int pe;
  private final long lockBytes;
  private final Proposer proposer;
  private final NameEffects effects;
  private final Queue<Consumer<JobState>> tasks = new ConcurrentLinkedQueue<>();
  private final List<Pending> pending = new ArrayList<>();
  private @Nullable CompletableFuture<RecoveryPlan.JobView> loaded;
  private @Nullable CompletableFuture<@Nullable Void> starting;
  private @Nullable ChangeApplier applier;
  private @Nullable NameParticipant participant;

  /** Takes the size of a lock, which is the same on all PEs. */
  public NameDriver(
      NameTable table, int pe, long lockBytes, Proposer proposer, NameEffects effects) {
    this.table = table;
    this.pe = pe;
    this.lockBytes = lockBytes;
    this.proposer = proposer;
    this.effects = effects;
  }

  /** Puts the latest journal of a store into the log. */
  public void load(RecoveredState latest, long version, long wallClockNanos) {
    List<Entry> chunk = new ArrayList<>();
    int characters = 0;
    for (Entry entry :
        latest.entries().stream().sorted(Comparator.comparing(Entry::isLock)).toList()) {
      chunk.add(entry);
      characters += ENTRY_CHARACTERS + entry.name().length();
      if (characters > LOAD_CHARACTERS) {
        proposer.submit(new NameCommand.Load(chunk, lockBytes).toCommand());
        chunk.clear();
        characters = 0;
      }
    }
    proposer.submit(new NameCommand.Load(chunk, lockBytes).toCommand());
    proposer.submit(new NameCommand.Loaded(version, latest.absences(), wallClockNanos).toCommand());
  }

  /** Gives the store's objects, once they are in the log. */
  public CompletableFuture<RecoveryPlan.JobView> loaded() {
    CompletableFuture<RecoveryPlan.JobView> result = new CompletableFuture<>();
    later(_ -> loaded = result);
    return result;
  }

  /** Tells the job that starts which parts this PE has lost. */
  public CompletableFuture<?> reportLosses(RecoveryPlan plan) {
    return plan.lost().isEmpty()
        ? CompletableFuture.completedFuture(null)
        : proposer.request(new NameCommand.Lost(plan.report()).toCommand());
  }

  /**
   * Starts to apply the changes after the version that the PE has. The result completes once the PE
   * knows the homes of all locks.
   */
  public CompletableFuture<?> start(long version) {
    CompletableFuture<@Nullable Void> result = new CompletableFuture<>();
    later(
        _ -> {
          applier = new ChangeApplier(table, effects, version);
          starting = result;
        });
    return result;
  }

  /** Creates an object, unless there is one of its name. */
  public CompletableFuture<Outcome> create(Entry wanted) {
    return request(
        job -> new NameCommand.Begin(NameOperation.Kind.CREATE, wanted, lockBytes, mapped(job)));
  }

  public CompletableFuture<Outcome> remove(String name) {
    return begin(NameOperation.Kind.REMOVE, name);
  }

  /** Starts the members' lost parts of an array from zero. */
  public CompletableFuture<Outcome> reset(String name) {
    return begin(NameOperation.Kind.RESET, name);
  }

  /** Makes every member force its store to the disk. */
  public CompletableFuture<Outcome> force() {
    return begin(NameOperation.Kind.FORCE, "");
  }

  /** Waits until every member's journal has all changes so far. */
  public CompletableFuture<Outcome> flush() {
    return begin(NameOperation.Kind.FLUSH, "");
  }

  /** Waits until this PE has every change whose call has returned anywhere. */
  public CompletableFuture<Outcome> read() {
    return request(_ -> new NameCommand.Read());
  }

  /** Gives the first of 2^24 fencing tokens above all earlier ones, as {@link Outcome#value}. */
  public CompletableFuture<Outcome> reserveTokens(long wallClockNanos) {
    return request(_ -> new NameCommand.Tokens(wallClockNanos))
        .thenCompose(
            range ->
                range.version() == 0
                    ? CompletableFuture.completedFuture(range)
                    : effects.forceJournal().handle((_, e) -> e == null ? range : Outcome.of(e)));
  }

  /** Does what is due. Call it after each poll, with monotonic nanoseconds. */
  public void follow(JobState job, long now) {
    for (Consumer<JobState> task = tasks.poll(); task != null; task = tasks.poll()) {
      task.accept(job);
    }
    if (loaded != null && table.versions.isStored()) {
      loaded.complete(table.viewForStart(pe));
      loaded = null;
    }
    if (applier == null) {
      return;
    }
    Member own = job.memberTable().get(pe);
    if (participant == null && !own.hasFailed()) {
      participant = new NameParticipant(table, own.id(), proposer, effects, applier);
    }
    if (participant != null && job.memberTable().isLiving(participant.self())) {
      applier.follow(now);
      participant.follow(job, now);
      completePending(applier);
    } else if (participant == null) {
      // The table forgets a removal once the members have it, so only they may apply changes.
      applier.publishHomes();
    } else {
      failPending();
    }
    if (starting != null) {
      starting.complete(null);
      starting = null;
    }
  }

  private CompletableFuture<Outcome> begin(NameOperation.Kind kind, String name) {
    return request(_ -> new NameCommand.Begin(kind, Entry.named(name), lockBytes, List.of()));
  }

  private CompletableFuture<Outcome> request(Function<JobState, NameCommand> command) {
    CompletableFuture<Outcome> result = new CompletableFuture<>();
    later(
        job -> {
          var _ =
              proposer
                  .request(command.apply(job).toCommand())
                  .whenComplete(
                      (reply, failure) -> {
                        if (failure != null) {
                          result.completeExceptionally(failure);
                        } else {
                          later(_ -> await(Outcome.read(new Decoder(reply)), result));
                        }
                      });
        });
    return result;
  }

  private void await(Outcome outcome, CompletableFuture<Outcome> result) {
    pending.add(new Pending(outcome, applier == null ? 0 : applier.failures(), result));
  }

  private void completePending(ChangeApplier own) {
    pending.removeIf(
        reply -> {
          if (own.hasApplied(reply.outcome.version())) {
            reply.result.complete(reply.outcome);
          } else if (own.failures() > reply.failuresBefore && own.lastOutcome().isFailure()) {
            String why = own.lastOutcome().message() + "; it catches up with the job once it can";
            reply.result.complete(new Outcome(Outcome.Status.BEHIND, 0, 0, why));
          }
          return reply.result.isDone();
        });
  }

  private void failPending() {
    pending.forEach(
        reply ->
            reply.result.completeExceptionally(
                new PeerFailedException(pe, "PE " + pe + " is out of the job")));
    pending.clear();
  }

  /**
   * Returns the members whose parts this PE can zero. A PE that is being admitted is left out,
   * because the mapping may still be of its previous incarnation.
   */
  private List<MemberId> mapped(JobState job) {
    int joining =
        job.round().map(Round::subject).orElse(null) instanceof Command.Join join ? join.pe() : -1;
    return job.memberTable()
        .living()
        .filter(any -> any.pe() == pe || (any.pe() != joining && effects.hasMapped(any.pe())))
        .map(Member::id)
        .toList();
  }

  private void later(Consumer<JobState> task) {
    tasks.add(task);
    effects.wake();
  }
}
