package io.jshmem.names.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.Checksum;

/**
 * A file that outlasts the job, and that is mapped in place of a region's named part. While this
 * object is open, no other can be for the same file, in any process.
 */
public final class DataFile implements Closeable {
  /** How much is read at a time. */
  private static final long CHUNK_BYTES = 64 << 10;

  private final Path path;
  private final Closeable lock;
  private final RandomAccessFile file;
  private final long key;
  private volatile boolean isCopy;

  private DataFile(Path path, Closeable lock, RandomAccessFile file, long key) {
    this.path = path;
    this.key = key;
    this.lock = lock;
    this.file = file;
  }

  /** Opens a file that exists, or returns nothing if it is in use. */
  static Optional<DataFile> open(Path path, StoreEnvironment environment) throws IOException {
    RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
    Optional<Closeable> lock = Optional.empty();
    try {
      long key = keyOf(path);
      lock = environment.tryLock(path);
      return lock.map(held -> new DataFile(path, held, file, key));
    } finally {
      if (lock.isEmpty()) {
        file.close();
      }
    }
  }

  public Path path() {
    return path;
  }

  /** Returns the inode number, which tells a file from a copy of it. */
  static long keyOf(Path path) throws IOException {
    return (long) Files.getAttribute(path, "unix:ino");
  }

  /** Throws if what is written to an open file would not be found under its path. */
  static void requireInPlace(Path path, long key) throws IOException {
    if (!Files.exists(path) || keyOf(path) != key) {
      throw new IOException(path.getFileName() + " was removed or replaced while the job ran");
    }
  }

  long key() {
    return key;
  }

  void requireInPlace() throws IOException {
    requireInPlace(path, key);
  }

  /** Notes that the file may share blocks with another, so that a first write needs new space. */
  void assumeCopy() {
    isCopy = true;
  }

  long length() throws IOException {
    return file.length();
  }

  void setLength(long bytes) throws IOException {
    file.setLength(bytes);
  }

  /** Reads through the file, where a hole takes no room. Not while the pages are in use. */
  public byte[] read(long offset, int bytes) throws IOException {
    byte[] read = new byte[bytes];
    file.seek(offset);
    file.readFully(read);
    return read;
  }

  /** Adds a range to a checksum. Not while the pages are in use. */
  void digest(long offset, long bytes, Checksum sum) throws IOException {
    for (long done = 0; done < bytes; done += CHUNK_BYTES) {
      sum.update(read(offset + done, (int) Math.min(CHUNK_BYTES, bytes - done)));
    }
  }

  /** Writes all to the disk, what any process has changed through a mapping too. */
  public void force() throws IOException {
    file.getFD().sync();
  }

  public boolean isCopy() {
    return isCopy;
  }

  /** Returns the file from an offset on. An interrupt of its reader closes this object. */
  public ReadableByteChannel from(long offset) throws IOException {
    return file.getChannel().position(offset);
  }

  @Override
  public void close() throws IOException {
    try (file) {
      lock.close();
    }
  }
}
