package io.jshmem.runtime.store;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The file of one PE's creations and removals. Reading it changes nothing. For one thread at a
 * time.
 */
final class Journal implements Closeable {
  private final Path path;
  private Header header;
  private long end;
  private long version;
  private long records;

  // Not a channel, which an interrupt would close.
  private @Nullable RandomAccessFile file;

  /** Starts one that is not on the disk yet. */
  Journal(Path path, int pe, int pes) {
    this.path = path;
    this.header = new Header(pe, pes, 0, 0, Header.BYTES, 0);
    this.end = Header.BYTES;
  }

  /** Takes over what the file holds, and returns its entries. */
  List<Entry> read() throws IOException, Flaw {
    byte[] bytes = Files.readAllBytes(path);
    header = Header.read(bytes);
    if (bytes.length < header.forcedBytes()) {
      throw Flaw.truncated(bytes.length, header.forcedBytes());
    }
    // Beyond what was forced, a broken record is where a crash has ended the journal.
    Records.Replay replay = Records.replay(bytes, Header.BYTES);
    if (replay.end() < header.forcedBytes()) {
      throw new Flaw("is damaged at byte " + replay.end() + "; restore the store from a backup");
    }
    end = replay.end();
    version = Math.max(header.baseVersion(), replay.version());
    records = replay.count();
    return replay.entries();
  }

  Header header() {
    return header;
  }

  /** Returns a number that rises with each creation and removal. */
  long version() {
    return version;
  }

  long records() {
    return records;
  }

  /** Opens it for writing, with another header if need be. */
  void begin(long id, long dataBytes) throws IOException {
    Header next = header.with(id, dataBytes);
    if (!Files.exists(path)) {
      replace(next, new byte[0]);
    } else if (!next.equals(header)) {
      write(next);
    }
    file().setLength(end);
  }

  void append(Entry entry, boolean removed, long newVersion) throws IOException {
    byte[] record = Records.of(entry, removed, newVersion);
    file().seek(end);
    file().write(record);
    end += record.length;
    version = newVersion;
    records++;
  }

  void force() throws IOException {
    if (end > header.forcedBytes()) {
      file().getFD().sync();
      write(header.forced(end, header.baseVersion()));
    }
  }

  /** Writes it anew with these entries alone. A crash leaves the old file or the new. */
  void rewrite(List<Entry> entries, long newVersion) throws IOException {
    byte[] bytes = Records.of(entries);
    replace(header.forced(Header.BYTES + (long) bytes.length, newVersion), bytes);
    version = newVersion;
    records = entries.size();
  }

  @Override
  public void close() throws IOException {
    try (var _ = file) {
      file = null;
    }
  }

  private void replace(Header next, byte[] bytes) throws IOException {
    Path draft = path.resolveSibling(path.getFileName() + ".new");
    Files.deleteIfExists(draft);
    try (FileOutputStream out =
        new FileOutputStream(Files.createFile(draft, Store.OWNER_ONLY).toFile())) {
      out.write(next.encode());
      out.write(bytes);
      out.getFD().sync();
    }
    Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
    close();
    header = next;
    end = next.forcedBytes();
    try (FileChannel folder = FileChannel.open(requireNonNull(path.getParent()))) {
      folder.force(true);
    }
  }

  private void write(Header next) throws IOException {
    file().seek(0);
    file().write(next.encode());
    file().getFD().sync();
    header = next;
  }

  private RandomAccessFile file() throws IOException {
    if (file == null) {
      file = new RandomAccessFile(path.toFile(), "rw");
    }
    return file;
  }
}
