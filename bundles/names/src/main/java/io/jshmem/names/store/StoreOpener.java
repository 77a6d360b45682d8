package io.jshmem.names.store;

import static java.util.Objects.requireNonNull;

import io.jshmem.StartupException;
import io.jshmem.internal.BackupFile;
import io.jshmem.internal.Salvage;
import io.jshmem.names.RecoveredState;
import io.jshmem.spi.Job;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Brings one PE's files into use. It locks and checks them, and once all PEs' files are known to
 * belong together it creates, migrates or salvages them. It owns the open files, to which a {@link
 * Store} then writes.
 */
final class StoreOpener implements Closeable {
  final StoreFiles files;
  final DataFile data;
  final Journal journal;
  final String jobName;

  /** The files as they were before any write. */
  final StoreSummary found;

  private final Optional<Salvage> salvage;

  /** Dropped at admission, since it holds every entry. */
  private @Nullable StoreInspection inspection;

  private @Nullable TrailerWriter trailerWriter;
  private long run;
  private boolean isForeign;
  private long clockSeenByPeers;

  private StoreOpener(
      StoreFiles files, DataFile data, Optional<Salvage> salvage, Optional<String> name)
      throws IOException {
    Job job = files.job();
    files.requireKnownFormat();
    StoreInspection read =
        new StoreInspection(
            files.journal(),
            data,
            JournalHeader.blank(job.pe(), job.size()),
            files.environment().boot());
    files.requireSameJob(read, name);
    if (salvage.isEmpty()) {
      files.requireSound(read);
    }
    Trailer trailer = read.trailer.filter(_ -> read.dataDamage == null).orElseGet(Trailer::new);
    this.files = files;
    this.data = data;
    this.salvage = salvage;
    this.inspection = read;
    this.jobName = name.orElse(read.replay.job());
    this.journal = new Journal(files.journal(), read.header, read.replay);
    this.found =
        new StoreSummary(
            job.pe(),
            read.id(),
            read.version(),
            read.journalDamage == null,
            salvage.isPresent(),
            read.isExact || trailer.clock == 0
                ? trailer.clock
                : TrailerWriter.endOfBlock(trailer.clock),
            List.of(trailer.run, trailer.previousRun),
            Arrays.stream(trailer.peerClocks).boxed().toList());
  }

  static StoreOpener open(StoreFiles files, Optional<String> name) {
    Optional<Salvage> salvage = Salvage.pending(files.folder(), files.job().pe());
    try {
      DataFile data = files.lockData(salvage.isPresent());
      try {
        return new StoreOpener(files, data, salvage, name);
      } catch (IOException | RuntimeException e) {
        data.close();
        throw e;
      }
    } catch (IOException e) {
      throw new StartupException(
          "cannot open the store " + files.folder() + " (" + e + "); check memheap.path", e);
    }
  }

  /** Returns what the journal held when it was opened. Only before admission. */
  JournalRecords.Replay replay() {
    return requireNonNull(inspection).replay;
  }

  /** See {@link Store#admit}. */
  RecoveredState admit(StoreComparison all, long token, long namedBytes) {
    if (all.version() > 0) {
      all.requireTogether(files::remedy);
    } else if (found.pe() == 0 && found.id() == 0) {
      boolean isRestored = Files.exists(files.folder().resolve(BackupFile.RESTORED_OBJECTS));
      files
          .job()
          .log(
              System.Logger.Level.INFO,
              (isRestored ? "loads the restored backup into" : "creates")
                  + " a new store in "
                  + files.folder());
    }
    return begin(all, all.version() > 0 ? all.id() : token, token, namedBytes);
  }

  /** See {@link Store#readmit}. */
  RecoveredState readmit(StoreComparison members, long namedBytes) {
    if (members.version() > 0 || found.version() > 0) {
      members.requireFitting(List.of(found), files::remedy);
    }
    return begin(members, members.id(), members.commonRun(), namedBytes);
  }

  /** See {@link Store#start}. Takes the digest of the parts that the journal now has as lost. */
  void start(int lostDigest) throws IOException {
    long boot = files.environment().boot();
    trailerWriter()
        .force(
            trailer -> {
              markInUse(trailer, boot, lostDigest);
              trailer.previousRun = run;
              trailer.fileKey = data.key();
              trailer.clock = Math.max(trailer.clock, clockSeenByPeers);
            });
    Salvage.clear(files.folder(), found.pe());
  }

  /** Describes the files once they have been started. */
  StoreSummary startedSummary() {
    return new StoreSummary(
        found.pe(),
        journal.header().id(),
        journal.version(),
        true,
        false,
        0,
        List.of(run, run),
        trailerWriter().peerClocks());
  }

  /** Returns the writer that {@link #admit} or {@link #readmit} has opened. */
  TrailerWriter trailerWriter() {
    return requireNonNull(trailerWriter);
  }

  @Override
  public void close() throws IOException {
    try (data;
        journal) {
      if (trailerWriter != null) {
        trailerWriter.close();
      }
    }
  }

  private RecoveredState begin(StoreComparison all, long id, long nextRun, long namedBytes) {
    StoreInspection read = requireNonNull(inspection);
    inspection = null;
    run = nextRun;
    isForeign = found.id() != id || all.isForeign(found);
    clockSeenByPeers = id == all.id() ? all.clockSeenOf(found.pe()) : 0;
    try {
      prepareFiles(read, id, all.commonRun(), namedBytes);
    } catch (IOException e) {
      throw new StartupException("cannot write the store " + files.folder() + " (" + e + ")", e);
    }
    return read.recovered(
        salvage, isForeign || clockSeenByPeers > found.maxClock(), found.id() == id, all.version());
  }

  /**
   * A kill between any two of these writes leaves files that open, in the old format or the new.
   * Files that are salvaged still show their damage, so that a second attempt treats them the same.
   */
  private void prepareFiles(StoreInspection read, long id, long commonRun, long namedBytes)
      throws IOException {
    long dataBytes =
        Math.max(
            namedBytes,
            read.trailer.isPresent() ? data.length() - Trailer.BYTES : read.header.dataBytes());
    if (salvage.isEmpty() && !Files.exists(files.journal())) {
      // The journal comes first, since data without one counts as a loss.
      journal.describe(id, 0);
      journal.begin();
    }
    journal.describe(id, dataBytes);
    Optional<Trailer> kept = read.trailer.filter(_ -> read.dataDamage == null);
    if (kept.filter(trailer -> trailer.fileKey == data.key()).isEmpty()) {
      data.assumeCopy();
    }
    long boot = files.environment().boot();
    trailerWriter = new TrailerWriter(data.path(), dataBytes, kept.orElseGet(Trailer::new));
    trailerWriter.force(
        trailer -> {
          if (salvage.isEmpty() || (kept.isEmpty() && read.dataDamage == null && !isForeign)) {
            markInUse(trailer, boot, Trailer.digest(read.replay.lost()));
          }
          trailer.inDoubt = read.contentsDamage != null;
          if (salvage.isEmpty() || (!isForeign && read.dataDamage == null)) {
            trailer.run = run;
            trailer.previousRun = commonRun;
          }
        });
    data.setLength(dataBytes + Trailer.BYTES);
    if (salvage.isEmpty()) {
      journal.begin();
      if (!jobName.equals(read.replay.job())) {
        journal.append(JournalRecords.ofJob(jobName), journal.version());
        journal.force();
      }
    }
  }

  /** Makes a trailer describe sound files that this job is using. */
  private void markInUse(Trailer trailer, long boot, int lostDigest) {
    if (isForeign) {
      Arrays.fill(trailer.peerClocks, 0);
    }
    trailer.describeJournal(journal.version(), lostDigest);
    trailer.id = journal.header().id();
    trailer.pe = found.pe();
    trailer.boot = boot;
    trailer.run = run;
    trailer.closed = false;
    trailer.inDoubt = false;
  }
}
