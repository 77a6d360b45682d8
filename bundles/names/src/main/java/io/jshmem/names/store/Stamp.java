package io.jshmem.names.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Keeps a data file's {@link Trailer} up to date. Thread-safe. */
final class Stamp implements Closeable {
  /**
   * The clock is forced to the disk whenever it enters another run of so many values. A power cut
   * can thus set it back within its run, and no further.
   */
  private static final long RUN = 64;

  private final Trailer trailer;
  private final long position;

  // Not channels, which an interrupt would close. The second forces just what it writes.
  private final RandomAccessFile file;
  private final RandomAccessFile durable;

  Stamp(Path data, long position, Trailer trailer) throws IOException {
    this.trailer = trailer;
    this.position = position;
    this.file = new RandomAccessFile(data.toFile(), "rw");
    this.durable = new RandomAccessFile(data.toFile(), "rwd");
  }

  /** Returns the highest value that a clock may have had before a power cut. */
  static long endOfRun(long clock) {
    return clock / RUN * RUN + RUN - 1;
  }

  synchronized void write(Consumer<Trailer> change) throws IOException {
    change.accept(trailer);
    write(file);
  }

  synchronized void force(Consumer<Trailer> change) throws IOException {
    change.accept(trailer);
    write(durable);
  }

  /** Notes what was heard of other PEs, and returns the clock's next value. */
  synchronized long tick(long[] heard, boolean startsRun) throws IOException {
    Arrays.setAll(trailer.heard, other -> Math.max(trailer.heard[other], heard[other]));
    long before = trailer.clock;
    trailer.clock = (startsRun ? endOfRun(before) : before) + 1;
    try {
      write(trailer.clock % RUN == 0 ? durable : file);
    } catch (IOException e) {
      trailer.clock = before;
      throw e;
    }
    return trailer.clock;
  }

  synchronized List<Long> heard() {
    return Arrays.stream(trailer.heard).boxed().toList();
  }

  @Override
  public synchronized void close() throws IOException {
    try (file) {
      durable.close();
    }
  }

  private void write(RandomAccessFile way) throws IOException {
    way.seek(position);
    way.write(trailer.encode());
  }
}
