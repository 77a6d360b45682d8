package io.jshmem.runtime.memory;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;

/**
 * A file that outlasts the job, and that is mapped in place of a region's named part. While this
 * object is open, no other can be for the same file, in any process.
 */
public final class DataFile implements Closeable {
  private final Path path;
  private final int lock;
  private final RandomAccessFile file;

  private DataFile(Path path, int lock, RandomAccessFile file) {
    this.path = path;
    this.lock = lock;
    this.file = file;
  }

  /** Opens a file that exists, or returns nothing if it is in use. */
  public static Optional<DataFile> open(Path path) throws IOException {
    RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
    // Not a FileLock, which ends when any thread of the process closes the file, as peers do.
    int lock = Descriptors.open(path);
    if (Descriptors.tryLock(lock)) {
      return Optional.of(new DataFile(path, lock, file));
    }
    new DataFile(path, lock, file).close();
    return Optional.empty();
  }

  /** Returns what is equal for two paths exactly if they lead to one file of this host. */
  static String identity(Path path) throws IOException {
    return String.valueOf(Files.readAttributes(path, BasicFileAttributes.class).fileKey());
  }

  public Path path() {
    return path;
  }

  public long length() throws IOException {
    return file.length();
  }

  public void growTo(long bytes) throws IOException {
    file.setLength(bytes);
  }

  /** Writes all to the disk, what any process has changed through a mapping too. */
  public void force() throws IOException {
    file.getFD().sync();
  }

  Pages pages(long fileStart, MemorySegment region) {
    return new Pages(file, fileStart, region);
  }

  @Override
  public void close() throws IOException {
    Descriptors.close(lock);
    file.close();
  }
}
