package io.jshmem.replicated.local;

import io.jshmem.HeapExhaustedException;
import io.jshmem.ShmemException;
import io.jshmem.control.Command;
import io.jshmem.control.MemberTable;
import io.jshmem.control.driver.JobLog;
import io.jshmem.control.driver.SerialWorker;
import io.jshmem.replicated.ObjectCommand;
import io.jshmem.replicated.ObjectCommandCodec;
import io.jshmem.replicated.ObjectTable;
import io.jshmem.replicated.store.ObjectFolder;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Wait;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Makes a call wait until what it has changed or seen would survive a kill of all PEs. Where every
 * PE's files are there at the next start, this PE's own file is enough. Where a host may be missing
 * then, a majority must have written it. Thread-safe.
 */
final class Durability implements Closeable {
  private static final long MAINTENANCE_NANOS = 1_000_000_000;
  private static final long RETRY_NANOS = 100_000_000;

  /** A disk counts as full this early, so that few calls fail half-way. */
  private static final long SPARE_BYTES = 256 << 10;

  private final LocalPe pe;
  private final MembershipView members;
  private final JobLog log;
  private final ObjectTable table;
  private final ObjectFolder folder;
  private final ObjectWriter writer;
  private final boolean needsMajority;
  private final Runnable wakeWaiters;
  private final SerialWorker flusher;
  private final SerialWorker maintainer;

  /** What is left of the room that was last measured, by this PE's own commands. */
  private final AtomicLong allowance = new AtomicLong();

  private volatile boolean isStarted;
  private volatile boolean isReporting;
  private volatile ObjectCommand.Written reported = new ObjectCommand.Written(0, "");

  // For the control thread.
  private long maintainedAt = System.nanoTime() - MAINTENANCE_NANOS;
  private long flushedAt = maintainedAt;

  /** For the maintainer. */
  private boolean hasWarned;

  Durability(
      LocalPe pe,
      MembershipView members,
      JobLog log,
      ObjectTable table,
      ObjectFolder folder,
      boolean needsMajority,
      Runnable wakeWaiters) {
    this.pe = pe;
    this.members = members;
    this.log = log;
    this.table = table;
    this.folder = folder;
    this.writer = new ObjectWriter(log, table, folder);
    this.needsMajority = needsMajority;
    this.wakeWaiters = wakeWaiters;
    this.flusher = new SerialWorker("jshmem-objects" + pe.job().pe());
    this.maintainer = new SerialWorker("jshmem-compaction" + pe.job().pe());
  }

  /** Begins to write, which replaces the files that were found. */
  void start() {
    isStarted = true;
    log.wake();
  }

  /** Returns whether this PE has written its first file, or cannot. */
  boolean isReady() {
    return !writer.lacksFile() || writer.failure().isPresent();
  }

  /** Starts the work that is due. The control thread calls it after each poll. */
  void follow(MemberTable memberTable, long now) {
    if (!isStarted || table.version() == 0) {
      return;
    }
    int me = pe.job().pe();
    isReporting =
        needsMajority && (memberTable.get(me).isVoter() || memberTable.representedHost(me) >= 0);
    boolean isFailing = writer.failure().isPresent();
    boolean isBehind =
        (!writer.lacksFile() && writer.written() != table.version())
            || (isReporting && reported.version() != writer.written());
    if (((isBehind && !isFailing)
            || now - flushedAt > (isFailing ? RETRY_NANOS : MAINTENANCE_NANOS))
        && flusher.isIdle()) {
      flushedAt = now;
      var _ = flusher.execute(this::flush);
    }
    long interval = !writer.lacksFile() ? MAINTENANCE_NANOS : isFailing ? RETRY_NANOS : 0;
    if (now - maintainedAt >= interval && maintainer.isIdle()) {
      maintainedAt = now;
      var _ = maintainer.execute(this::maintain);
    }
  }

  /** Throws if a command of so many bytes could not be written. */
  void requireRoom(int bytes) {
    String problem = needsMajority ? table.stores().problem() : ownProblem(bytes);
    if (!problem.isEmpty()) {
      throw new HeapExhaustedException("nothing was changed: " + problem);
    }
  }

  /**
   * Waits until the present state is safe. If it cannot be written, a caller that has only read
   * goes on, as its own call loses nothing.
   */
  void await(boolean hasChanged) {
    long version = table.version();
    if (!needsMajority) {
      writer.flush();
    }
    if (isSafe(version)) {
      return;
    }
    log.wake();
    Wait wait =
        new Wait() {
          @Override
          public boolean isOver() {
            return isSafe(version) || !obstacle().isEmpty();
          }

          @Override
          public String describe() {
            return needsMajority ? "a majority to write its stores" : "the store " + folder.path();
          }

          @Override
          public void check() {
            pe.requireOpen();
            members.requireMajority();
          }
        };
    String obstacle = "";
    while (!isSafe(version) && obstacle.isEmpty()) {
      var _ = pe.waits().await(wait, Deadline.NEVER);
      obstacle = obstacle();
    }
    if (hasChanged && !isSafe(version)) {
      throw new HeapExhaustedException(
          obstacle + ". This call has taken effect, and is stored once there is room");
    }
  }

  @Override
  public void close() throws IOException {
    isStarted = false;
    writer.beginClose();
    Duration limit = pe.job().get(Parameters.ROUTE_TIMEOUT);
    maintainer.close(limit);
    flusher.close(limit);
    try (writer) {
      writer.flush();
    } catch (ShmemException logHasStopped) {
      // Each change whose call has returned is written already.
    }
  }

  private boolean isSafe(long version) {
    return (needsMajority ? table.stores().stable() : writer.written()) >= version;
  }

  private String obstacle() {
    return needsMajority
        ? table.stores().problem()
        : writer.failure().map(e -> cannotWrite(e.getMessage())).orElse("");
  }

  private String ownProblem(int bytes) {
    Optional<IOException> failure = writer.failure();
    if (failure.isPresent()) {
      return cannotWrite(failure.get().getMessage());
    }
    if (allowance.addAndGet(-(bytes + 128L)) < 0) {
      long room = folder.room() - SPARE_BYTES - 4L * bytes;
      // Other PEs write to this disk too, so it is measured again long before it is full.
      allowance.set(Math.min(room / 64, 1 << 20));
      if (room < 0) {
        return cannotWrite("its disk is full");
      }
    }
    return "";
  }

  private String cannotWrite(@Nullable String cause) {
    return "PE " + pe.job().pe() + " cannot write the store " + folder.path() + " (" + cause + ")";
  }

  private void flush() {
    long before = writer.written();
    writer.flush();
    if (isReporting) {
      ObjectCommand.Written report =
          new ObjectCommand.Written(
              writer.written(), ownProblem(writer.written() == before ? 4096 : 0));
      if (!report.equals(reported)) {
        reported = report;
        log.proposer().submit(new Command.Update(ObjectCommandCodec.encode(report)));
      }
    }
    wakeWaiters.run();
  }

  private void maintain() {
    allowance.set(0);
    try {
      writer.maintain();
      hasWarned = false;
    } catch (IOException e) {
      if (!hasWarned) {
        pe.job()
            .log(
                System.Logger.Level.WARNING,
                "cannot write the store " + folder.path() + ", and keeps trying: " + e);
      }
      hasWarned = true;
    }
    wakeWaiters.run();
    log.wake();
  }
}
