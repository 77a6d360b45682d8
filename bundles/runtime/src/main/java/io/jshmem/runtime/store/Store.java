package io.jshmem.runtime.store;

import static java.util.Objects.requireNonNull;

import io.jshmem.StartupException;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.memory.DataFile;
import io.jshmem.runtime.memory.RegionLayout;
import io.jshmem.runtime.memory.Space;
import io.jshmem.spi.Allocator;
import io.jshmem.spi.Job;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One PE's two files in {@code memheap.path}. No byte of them changes before every PE has found its
 * own sound, and all belong together. For one thread at a time.
 */
public final class Store implements Closeable {
  static final FileAttribute<?> OWNER_ONLY =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

  private static final String ID = "store";
  private static final String VERSION = "store version";

  /** So many records of objects that are gone are not worth writing the journal anew. */
  private static final long TOLERATED_WASTE = 1000;

  private final Job job;
  private final DataFile data;
  private final Journal journal;
  private List<Entry> found = List.of();
  private boolean admitted;

  /** Whether a record could not be written, after which none may follow. */
  private boolean behind;

  private Store(Job job, DataFile data, Journal journal) {
    this.job = job;
    this.data = data;
    this.journal = journal;
  }

  /** Takes this PE's files for itself, or throws with the reason why they are refused. */
  public static Store open(Job job, Path folder) {
    Path names = journalOf(folder, job.pe());
    Path data = folder.resolve("pe-" + job.pe() + ".data");
    try {
      Files.createDirectories(folder);
      if (!Files.exists(data)) {
        if (Files.exists(names)) {
          throw refusal(data, "is missing; restore the store from a backup");
        }
        requireSizeOfFirst(job, journalOf(folder, 0));
        Files.createFile(data, OWNER_ONLY);
      }
      Store store =
          new Store(
              job,
              DataFile.open(data)
                  .orElseThrow(
                      () ->
                          refusal(
                              folder,
                              "is in use by another job; end that, or choose another memheap.path")),
              new Journal(names, job.pe(), job.size()));
      try {
        store.read(names);
        return store;
      } catch (IOException | RuntimeException e) {
        store.close();
        throw e;
      }
    } catch (IOException e) {
      throw new StartupException(
          "cannot open the store " + folder + " (" + e + "); check memheap.path", e);
    }
  }

  /** Returns the version of each PE's directory, given their cards. */
  public static List<Long> versions(List<Map<String, String>> cards) {
    return cards.stream().map(card -> Long.valueOf(card.get(VERSION))).toList();
  }

  public DataFile data() {
    return data;
  }

  public Map<String, String> card() {
    return Map.of(
        ID, Long.toString(journal.header().id()), VERSION, Long.toString(journal.version()));
  }

  /**
   * Checks that the PEs' files belong together, and readies these for a named part of this size.
   */
  public void admit(List<Map<String, String>> cards, long idIfNew, long namedBytes) {
    List<Long> versions = versions(cards);
    int leader = versions.indexOf(Collections.max(versions));
    String id = cards.get(leader).getOrDefault(ID, "");
    for (int pe = 0; pe < cards.size() && versions.get(leader) > 0; pe++) {
      if (!id.equals(cards.get(pe).get(ID))) {
        throw new StartupException(
            "the files of PE "
                + pe
                + " in memheap.path are missing, or from another store than those of PE "
                + leader
                + "; restore the store from a backup");
      }
    }
    begin(versions.get(leader) > 0 ? Long.parseLong(id) : idIfNew, namedBytes);
  }

  /**
   * The same for a PE that returns, given a member's card. One that has lost its files starts
   * empty.
   */
  public void readmit(Map<String, String> member, long namedBytes) {
    long id = Long.parseLong(member.get(ID));
    if (journal.header().id() != id) {
      if (journal.version() > 0) {
        throw refusal(
            data.path(), "is from another store than that of the running job; check memheap.path");
      }
      job.log(
          System.Logger.Level.WARNING,
          "found no files of its own in memheap.path, so its part of every named array is zero");
    }
    begin(id, namedBytes);
  }

  private void begin(long agreedId, long namedBytes) {
    try {
      // The journal comes first, since data without one counts as a loss.
      journal.begin(agreedId, journal.header().dataBytes());
      if (namedBytes > journal.header().dataBytes()) {
        data.growTo(namedBytes);
        data.force();
        journal.begin(agreedId, namedBytes);
      }
      admitted = true;
    } catch (IOException e) {
      throw new StartupException(
          "cannot write the store " + data.path().getParent() + " (" + e + ")", e);
    }
  }

  /** Returns, once, the entries that it had when it was opened. */
  public List<Entry> takeEntries() {
    List<Entry> entries = found;
    found = List.of();
    return entries;
  }

  /**
   * Notes the change that leads to a version, unless it has that. A failure shows at the next
   * force.
   */
  public void record(Entry entry, boolean removed, long version) {
    try {
      if (!behind && version > journal.version()) {
        journal.append(entry, removed, version);
      }
    } catch (IOException e) {
      behind = true;
      job.log(
          System.Logger.Level.ERROR,
          "cannot store changes of names, beginning with " + entry + ": " + e);
    }
  }

  /** Returns whether the journal should be written anew, for a directory of so many names. */
  public boolean isWasteful(long names) {
    return !behind && journal.records() - names > Math.max(names, TOLERATED_WASTE);
  }

  public boolean isBehind() {
    return behind;
  }

  public void rewrite(List<Entry> entries, long version) throws IOException {
    behind = true;
    journal.rewrite(entries, version);
    behind = false;
  }

  public void force() throws IOException {
    data.force();
    journal.force();
  }

  @Override
  public void close() throws IOException {
    try (data;
        journal) {
      if (admitted) {
        force();
      } else if (data.length() == 0
          && !Files.exists(journalOf(requireNonNull(data.path().getParent()), job.pe()))) {
        Files.delete(data.path());
      }
    }
  }

  private void read(Path names) throws IOException {
    if (!Files.exists(names)) {
      if (data.length() > 0) {
        throw refusal(names, "is missing; restore the store from a backup");
      }
      return;
    }
    try {
      found = journal.read();
    } catch (Flaw e) {
      throw refusal(names, e.getMessage());
    }
    Header header = journal.header();
    requireSize(job, names, header);
    if (header.pe() != job.pe()) {
      throw refusal(names, "belongs to PE " + header.pe());
    }
    if (data.length() < header.dataBytes()) {
      throw refusal(data.path(), Flaw.truncated(data.length(), header.dataBytes()).getMessage());
    }
    long needed =
        found.stream()
            .filter(entry -> !entry.isLock())
            .mapToLong(entry -> entry.offset() + Space.footprint(entry.bytes(0)))
            .max()
            .orElse(0);
    if (needed > RegionLayout.roundUp(job.get(Parameters.NAMED_SIZE), Allocator.GRANULE)) {
      throw refusal(names, "has arrays up to byte " + needed + "; raise memheap.named-size");
    }
  }

  /** So that a PE which a smaller job did not have adds no file to that job's store. */
  private static void requireSizeOfFirst(Job job, Path names) throws IOException {
    try (InputStream in = Files.newInputStream(names)) {
      requireSize(job, names, Header.read(in.readNBytes(Header.BYTES)));
    } catch (NoSuchFileException | Flaw _) {
      // The store is new or on another host, or PE 0 says what is wrong with it.
    }
  }

  private static void requireSize(Job job, Path names, Header header) {
    if (header.pes() != job.size()) {
      throw refusal(
          names,
          "is from a job of "
              + header.pes()
              + " PEs, and this one has "
              + job.size()
              + "; run it with "
              + header.pes()
              + ", or choose another memheap.path");
    }
  }

  private static Path journalOf(Path folder, int pe) {
    return folder.resolve("pe-" + pe + ".names");
  }

  private static StartupException refusal(Path path, @Nullable String why) {
    return new StartupException("the store " + path + " " + why);
  }
}
