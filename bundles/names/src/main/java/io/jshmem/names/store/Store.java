package io.jshmem.names.store;

import io.jshmem.names.AbsentPes;
import io.jshmem.names.Changes;
import io.jshmem.names.Entry;
import io.jshmem.names.RecoveredState;
import io.jshmem.spi.Job;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One PE's two files in {@code memheap.path}. No byte of them changes before every PE has found its
 * own files sound, and all belong together. The steps are {@link #open}, {@link #admit}, a {@link
 * #rewrite} if the journal is behind, and {@link #start}. For one thread at a time, except for
 * {@link #tick} and {@link #peerInfo}.
 */
public final class Store implements Closeable {
  /** How many of the following PEs record this PE's clock. */
  public static final int WITNESSES = Trailer.WITNESSES;

  /** Up to this many obsolete records are not worth a compaction. */
  private static final long TOLERATED_WASTE = 1000;

  private final StoreOpener opener;
  private final StoreFiles files;
  private final DataFile data;
  private final Journal journal;

  // What the journal says now.
  private Set<Long> lost;
  private int lostDigest;
  private AbsentPes absences;

  private volatile boolean isStarted;
  private volatile boolean isQuiescent;

  private Store(StoreOpener opener) {
    this.opener = opener;
    this.files = opener.files;
    this.data = opener.data;
    this.journal = opener.journal;
    this.lost = new HashSet<>(opener.replay().lost());
    this.lostDigest = Trailer.digest(lost);
    this.absences = opener.replay().absences();
  }

  /**
   * Locks and checks this PE's files, or throws with the reason why they are refused.
   *
   * @param name the job's, if the user gave one
   */
  public static Store open(
      Job job, Path folder, Optional<String> name, StoreEnvironment environment) {
    return new Store(StoreOpener.open(new StoreFiles(job, folder, environment), name));
  }

  public DataFile data() {
    return data;
  }

  /**
   * Returns the {@link StoreSummary} of the files: as they were found, or as they are once started.
   */
  public Map<String, String> peerInfo() {
    return (isStarted ? opener.startedSummary() : opener.found).toPeerInfo();
  }

  /**
   * Checks that the PEs' files belong together, and readies these for a named part of this size.
   *
   * @param token a random number that all PEs of a job that starts have
   */
  public RecoveredState admit(StoreComparison all, long token, long namedBytes) {
    return opener.admit(all, token, namedBytes);
  }

  /** The same for a PE that rejoins. */
  public RecoveredState readmit(StoreComparison members, long namedBytes) {
    return opener.readmit(members, namedBytes);
  }

  /**
   * Puts the files to use, once every PE has been admitted and the journal has all that was lost.
   * That ends a salvage.
   */
  public void start() throws IOException {
    opener.start(lostDigest);
    isStarted = true;
  }

  /**
   * Advances this PE's clock and notes those of the PEs before it, the nearest first. Thread-safe.
   *
   * @param isDurable whether the new value must survive a power cut
   */
  public long tick(long[] peerClocks, boolean isDurable) throws IOException {
    return opener.trailerWriter().tick(peerClocks, isDurable);
  }

  /** Throws if a change of an object could not be recorded now. */
  public void tryRecord(Entry entry) throws IOException {
    data.requireInPlace();
    journal.tryAppend(JournalRecords.of(JournalRecords.CREATED, entry).length);
  }

  /**
   * Records a change, unless the journal has it already. If this fails, no name has changed.
   *
   * @param present which PEs have been absent, and since when. It is recorded only with a creation,
   *     since by then each member has caught up with the earlier ones
   */
  public void record(Changes.Change change, AbsentPes present) throws IOException {
    long version = change.version();
    if (version > journal.version()) {
      data.requireInPlace();
      if (!change.isRemoval() && !present.equals(absences)) {
        journal.append(JournalRecords.of(present), journal.version());
        absences = present;
      }
      byte[] record =
          JournalRecords.of(
              change.isRemoval() ? JournalRecords.REMOVED : JournalRecords.CREATED,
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
    data.requireInPlace();
    // The zeros must be on the disk before the record that says so.
    data.force();
    long version = journal.version();
    if (lost.contains(array.serial())) {
      change(
          version,
          lostDigest ^ Trailer.digest(Set.of(array.serial())),
          () -> {
            journal.append(JournalRecords.of(JournalRecords.RESET, array), version);
            lost.remove(array.serial());
          });
      opener.trailerWriter().force(_ -> {});
    }
    journal.force();
  }

  /** Returns whether the journal is due for a compaction, given the number of names. */
  public boolean isWasteful(long names) {
    long needed = names + lost.size();
    return journal.records() - needed > Math.max(needed, TOLERATED_WASTE);
  }

  /** Rewrites the journal with just these entries, which must be its current ones. */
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
    byte[] records = JournalRecords.of(entries, newLost, opener.jobName, newAbsences);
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
    data.requireInPlace();
    data.force();
    journal.force();
  }

  /** Called once no PE can write to the arrays any more, so that closing may checksum them. */
  public void quiesce() {
    isQuiescent = true;
  }

  @Override
  public void close() throws IOException {
    try (opener) {
      if (isStarted) {
        force();
        if (isQuiescent) {
          writeChecksum();
        }
      } else if (data.length() == 0 && !Files.exists(files.journal())) {
        Files.delete(data.path());
      }
    }
  }

  private void writeChecksum() throws IOException {
    int checksum =
        StoreInspection.checksum(
            data,
            JournalRecords.replay(Files.readAllBytes(files.journal()), JournalHeader.BYTES)
                .entries());
    opener
        .trailerWriter()
        .force(
            trailer -> {
              trailer.closed = true;
              trailer.checksum = checksum;
            });
  }

  /** Changes the journal. Meanwhile the trailer accepts both the old and the new state. */
  private void change(long version, int nextLostDigest, IoAction write) throws IOException {
    boolean isSound = opener.found.isJournalSound() || isStarted;
    opener
        .trailerWriter()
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
    opener.trailerWriter().write(trailer -> trailer.describeJournal(journal.version(), lostDigest));
  }
}
