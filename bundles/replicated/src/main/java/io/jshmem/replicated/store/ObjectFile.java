package io.jshmem.replicated.store;

import io.jshmem.replicated.Stamp;
import io.jshmem.replicated.store.ObjectFileFormat.Frame;
import io.jshmem.replicated.store.ObjectFileFormat.Header;
import io.jshmem.spi.support.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * The file that a PE is writing. It is no channel, which a caller's interrupt would close.
 * Thread-safe.
 */
public final class ObjectFile implements Closeable {
  private final RandomAccessFile file;
  private final Path target;
  private final Path draft;
  private Header header;
  private volatile long length;
  private boolean isMisplaced;

  /** Begins a draft, which takes the place of the target at {@link #publish}. */
  ObjectFile(Path target, Stamp stamp, String job) throws IOException {
    this.target = target;
    this.draft = draftOf(target);
    this.header = new Header(0, stamp, job);
    Files.deleteIfExists(draft);
    PrivateFiles.createFile(draft);
    this.file = new RandomAccessFile(draft.toFile(), "rw");
    try {
      write(ObjectFileFormat.bytesOf(header));
    } catch (IOException e) {
      discard();
      throw e;
    }
  }

  static Path draftOf(Path target) {
    return target.resolveSibling(target.getFileName() + ".new");
  }

  public long length() {
    return length;
  }

  /** If it fails, the same frame must be the next. */
  public void append(Frame frame) throws IOException {
    write(ObjectFileFormat.bytesOf(frame));
  }

  /** Writes it to the disk. Frames may be appended meanwhile. */
  public void force() throws IOException {
    long forced = length;
    if (forced != forcedLength()) {
      file.getFD().sync();
      synchronized (this) {
        header = new Header(forced, header.stamp(), header.job());
        isMisplaced = true;
        file.seek(0);
        file.write(ObjectFileFormat.bytesOf(header));
      }
    }
  }

  /** Replaces the target. The draft must have a whole state on the disk. */
  public void publish() throws IOException {
    Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Returns whether a file that was published has been removed since. */
  public boolean isRemoved() {
    return Files.notExists(target);
  }

  public void discard() throws IOException {
    close();
    Files.deleteIfExists(draft);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private synchronized long forcedLength() {
    return header.forced();
  }

  private synchronized void write(byte[] bytes) throws IOException {
    long start = length;
    if (isMisplaced) {
      file.seek(start);
    }
    isMisplaced = true;
    file.write(bytes);
    isMisplaced = false;
    length = start + bytes.length;
  }
}
