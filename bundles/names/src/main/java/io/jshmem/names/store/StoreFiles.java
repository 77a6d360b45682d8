package io.jshmem.names.store;

import io.jshmem.StartupException;
import io.jshmem.runtime.config.Spelling;
import io.jshmem.spi.Job;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;

/** Where one PE's files are, and the reasons for which a job may not use them. */
record StoreFiles(Job job, Path folder, StoreEnvironment environment) {
  static final FileAttribute<?> OWNER_ONLY =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

  Path journal() {
    return journalOf(job.pe());
  }

  Path data() {
    return folder.resolve("pe-" + job.pe() + ".data");
  }

  /** Locks the data file, and creates it if there is none. */
  DataFile lockData(boolean isSalvaged) throws IOException {
    Files.createDirectories(folder);
    for (Path file : List.of(journal(), data())) {
      if (Files.exists(file) && !Files.isRegularFile(file)) {
        throw refusal(file, "is not a plain file");
      }
    }
    if (!Files.exists(data())) {
      if (Files.exists(journal()) && !isSalvaged) {
        throw damaged(data(), "is missing");
      }
      requireSizeOfFirst();
      Files.createFile(data(), OWNER_ONLY);
    }
    return DataFile.open(data(), environment)
        .orElseThrow(
            () ->
                refusal(
                    folder, "is in use by another job; end that, or choose another memheap.path"));
  }

  void requireKnownFormat() throws IOException {
    int format = JournalHeader.formatOf(start(journal()));
    if (Integer.compareUnsigned(format, JournalHeader.FORMAT) > 0) {
      throw refusal(
          journal(),
          "has the format "
              + Integer.toUnsignedString(format)
              + ", and this release reads up to format "
              + JournalHeader.FORMAT
              + "; use a newer jshmem");
    }
  }

  /** Throws if they are another job's, or do not fit its sizes. No salvage helps there. */
  void requireSameJob(StoreInspection found, Optional<String> name) {
    requireSize(journal(), found.header);
    if (found.header.pe() != job.pe()) {
      throw refusal(journal(), "belongs to PE " + found.header.pe());
    }
    String owner = found.replay.job();
    if (!owner.isEmpty() && name.isPresent() && !name.get().equals(owner)) {
      throw refusal(
          folder,
          "belongs to the job "
              + Spelling.quote(owner)
              + ", and this one is "
              + Spelling.quote(name.get())
              + "; correct job.name, or choose another memheap.path");
    }
    long needed =
        found.replay.entries().stream()
            .filter(entry -> !entry.isLock())
            .mapToLong(entry -> entry.offset() + entry.footprint(0))
            .max()
            .orElse(0);
    if (needed > environment.namedBytes()) {
      throw refusal(journal(), "has arrays up to byte " + needed + "; raise memheap.named-size");
    }
  }

  void requireSound(StoreInspection found) {
    if (found.journalDamage != null) {
      throw damaged(journal(), found.journalDamage);
    }
    String damage = found.dataDamage != null ? found.dataDamage : found.contentsDamage;
    if (damage != null) {
      throw damaged(data(), damage);
    }
  }

  private StartupException damaged(Path file, String why) {
    return refusal(file, why + remedy(job.pe()));
  }

  /** Returns the end of an error message, for damage that a salvage can overcome. */
  String remedy(int pe) {
    return "; restore the whole store from a backup, or go on with what is left: jshmem salvage "
        + (pe == job.pe() ? "'" + folder.toString().replace("'", "'\\''") + "' " : "FOLDER ")
        + pe;
  }

  /** Checks PE 0's journal, so that a job of the wrong size adds no files to the store. */
  private void requireSizeOfFirst() throws IOException {
    try {
      requireSize(journalOf(0), JournalHeader.read(start(journalOf(0))));
    } catch (CorruptFileException _) {
      // The store is new or on another host, or PE 0 says what is wrong with it.
    }
  }

  private void requireSize(Path journal, JournalHeader header) {
    if (header.pes() != job.size()) {
      throw refusal(
          journal,
          "is from a job of "
              + header.pes()
              + " PEs, and this one has "
              + job.size()
              + "; run it with "
              + header.pes()
              + ", or choose another memheap.path");
    }
  }

  private Path journalOf(int pe) {
    return folder.resolve("pe-" + pe + ".names");
  }

  private static byte[] start(Path journal) throws IOException {
    if (!Files.isRegularFile(journal)) {
      return new byte[0];
    }
    try (InputStream in = Files.newInputStream(journal)) {
      return in.readNBytes(JournalHeader.BYTES);
    } catch (NoSuchFileException _) {
      return new byte[0];
    }
  }

  private static StartupException refusal(Path path, String why) {
    return new StartupException("the store " + path + " " + why);
  }
}
