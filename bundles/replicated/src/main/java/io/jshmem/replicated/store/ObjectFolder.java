package io.jshmem.replicated.store;

import io.jshmem.internal.BackupFile;
import io.jshmem.replicated.Stamp;
import io.jshmem.runtime.memory.Descriptors;
import io.jshmem.spi.support.Backoff;
import io.jshmem.spi.support.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files of objects in {@code memheap.path}, as one PE sees them. */
public final class ObjectFolder implements Closeable {

  private static final String EXTENSION = ".objects";
  private static final Pattern OF_OPEN_JOB = Pattern.compile("member-\\d+\\.objects");

  private final Path folder;
  private final Path own;
  private final String job;
  private final int lock;
  private final List<Path> others = new ArrayList<>();

  /**
   * Opens a PE's place in a folder. In a job of a fixed size, the store of the names has locked
   * that.
   *
   * @param job the {@code job.name} that the user gave, or empty
   */
  public ObjectFolder(Path folder, int pe, boolean isOpenJob, String job) throws IOException {
    this.folder = folder;
    this.own = folder.resolve((isOpenJob ? "member-" : "pe-") + pe + EXTENSION);
    this.job = job;
    PrivateFiles.createFolder(folder);
    if (isOpenJob && names().anyMatch(name -> name.matches("pe-\\d+\\.(names|data|objects)"))) {
      throw new IOException(
          "it is the store of a job of a fixed size; set job.size and job.pe as they were, or move its replicated objects with `jshmem backup` and `jshmem restore`");
    }
    this.lock =
        isOpenJob
            ? lock(own, 50).orElseThrow(() -> new IOException("another job is using it"))
            : -1;
  }

  public Path path() {
    return folder;
  }

  /** Returns a text that is equal for the processes of a host exactly if they have this folder. */
  public String identity() throws IOException {
    return String.valueOf(Files.readAttributes(folder, BasicFileAttributes.class).fileKey());
  }

  /**
   * Returns the latest of the files that this PE may start from: its own, a restored one, and those
   * of an open job's members.
   *
   * @param isJobRunning if so, the files are only told from those of other stores
   */
  public Optional<FoundFile> findLatest(boolean isJobRunning) throws IOException {
    others.clear();
    names()
        .filter(
            name -> name.equals(BackupFile.RESTORED_OBJECTS) || OF_OPEN_JOB.matcher(name).matches())
        .map(folder::resolve)
        .filter(file -> !file.equals(own))
        .forEach(others::add);
    List<FoundFile> found = new ArrayList<>();
    for (Path file : Stream.concat(Stream.of(own), others.stream()).toList()) {
      try {
        found.add(isJobRunning ? FoundFile.glance(file) : FoundFile.check(file));
      } catch (NoSuchFileException absent) {
        // It was never written, or another PE has replaced it.
      } catch (IOException e) {
        // A running job has all that a damaged file had.
        if (!isJobRunning) {
          throw new IOException("cannot read " + file.getFileName() + ": " + e.getMessage(), e);
        }
      }
    }
    for (FoundFile file : found) {
      if (!job.isEmpty() && !file.job().isEmpty() && !job.equals(file.job())) {
        throw new IOException(
            "it is the store of the job '" + file.job() + "'; give each job its own");
      } else if (file.stamp().isForeignTo(found.getFirst().stamp())) {
        throw new IOException(
            file.path().getFileName()
                + " and "
                + found.getFirst().path().getFileName()
                + " are of different stores; remove the one that is not wanted");
      }
    }
    return found.stream().max(Comparator.comparing(FoundFile::stamp, Stamp.BY_AGE));
  }

  public ObjectFile begin(Stamp stamp) throws IOException {
    return new ObjectFile(own, stamp, job);
  }

  /**
   * Called once this PE's own file is in place. It makes that last, and then removes the files that
   * it has found and that no member is writing.
   */
  public void removeObsolete() throws IOException {
    try (FileChannel entries = FileChannel.open(folder)) {
      entries.force(true);
    }
    for (Path file : others) {
      OptionalInt held =
          file.endsWith(BackupFile.RESTORED_OBJECTS) ? OptionalInt.of(-1) : lock(file, 1);
      if (held.isPresent()) {
        try {
          Files.deleteIfExists(file);
          Files.deleteIfExists(ObjectFile.draftOf(file));
        } finally {
          unlock(held.getAsInt());
        }
      }
    }
    others.clear();
  }

  /** Returns how many more bytes fit. A tmpfs with no limit reports no size at all. */
  public long room() {
    long usable = folder.toFile().getUsableSpace();
    return usable == 0 && folder.toFile().getTotalSpace() == 0 ? Long.MAX_VALUE : usable;
  }

  @Override
  public void close() {
    unlock(lock);
  }

  private Stream<String> names() {
    return Stream.ofNullable(folder.toFile().list()).flatMap(Arrays::stream).sorted();
  }

  /**
   * A PE tries its own several times, as a member holds the lock of another's file while it removes
   * that.
   */
  private static OptionalInt lock(Path file, int attempts) throws IOException {
    Path marker = file.resolveSibling(file.getFileName() + ".lock");
    var _ = marker.toFile().createNewFile();
    int descriptor = Descriptors.open(marker);
    for (int attempt = 0; attempt < attempts; attempt++) {
      if (Descriptors.tryLock(descriptor) != Descriptors.Locking.BUSY) {
        return OptionalInt.of(descriptor);
      }
      Backoff.park(20_000_000);
    }
    Descriptors.close(descriptor);
    return OptionalInt.empty();
  }

  private static void unlock(int descriptor) {
    if (descriptor >= 0) {
      Descriptors.close(descriptor);
    }
  }
}
