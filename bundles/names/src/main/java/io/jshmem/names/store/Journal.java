package io.jshmem.names.store;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.jspecify.annotations.Nullable;

/**
 * Writes the file of one PE's creations and removals. A write that fails leaves it as it was. For
 * one thread at a time, but any may ask for its header and version.
 */
final class Journal implements Closeable {
  private final Path path;
  private volatile JournalHeader header;
  private long end;
  private volatile long version;
  private long records;

  // Not a channel, which an interrupt would close.
  private @Nullable RandomAccessFile file;
  private long key;

  /** Continues the journal that was replayed. */
  Journal(Path path, JournalHeader header, JournalRecords.Replay replay) {
    this.path = path;
    this.header = header;
    this.end = replay.end();
    this.version = Math.max(header.baseVersion(), replay.version());
    this.records = replay.count();
  }

  JournalHeader header() {
    return header;
  }

  /** Returns a number that rises with each creation and removal. */
  long version() {
    return version;
  }

  long records() {
    return records;
  }

  /** Changes the header in memory. {@link #begin} or {@link #rewrite} writes it. */
  void describe(long id, long dataBytes) {
    header = header.with(id, dataBytes);
  }

  /** Opens it for writing, and drops what a crash has torn. */
  void begin() throws IOException {
    if (!Files.exists(path)) {
      replace(header, new byte[0]);
    } else {
      write(header);
    }
    file().setLength(end);
  }

  void append(byte[] record, long newVersion) throws IOException {
    writeAtEnd(record);
    end += record.length;
    version = newVersion;
    records++;
  }

  /** Throws if this many bytes cannot be appended now. If it is killed it leaves harmless zeros. */
  void tryAppend(int bytes) throws IOException {
    writeAtEnd(new byte[bytes]);
    file().setLength(end);
  }

  /** Raises the version with no record. That needs no room on the disk. */
  void skipTo(long later) throws IOException {
    file().getFD().sync();
    write(header.forced(end, later));
    version = later;
  }

  void force() throws IOException {
    requireInPlace();
    if (end > header.forcedBytes()) {
      file().getFD().sync();
      write(header.forced(end, header.baseVersion()));
    }
  }

  /** Writes it anew with these records alone. A crash leaves the old file or the new. */
  void rewrite(byte[] bytes, long count, long newVersion) throws IOException {
    replace(header.forced(JournalHeader.BYTES + (long) bytes.length, newVersion), bytes);
    version = newVersion;
    records = count;
  }

  @Override
  public void close() throws IOException {
    try (var _ = file) {
      file = null;
    }
  }

  private void writeAtEnd(byte[] bytes) throws IOException {
    requireInPlace();
    try {
      file().seek(end);
      file().write(bytes);
    } catch (IOException e) {
      file().setLength(end);
      throw e;
    }
  }

  private void replace(JournalHeader next, byte[] bytes) throws IOException {
    Path temporary = path.resolveSibling(path.getFileName() + ".new");
    Files.deleteIfExists(temporary);
    try (FileOutputStream out =
        new FileOutputStream(Files.createFile(temporary, StoreFiles.OWNER_ONLY).toFile())) {
      out.write(next.encode());
      out.write(bytes);
      out.getFD().sync();
      Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
    header = next;
    end = next.forcedBytes();
    close();
    requireInPlace();
    try (FileChannel folder = FileChannel.open(requireNonNull(path.getParent()))) {
      folder.force(true);
    }
  }

  private void write(JournalHeader next) throws IOException {
    file().seek(0);
    file().write(next.encode());
    file().getFD().sync();
    header = next;
  }

  private void requireInPlace() throws IOException {
    var _ = file();
    DataFile.requireInPlace(path, key);
  }

  private RandomAccessFile file() throws IOException {
    if (file == null) {
      file = new RandomAccessFile(path.toFile(), "rw");
      key = DataFile.keyOf(path);
    }
    return file;
  }
}
