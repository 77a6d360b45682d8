package io.jshmem.names.store;

import io.jshmem.internal.Salvage;
import io.jshmem.names.Entry;
import io.jshmem.names.RecoveredState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** What one PE's files hold, and what is wrong with them, judged by these files alone. */
final class StoreInspection {
  /** A journal is written anew long before it is this large. */
  private static final long LONGEST_JOURNAL = Integer.MAX_VALUE - 8;

  JournalHeader header;
  JournalRecords.Replay replay =
      JournalRecords.replay(new byte[JournalHeader.BYTES], JournalHeader.BYTES);
  final Optional<Trailer> trailer;

  /** Whether no write can have been lost since the trailer was written. */
  final boolean isExact;

  /** Why the journal may lack records. */
  @Nullable String journalDamage;

  /** Why the data file cannot be read, or belongs to something else. */
  @Nullable String dataDamage;

  /** Why the contents, which can be read, may not be those that the job left. */
  @Nullable String contentsDamage;

  StoreInspection(Path journal, DataFile data, JournalHeader blank, long boot) throws IOException {
    header = blank;
    trailer =
        data.length() < Trailer.BYTES
            ? Optional.empty()
            : Trailer.read(data.read(data.length() - Trailer.BYTES, Trailer.BYTES));
    isExact = trailer.filter(found -> found.closed || found.boot == boot).isPresent();
    if (Files.exists(journal)) {
      readJournal(journal);
    } else if (data.length() > 0) {
      journalDamage = "is missing";
    }
    if (data.length() < header.dataBytes()) {
      dataDamage = CorruptFileException.truncated(data.length(), header.dataBytes()).getMessage();
    } else if (trailer.isPresent()) {
      compare(trailer.get(), data);
    } else if (header.format() > 1 && version() > 0) {
      contentsDamage = "is damaged or truncated at its end";
    }
  }

  long version() {
    return Math.max(header.baseVersion(), replay.version());
  }

  /** Returns the store's id, or 0 if no file has one. */
  long id() {
    return header.id() != 0 ? header.id() : trailer.map(found -> found.id).orElse(0L);
  }

  /**
   * Returns what these files contribute to a job.
   *
   * @param isOld whether the other PEs know of later files, or of another history
   * @param isOfThisStore whether these files have the same store id as the others
   * @param latest the version of the directory that the job goes on with
   */
  RecoveredState recovered(
      Optional<Salvage> salvage, boolean isOld, boolean isOfThisStore, long latest) {
    // A journal that has lost records knows less than the data file, and an old data file less
    // than the journal.
    long dataVersion = trailer.map(found -> found.lowVersion).orElse(version());
    long through = contentsDamage != null ? dataVersion : Math.max(dataVersion, version());
    long unlistedAfter = isOld ? through : journalDamage != null ? 0 : version();
    boolean isInDoubt =
        isOld || contentsDamage != null || (journalDamage != null && latest < dataVersion);
    boolean isTrusted =
        isOfThisStore
            && dataDamage == null
            && (journalDamage == null || knowsItsLostParts())
            && (!isInDoubt || salvage.equals(Optional.of(Salvage.KEEP)));
    Set<Entry> listed = Set.copyOf(replay.entries());
    return new RecoveredState(
        replay.entries(),
        replay.absences(),
        through,
        array ->
            isTrusted
                && array.serial() <= through
                && (listed.contains(array) || array.serial() > unlistedAfter),
        isTrusted && !isInDoubt && (journalDamage == null || trailer.isPresent()),
        replay.lost(),
        salvage.equals(Optional.of(Salvage.ZERO)));
  }

  /** Returns the checksum of the arrays' contents. */
  static int checksum(DataFile data, List<Entry> entries) throws IOException {
    CRC32C sum = new CRC32C();
    for (Entry entry : entries.stream().sorted(Comparator.comparingLong(Entry::offset)).toList()) {
      data.digest(entry.offset(), entry.bytes(0), sum);
    }
    return (int) sum.getValue();
  }

  private boolean knowsItsLostParts() {
    int digest = Trailer.digest(replay.lost());
    return trailer.stream()
        .allMatch(found -> digest == found.lostDigest || digest == found.nextLostDigest);
  }

  private void readJournal(Path journal) throws IOException {
    if (Files.size(journal) > LONGEST_JOURNAL) {
      journalDamage = "is not a file of a jshmem store";
      return;
    }
    byte[] bytes = Files.readAllBytes(journal);
    try {
      header = JournalHeader.read(bytes);
      if (bytes.length < header.forcedBytes()) {
        throw CorruptFileException.truncated(bytes.length, header.forcedBytes());
      }
      replay = JournalRecords.replay(bytes, JournalHeader.BYTES);
      if (replay.end() < header.forcedBytes() || !JournalRecords.isTorn(bytes, replay.end())) {
        throw new CorruptFileException("is damaged at byte " + replay.end());
      }
    } catch (CorruptFileException e) {
      journalDamage = e.getMessage();
      replay = JournalRecords.salvage(bytes, JournalHeader.BYTES);
    }
  }

  private void compare(Trailer found, DataFile data) throws IOException {
    if (version() == 0 && found.lowVersion == 0) {
      // No name was ever made, so there is nothing to lose.
      return;
    }
    if (found.id != id() || found.pe != header.pe()) {
      dataDamage = "belongs to another PE or store";
    } else if (found.inDoubt) {
      contentsDamage = "was being salvaged";
    } else if (isExact && version() > found.highVersion) {
      contentsDamage = "is older than its journal";
    } else if (journalDamage != null) {
      return;
    } else if (isExact && (version() < found.lowVersion || !knowsItsLostParts())) {
      journalDamage = "is truncated, or older than its data file";
    } else if (found.closed && found.checksum != checksum(data, replay.entries())) {
      contentsDamage = "has changed since the job closed it";
    }
  }
}
