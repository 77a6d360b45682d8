package io.jshmem.names.store;

import static java.util.Objects.requireNonNull;

import io.jshmem.StartupException;
import io.jshmem.internal.Salvage;
import io.jshmem.names.AbsentPes;
import io.jshmem.names.Changes;
import io.jshmem.names.Entry;
import io.jshmem.names.RecoveredState;
import io.jshmem.spi.Job;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One PE's two files in {@code memheap.path}. No byte of them changes before every PE has found its
 * own sound, and all belong together. The steps are {@link #open}, {@link #admit}, a {@link
 * #rewrite} if the journal is behind, and {@link #start}. For one thread at a time, but for {@link
 * #tick} and {@link #card}.
 */
public final class Store implements Closeable {
  /** How many PEs after this one note its clock. */
  public static final int WITNESSES = Trailer.WITNESSES;

  static final FileAttribute<?> OWNER_ONLY =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

  /** So many records of objects that are gone are not worth writing the journal anew. */
  private static final long TOLERATED_WASTE = 1000;

  private interface Write {
    void run() throws IOException;
  }

  private final StoreFiles files;
  private final DataFile data;
  private final Journal journal;
  private final Optional<Salvage> salvage;
  private final String jobName;
  private final StoreCard found;

  /** Until the PE has taken its holdings. */
  private @Nullable Inspection inspection;

  private @Nullable Stamp stamp;
  private final long dataKey;
  private long run;

  // As the journal has them.
  private Set<Long> lost;
  private int lostDigest;
  private AbsentPes absences;

  private boolean isForeign;
  private long heardOfThis;
  private volatile boolean isStarted;
  private volatile boolean isQuiescent;

  private Store(StoreFiles files, DataFile data, Optional<Salvage> salvage, Optional<String> name)
      throws IOException {
    Job job = files.job();
    files.requireKnownFormat();
    Inspection read =
        new Inspection(
            files.journal(), data, Header.blank(job.pe(), job.size()), files.environment().boot());
    files.requireSameJob(read, name);
    if (salvage.isEmpty()) {
      files.requireSound(read);
    }
    Trailer trailer = read.trailer.filter(_ -> read.dataFlaw == null).orElseGet(Trailer::new);
    this.files = files;
    this.data = data;
    this.dataKey = DataFile.keyOf(data.path());
    this.lost = new HashSet<>(read.replay.lost());
    this.lostDigest = Trailer.digest(lost);
    this.absences = read.replay.absences();
    this.salvage = salvage;
    this.inspection = read;
    this.jobName = name.orElse(read.replay.job());
    this.journal = new Journal(files.journal(), read.header, read.replay);
    this.found =
        new StoreCard(
            job.pe(),
            read.id(),
            read.version(),
            read.journalFlaw == null,
            salvage.isPresent(),
            read.isExact || trailer.clock == 0 ? trailer.clock : Stamp.endOfRun(trailer.clock),
            List.of(trailer.run, trailer.previousRun),
            Arrays.stream(trailer.heard).boxed().toList());
  }

  /**
   * Takes this PE's files for itself, or throws with the reason why they are refused.
   *
   * @param name the job's, if the user gave one
   */
  public static Store open(
      Job job, Path folder, Optional<String> name, StoreEnvironment environment) {
    StoreFiles files = new StoreFiles(job, folder, environment);
    Optional<Salvage> salvage = Salvage.pending(folder, job.pe());
    try {
      DataFile data = files.take(salvage.isPresent());
      try {
        return new Store(files, data, salvage, name);
      } catch (IOException | RuntimeException e) {
        data.close();
        throw e;
      }
    } catch (IOException e) {
      throw new StartupException(
          "cannot open the store " + folder + " (" + e + "); check memheap.path", e);
    }
  }

  public DataFile data() {
    return data;
  }

  /**
   * Returns the {@link StoreCard}: of the files as they were found, or as they are once started.
   */
  public Map<String, String> card() {
    return (isStarted
            ? new StoreCard(
                found.pe(),
                journal.header().id(),
                journal.version(),
                true,
                false,
                0,
                List.of(run, run),
                stamp().heard())
            : found)
        .card();
  }

  /**
   * Checks that the PEs' files belong together, and readies these for a named part of this size.
   *
   * @param token a random number that all PEs of a job that starts have
   */
  public RecoveredState admit(StoreComparison all, long token, long namedBytes) {
    if (all.version() > 0) {
      all.requireTogether(files::cure);
    } else if (found.pe() == 0 && found.id() == 0) {
      files.job().log(System.Logger.Level.INFO, "creates a new store in " + files.folder());
    }
    return begin(all, all.version() > 0 ? all.id() : token, token, namedBytes);
  }

  /** The same for a PE that returns. */
  public RecoveredState readmit(StoreComparison members, long namedBytes) {
    if (members.version() > 0 || found.version() > 0) {
      members.requireFitting(found, files::cure);
    }
    return begin(members, members.id(), members.commonRun(), namedBytes);
  }

  /**
   * Puts the files to use, once every PE has been admitted and the journal has all that was lost.
   * That ends a salvage.
   */
  public void start() throws IOException {
    long boot = files.environment().boot();
    stamp()
        .force(
            trailer -> {
              open(trailer, boot);
              trailer.previousRun = run;
              trailer.fileKey = dataKey;
              trailer.clock = Math.max(trailer.clock, heardOfThis);
            });
    Salvage.clear(files.folder(), found.pe());
    isStarted = true;
  }

  /**
   * Advances this PE's clock and notes those of the PEs before it, the nearest first. Thread-safe.
   *
   * @param isDurable whether the new value must survive a power cut
   */
  public long tick(long[] heard, boolean isDurable) throws IOException {
    return stamp().tick(heard, isDurable);
  }

  /** Throws if a change of an object could not be recorded now. */
  public void tryRecord(Entry entry) throws IOException {
    DataFile.requireInPlace(data.path(), dataKey);
    journal.tryAppend(Records.of(Records.CREATED, entry).length);
  }

  /**
   * Notes a change, unless it has that. A failure changes no name.
   *
   * @param present who was absent from it and all since. It is noted only with a creation, since by
   *     then each member has caught up with the earlier ones
   */
  public void record(Changes.Change change, AbsentPes present) throws IOException {
    long version = change.version();
    if (version > journal.version()) {
      DataFile.requireInPlace(data.path(), dataKey);
      if (!change.isRemoval() && !present.equals(absences)) {
        journal.append(Records.of(present), journal.version());
        absences = present;
      }
      byte[] record =
          Records.of(
              change.isRemoval() ? Records.REMOVED : Records.CREATED,
              change.entry().placed(version, change.entry().offset()));
      change(version, lostDigest, () -> journal.append(record, version));
    }
  }

  /** Raises the version, after all changes up to that one. It needs no room on the disk. */
  public void advanceTo(long version) throws IOException {
    if (version > journal.version()) {
      change(version, lostDigest, () -> journal.skipTo(version));
    }
  }

  /** Notes that this PE's lost part of an array has been zeroed. */
  public void recordReset(Entry array) throws IOException {
    data.force();
    long version = journal.version();
    if (lost.contains(array.serial())) {
      change(
          version,
          lostDigest ^ Trailer.digest(Set.of(array.serial())),
          () -> {
            journal.append(Records.of(Records.RESET, array), version);
            lost.remove(array.serial());
          });
    }
    force();
  }

  /** Returns whether the journal should be written anew, for so many names. */
  public boolean isWasteful(long names) {
    long needed = names + lost.size();
    return journal.records() - needed > Math.max(needed, TOLERATED_WASTE);
  }

  /** Writes the journal anew, given the entries that it amounts to. */
  public void compact(List<Entry> entries) throws IOException {
    rewrite(
        entries,
        entries.stream().map(Entry::serial).filter(lost::contains).collect(Collectors.toSet()),
        absences,
        journal.version());
  }

  /** Writes the journal anew, given the serials of this PE's lost parts. */
  public void rewrite(List<Entry> entries, Set<Long> newLost, AbsentPes newAbsences, long version)
      throws IOException {
    byte[] records = Records.of(entries, newLost, jobName, newAbsences);
    change(
        version,
        Trailer.digest(newLost),
        () -> {
          journal.rewrite(records, entries.size() + newLost.size(), version);
          lost = new HashSet<>(newLost);
          absences = newAbsences;
        });
  }

  public void forceJournal() throws IOException {
    journal.force();
  }

  public void force() throws IOException {
    DataFile.requireInPlace(data.path(), dataKey);
    data.force();
    journal.force();
  }

  /** Learns that no PE can write to the arrays any more, so that a checksum of them will hold. */
  public void quiesce() {
    isQuiescent = true;
  }

  @Override
  public void close() throws IOException {
    try (data;
        journal;
        var _ = stamp) {
      if (isStarted) {
        force();
        if (isQuiescent) {
          seal();
        }
      } else if (data.length() == 0 && !Files.exists(files.journal())) {
        Files.delete(data.path());
      }
    }
  }

  private void seal() throws IOException {
    int checksum =
        Inspection.checksum(
            data, Records.replay(Files.readAllBytes(files.journal()), Header.BYTES).entries());
    stamp()
        .force(
            trailer -> {
              trailer.closed = true;
              trailer.checksum = checksum;
            });
  }

  /** Changes the journal, and has the trailer allow for both states while that is under way. */
  private void change(long version, int nextLostDigest, Write write) throws IOException {
    boolean isSound = found.isWhole() || isStarted;
    stamp()
        .write(
            trailer -> {
              // What the data file has seen is all that a salvage has to go by.
              trailer.lowVersion =
                  isSound ? Math.min(trailer.lowVersion, version) : trailer.lowVersion;
              trailer.highVersion = Math.max(trailer.highVersion, version);
              trailer.nextLostDigest = isSound ? nextLostDigest : trailer.nextLostDigest;
            });
    write.run();
    lostDigest = nextLostDigest;
    stamp().write(this::describeJournal);
  }

  private void describeJournal(Trailer trailer) {
    trailer.lowVersion = journal.version();
    trailer.highVersion = journal.version();
    trailer.lostDigest = lostDigest;
    trailer.nextLostDigest = lostDigest;
  }

  private RecoveredState begin(StoreComparison all, long id, long nextRun, long namedBytes) {
    Inspection read = requireNonNull(inspection);
    inspection = null;
    run = nextRun;
    isForeign = found.id() != id || all.isForeign(found);
    heardOfThis = id == all.id() ? all.heardOf(found.pe()) : 0;
    try {
      prepareFiles(read, id, all.commonRun(), namedBytes);
    } catch (IOException e) {
      throw new StartupException("cannot write the store " + files.folder() + " (" + e + ")", e);
    }
    return read.holdings(
        salvage, isForeign || heardOfThis > found.reach(), found.id() == id, all.version());
  }

  /**
   * A kill between any two of these writes leaves files that open, in the old format or the new.
   * Files that are salvaged go on showing their flaws, so that another try judges them alike.
   */
  private void prepareFiles(Inspection read, long id, long commonRun, long namedBytes)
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
    Optional<Trailer> kept = read.trailer.filter(_ -> read.dataFlaw == null);
    if (kept.filter(trailer -> trailer.fileKey == dataKey).isEmpty()) {
      data.assumeCopy();
    }
    long boot = files.environment().boot();
    stamp = new Stamp(data.path(), dataBytes, kept.orElseGet(Trailer::new));
    stamp.force(
        trailer -> {
          if (salvage.isEmpty() || (kept.isEmpty() && read.dataFlaw == null && !isForeign)) {
            open(trailer, boot);
          }
          trailer.inDoubt = read.contentsFlaw != null;
          if (salvage.isEmpty() || (!isForeign && read.dataFlaw == null)) {
            trailer.run = run;
            trailer.previousRun = commonRun;
          }
        });
    data.setLength(dataBytes + Trailer.BYTES);
    if (salvage.isEmpty()) {
      journal.begin();
      if (!jobName.equals(read.replay.job())) {
        journal.append(Records.ofJob(jobName), journal.version());
        journal.force();
      }
    }
  }

  /** Makes a trailer that of sound files which this job is using. */
  private void open(Trailer trailer, long boot) {
    if (isForeign) {
      Arrays.fill(trailer.heard, 0);
    }
    describeJournal(trailer);
    trailer.id = journal.header().id();
    trailer.pe = found.pe();
    trailer.boot = boot;
    trailer.run = run;
    trailer.closed = false;
    trailer.inDoubt = false;
  }

  private Stamp stamp() {
    return requireNonNull(stamp);
  }
}
