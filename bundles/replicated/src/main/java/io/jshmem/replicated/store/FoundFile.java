package io.jshmem.replicated.store;

import io.jshmem.replicated.Stamp;
import io.jshmem.replicated.store.ObjectFileFormat.Frame;
import io.jshmem.replicated.store.ObjectFileFormat.Header;
import io.jshmem.replicated.store.ObjectFileFormat.Reader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * A file of objects that an earlier run has left.
 *
 * @param stamp that of its last whole state
 * @param end where that state's last frame ends
 */
public record FoundFile(Path path, String job, Stamp stamp, long end) {
  private static final int BATCH_BYTES = 256 << 10;

  /** Reads only the header, and so gives the stamp with which the file was begun. */
  static FoundFile glance(Path path) throws IOException {
    try (Reader in = new Reader(Files.newInputStream(path))) {
      Header header = in.header();
      return new FoundFile(path, header.job(), header.stamp(), 0);
    }
  }

  /** Checks a whole file. A kill or a power cut may have cut it short, beyond what was forced. */
  static FoundFile check(Path path) throws IOException {
    try (Reader in = new Reader(Files.newInputStream(path))) {
      Header header = in.header();
      Stamp stamp = null;
      long end = 0;
      for (Frame frame = in.next(); frame != null; frame = in.next()) {
        if (frame.stamp() != null) {
          stamp = frame.stamp();
          end = in.offset();
        }
      }
      if (stamp == null || in.offset() < header.forced()) {
        throw ObjectFileFormat.damage(in.offset());
      }
      return new FoundFile(path, header.job(), stamp, end);
    }
  }

  /** Gives the records of a file that was checked, in batches. */
  public void read(Consumer<byte[]> batches) throws IOException {
    try (Reader in = new Reader(Files.newInputStream(path))) {
      var _ = in.header();
      ByteArrayOutputStream batch = new ByteArrayOutputStream();
      while (in.offset() < end) {
        Frame frame = in.next();
        if (frame == null) {
          throw ObjectFileFormat.damage(in.offset());
        }
        batch.writeBytes(frame.records());
        if (batch.size() >= BATCH_BYTES || in.offset() >= end) {
          batches.accept(batch.toByteArray());
          batch.reset();
        }
      }
    }
  }
}
