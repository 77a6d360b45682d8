package io.jshmem.names.local;

import io.jshmem.HeapExhaustedException;
import io.jshmem.NoMajorityException;
import io.jshmem.PartLostException;
import io.jshmem.ShmemException;
import io.jshmem.WaitInterruptedException;
import io.jshmem.control.ObjectNames;
import io.jshmem.control.driver.JobLog;
import io.jshmem.control.driver.LogReplies;
import io.jshmem.names.Entry;
import io.jshmem.names.EntryType;
import io.jshmem.names.NameDriver;
import io.jshmem.names.NameTable;
import io.jshmem.names.Outcome;
import io.jshmem.names.store.Store;
import io.jshmem.runtime.DataPlane;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.config.Spelling;
import io.jshmem.runtime.heap.NameService;
import io.jshmem.runtime.heap.NamedHandle;
import io.jshmem.runtime.lock.Locks;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.pe.Presence;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.type.Element;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Table;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The named objects, as the program's threads use them. Looking up a name that this PE knows needs
 * no communication. Thread-safe.
 */
public final class Names implements NameService, AutoCloseable {
  /** How long a PE that closes waits for its changes to reach the others' journals. */
  private static final Duration LONGEST_FLUSH = Duration.ofSeconds(5);

  private final LocalPe pe;
  private final Routes routes;
  private final MembershipView membership;
  private final Presence presence;
  private final JobLog log;
  private final NameTable table;
  private final NamedSpace space;
  private final long lockBytes;
  private final boolean isStored;
  private final LongSupplier tokenClock;
  private final NameReplica replica;
  private final LocalNameEffects effects;
  private final NameDriver driver;
  private final NameLifecycle lifecycle;
  private volatile boolean hasChanged;

  public Names(
      DataPlane data,
      JobLog log,
      NameTable table,
      long lockBytes,
      @Nullable Store store,
      Supplier<Table> directory,
      LongSupplier lastStoredToken) {
    this.pe = data.pe();
    this.routes = data.routes();
    this.membership = data.members();
    this.presence = data.presence();
    Regions regions = data.regions();
    int me = pe.job().pe();
    StoreWriter writer =
        store == null
            ? null
            : new StoreWriter(
                pe.job(),
                store,
                new StoreClock(pe.job(), routes, data.layout(), membership, presence, store));
    this.log = log;
    this.table = table;
    this.space = new NamedSpace(me, regions, store == null ? null : store.data());
    this.lockBytes = lockBytes;
    this.isStored = store != null;
    this.tokenClock =
        () ->
            Math.max(
                ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now()),
                lastStoredToken.getAsLong() + Locks.TOKEN_RANGE);
    this.replica = new NameReplica(directory);
    this.effects = new LocalNameEffects(pe, routes, log, space, lockBytes, replica, writer);
    this.driver = new NameDriver(table, me, lockBytes, log.proposer(), effects);
    this.lifecycle =
        new NameLifecycle(
            pe,
            membership,
            presence,
            regions,
            driver,
            effects,
            new PartRecovery(pe.job(), routes, store, space, regions.orphans(), lockBytes, replica),
            tokenClock);
    if (store == null && membership.of(me).incarnation() == 0) {
      var _ = driver.start(0);
    }
    NameDriver followed = driver;
    log.follow(state -> followed.follow(state, System.nanoTime()));
  }

  /** Returns the steps that recover the names when this PE joins. */
  public NameLifecycle lifecycle() {
    return lifecycle;
  }

  /**
   * Returns whether this PE must stay after its program has closed, because its journal must record
   * every later change too.
   */
  public boolean outlastsProgram() {
    return isStored;
  }

  /** Throws if a PE's part of an array is lost. */
  private void requireIntact(Entry array, int other) {
    if (table.isLost(array.serial(), other)) {
      // While that PE is out of the job, a reset would not help, so report its failure.
      throw membership.hasFailed(other)
          ? membership.failure(other)
          : new PartLostException(
              array.name(),
              other,
              "PE "
                  + other
                  + " has lost its part of "
                  + ObjectTitles.of(array)
                  + "; call heap().resetLost(name) to start that part from zero");
    }
  }

  @Override
  public NamedHandle openArray(String name, Element element, long length, ArrayFactory factory) {
    if (pe.job().isOpen() && pe.job().get(Parameters.STORE).isPresent()) {
      throw new ShmemException(
          "the store of an open job cannot keep the array "
              + Spelling.quote(name)
              + ", as the PEs' numbers change; use replicated(), or set job.size and job.pe");
    }
    return open(
        Entry.wanted(name, EntryType.valueOf(element.name()), length),
        entry ->
            factory.create(
                ObjectTitles.of(entry),
                space.start() + entry.offset(),
                other -> requireIntact(entry, other)));
  }

  @Override
  public NamedHandle openLock(String name, LockFactory factory) {
    return open(
        Entry.wanted(name, EntryType.LOCK, 0),
        entry ->
            factory.create(
                ObjectTitles.of(entry), space.start() + entry.offset(), effects.homeOf(entry)));
  }

  private NamedHandle open(Entry wanted, Function<Entry, NamedHandle> factory) {
    ObjectNames.requireValid(wanted.name());
    while (true) {
      pe.requireOpen();
      Optional<NamedHandle> handle = replica.handle(wanted, factory);
      if (handle.isPresent()) {
        return handle.get();
      }
      Outcome outcome =
          change(() -> driver.create(wanted), "the creation of " + ObjectTitles.of(wanted));
      if (outcome.status() == Outcome.Status.NO_ROOM) {
        throw ObjectTitles.noRoom(wanted, lockBytes, outcome.value(), log.exclusively(table::size));
      }
    }
  }

  @Override
  public boolean remove(String name) {
    ObjectNames.requireValid(name);
    return change(() -> driver.remove(name), "the removal of " + Spelling.quote(name)).status()
        == Outcome.Status.DONE;
  }

  @Override
  public void resetLost(String name) {
    ObjectNames.requireValid(name);
    var _ = change(() -> driver.reset(name), "the reset of " + Spelling.quote(name));
  }

  /** Without a majority, it lists what this PE knows. */
  @Override
  public SortedSet<String> list() {
    pe.requireOpen();
    try {
      log.requireMajority();
      var _ = await(driver.read(), "the list of names");
    } catch (NoMajorityException e) {
      pe.job().log(System.Logger.Level.DEBUG, "the list of names may be old: " + e.getMessage());
    }
    return Collections.unmodifiableSortedSet(
        replica.entries().stream().map(Entry::name).collect(Collectors.toCollection(TreeSet::new)));
  }

  @Override
  public void force() {
    pe.requireOpen();
    // Before the quiet, which would wait for the PEs that are cut off and then give them up.
    log.requireMajority();
    routes.quiet();
    if (isStored) {
      var _ = change(driver::force, "the store to be forced to the disks");
    }
  }

  /** Returns the objects, with every change whose call has returned on any PE. */
  public List<Entry> entries() {
    log.requireMajority();
    var _ = await(driver.read(), "the list of names");
    return replica.entries();
  }

  /** Returns the first of {@link Locks#TOKEN_RANGE} fencing tokens above all earlier ones. */
  public long reserveTokens() {
    log.requireMajority();
    hasChanged = true;
    CompletableFuture<Outcome> range = driver.reserveTokens(tokenClock.getAsLong());
    return requireSuccess(
            LogReplies.await(
                    pe.waits(), range, "a range of fencing tokens", Deadline.NEVER, pe::requireOpen)
                .orElseThrow())
        .value();
  }

  /**
   * Called when the program has closed.
   *
   * @param isServing whether this PE goes on taking part in the changes of names
   */
  public void leave(boolean isServing) {
    if (isStored && hasChanged && !presence.isJobOver()) {
      flush();
    }
    lifecycle.leave();
    if (!isServing) {
      effects.stopWriting();
    }
  }

  /** Ends this PE's part in the changes of names, and waits for what it has begun. */
  public void stop() {
    effects.close();
  }

  @Override
  public void close() {
    stop();
    replica.close();
  }

  /**
   * Waits for the other journals. Otherwise one whose PE ends at once would miss this PE's last
   * change.
   */
  private void flush() {
    try {
      var _ =
          LogReplies.await(
              pe.waits(),
              driver.flush(),
              "the other PEs' journals",
              Deadline.after(LONGEST_FLUSH),
              () -> {});
    } catch (ShmemException e) {
      pe.job().log(System.Logger.Level.DEBUG, "some journals may be behind: " + e.getMessage());
    }
  }

  private Outcome change(Supplier<CompletableFuture<Outcome>> request, String what) {
    pe.requireOpen();
    log.requireMajority();
    hasChanged = true;
    return await(request.get(), what);
  }

  private Outcome await(CompletableFuture<Outcome> outcome, String what) {
    return requireSuccess(
        LogReplies.await(pe.waits(), outcome, what, Deadline.ON_INTERRUPT, pe::requireOpen)
            .orElseThrow(
                () ->
                    new WaitInterruptedException(
                        "interrupted while waiting for " + what + ", which may still happen")));
  }

  /** A lack of room is left to the caller, who knows what was asked. */
  private static Outcome requireSuccess(Outcome outcome) {
    return switch (outcome.status()) {
      case DONE, NOTHING, NO_ROOM -> outcome;
      case FOLDER_FULL -> throw new HeapExhaustedException(outcome.message());
      case IN_USE -> throw new IllegalStateException(outcome.message());
      case BEHIND, FAILED -> throw new ShmemException(outcome.message());
    };
  }
}
