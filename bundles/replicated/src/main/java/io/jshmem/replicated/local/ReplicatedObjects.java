package io.jshmem.replicated.local;

import static java.util.Objects.requireNonNull;

import io.jshmem.Codec;
import io.jshmem.Counter;
import io.jshmem.Replicated;
import io.jshmem.ReplicatedMap;
import io.jshmem.control.JobState;
import io.jshmem.control.Member;
import io.jshmem.control.ObjectNames;
import io.jshmem.control.ObjectState;
import io.jshmem.control.driver.JobLog;
import io.jshmem.control.driver.SerialWorker;
import io.jshmem.replicated.ObjectCommand;
import io.jshmem.replicated.ObjectKind;
import io.jshmem.replicated.ObjectReply;
import io.jshmem.replicated.ObjectTable;
import io.jshmem.replicated.Stamp;
import io.jshmem.replicated.StoredObject;
import io.jshmem.replicated.store.ObjectFileFormat;
import io.jshmem.replicated.store.ObjectFileFormat.Frame;
import io.jshmem.replicated.store.ObjectFileFormat.Header;
import io.jshmem.replicated.store.ObjectFolder;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Spelling;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.spi.Table;
import io.jshmem.spi.support.Backoff;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Puts together one PE's replicated objects, and hands them to its program. Thread-safe. */
public final class ReplicatedObjects implements Replicated, Closeable {
  /** What the objects need of a PE's data plane. */
  public record PeParts(LocalPe pe, MembershipView members, Regions regions) {}

  private static final long SWEEP_NANOS = 1_000_000_000;

  /** Sweeps in the background take at most this share of the time, as its reciprocal. */
  private static final int SWEEP_SHARE = 20;

  private final LocalPe pe;

  private final ObjectTable table;
  private final Supplier<Table> tables;
  private final ObjectAccess access;
  private final ExpirySweeper sweeper;
  private final QueueSignals signals;
  private final SerialWorker worker;
  private final @Nullable StoreLoader loader;
  private final @Nullable Durability durability;
  private volatile boolean isStarted;
  private volatile boolean hasLoadedTables;
  private volatile long sweepAt = System.nanoTime();

  /**
   * Takes the folder of the store, if there is one.
   *
   * @param mayLoseHosts whether the job goes on when a minority of its hosts is gone
   */
  public ReplicatedObjects(
      PeParts parts,
      JobLog log,
      ObjectTable table,
      Supplier<Table> tables,
      @Nullable ObjectFolder folder,
      boolean mayLoseHosts) {
    this.pe = parts.pe;

    this.table = table;
    this.tables = tables;
    this.signals = new QueueSignals(pe, parts.members, parts.regions);
    this.loader = folder == null ? null : new StoreLoader(pe, log, table, folder);
    this.durability =
        folder == null
            ? null
            : new Durability(
                pe, parts.members, log, table, folder, mayLoseHosts, signals::onWritten);
    this.access = new ObjectAccess(pe, log, table, durability);
    this.sweeper = new ExpirySweeper(access);
    this.worker = new SerialWorker("jshmem-expiry" + pe.job().pe());
    table.listen(signals);
    if (loader != null) {
      loader.inspect();
    }
    log.followUpdates(this::follow);
  }

  /** Opens a PE's place in a store. */
  public static ObjectFolder openFolder(Path folder, ConfiguredJob job) {
    try {
      return new ObjectFolder(folder, job.pe(), job.isOpen(), job.givenName().orElse(""));
    } catch (IOException e) {
      throw StoreLoader.refusal(
          folder, e.getClass() == IOException.class ? e.getMessage() : e.toString());
    }
  }

  /** Tells the job what this PE has in its store, once it is a member. Does not wait. */
  public void offerStore() {
    Optional.ofNullable(loader).ifPresent(StoreLoader::offer);
  }

  /** Waits until the objects may be used. The check throws if that should no longer be awaited. */
  public void start(Runnable check) {
    if (loader != null && durability != null) {
      loader.load(check);
      durability.start();
      while (!durability.isReady()) {
        check.run();
        Backoff.park(2_000_000);
      }
    }
    isStarted = true;
  }

  @Override
  public Counter counter(String name) {
    return new LogCounter(open(name, ObjectKind.COUNTER, 0));
  }

  @Override
  public <K, V> ReplicatedMap<K, V> map(String name, Codec<K> keys, Codec<V> values) {
    requireNonNull(keys);
    requireNonNull(values);
    return new LogMap<>(open(name, ObjectKind.MAP, 0), keys, values);
  }

  @Override
  public <T> BlockingQueue<T> queue(String name, Codec<T> elements, int capacity) {
    requireNonNull(elements);
    if (capacity < 1) {
      throw new IllegalArgumentException("a queue's capacity must be positive, not " + capacity);
    }
    return new LogQueue<>(open(name, ObjectKind.QUEUE, capacity), signals, elements, capacity);
  }

  @Override
  public SortedSet<String> names() {
    return Collections.unmodifiableSortedSet(
        access.read(present -> new TreeSet<>(present.byName().keySet())));
  }

  @Override
  public boolean remove(String name) {
    ObjectNames.requireValid(name);
    return access.update(new ObjectCommand.Drop(name)).isDone();
  }

  /** Returns what the objects count against {@code replicated.size}. */
  public long bytes() {
    return access.readHere(ObjectTable::bytes);
  }

  /** Returns a number that no fencing token from an earlier run of the store is above. */
  public long lastToken() {
    return access.readHere(present -> present.stamp().lastToken());
  }

  /** Stores that tokens up to this one may be given out. */
  public void noteToken(long token) {
    access.update(new ObjectCommand.NoteToken(token));
  }

  /**
   * Writes a file of the objects as they are at one moment during the call. It is of a new store,
   * so that it is never taken for an old file of this one.
   */
  public void writeCopy(OutputStream out, long lastToken) throws IOException {
    long store = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
    ObjectState.Copy copy = access.read(ObjectTable::copy);
    try {
      out.write(ObjectFileFormat.bytesOf(new Header(0, new Stamp(store, 1, 1, 0, 0), "")));
      Stamp stamp;
      do {
        Frame frame = access.readHere(present -> ObjectWriter.nextFrame(present, copy));
        if (frame == null) {
          throw new IOException("the objects change faster than they can be written");
        }
        stamp = frame.stamp();
        out.write(
            ObjectFileFormat.bytesOf(
                stamp == null
                    ? frame
                    : new Frame(
                        frame.records(),
                        new Stamp(
                            store, 1, 1, stamp.lastId(), Math.max(lastToken, stamp.lastToken())))));
      } while (stamp == null);
    } finally {
      access.readHere(
          _ -> {
            copy.close();
            return true;
          });
    }
  }

  @Override
  public void close() throws IOException {
    isStarted = false;
    try (var _ = durability) {
      worker.close(Duration.ofSeconds(5));
    }
  }

  @Override
  public String toString() {
    return "the replicated objects of PE " + pe.job().pe();
  }

  private ObjectHandle open(String name, ObjectKind kind, int capacity) {
    ObjectNames.requireValid(name);
    if (kind != ObjectKind.COUNTER) {
      loadTables();
    }
    while (true) {
      StoredObject found = access.read(present -> present.byName().get(name));
      if (found == null) {
        ObjectCommand create = new ObjectCommand.Create(name, kind, capacity, access.limit);
        if (access.update(create).result() == ObjectReply.Result.FULL
            && !(sweeper.sweepAll() && access.update(create).result() != ObjectReply.Result.FULL)) {
          throw access.noRoom();
        }
      } else if (found.kind() == kind && found.capacity() == capacity) {
        return new ObjectHandle(
            access, sweeper, found.id(), "the " + kind + " " + Spelling.quote(name));
      } else {
        throw new IllegalArgumentException(
            "the name "
                + Spelling.quote(name)
                + " stands for "
                + shape(found.kind(), found.capacity())
                + ", not for "
                + shape(kind, capacity)
                + "; ask for the same everywhere, or remove it first");
      }
    }
  }

  private static String shape(ObjectKind kind, int capacity) {
    return "a " + kind + (kind == ObjectKind.QUEUE ? " of capacity " + capacity : "");
  }

  /** The first table loads a library, which should not happen while the log is held. */
  private void loadTables() {
    if (!hasLoadedTables) {
      tables.get().close();
      hasLoadedTables = true;
    }
  }

  private void follow(JobState state) {
    long now = System.nanoTime();
    if (durability != null) {
      durability.follow(state.memberTable(), now);
    }
    if (isStarted && table.version() > 0 && now - sweepAt > 0 && worker.isIdle()) {
      sweepAt = now + SWEEP_NANOS;
      // One member is enough. If that is paused, a call that lacks room sweeps by itself.
      boolean isFirst =
          state.memberTable().all().stream()
              .filter(any -> any.status() == Member.Status.ACTIVE)
              .findFirst()
              .filter(first -> first.pe() == pe.job().pe())
              .isPresent();
      if (isFirst
          && !pe.isClosed()
          && !ExpirySweeper.due(table, System.currentTimeMillis()).isEmpty()) {
        var _ = worker.execute(this::sweep);
      }
    }
  }

  private void sweep() {
    long start = System.nanoTime();
    var _ = sweeper.sweepAll();
    sweepAt = start + Math.max(SWEEP_NANOS, SWEEP_SHARE * (System.nanoTime() - start));
  }
}
