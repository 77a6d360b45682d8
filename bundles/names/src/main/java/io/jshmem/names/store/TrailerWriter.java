package io.jshmem.names.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Keeps a data file's {@link Trailer} up to date. Thread-safe. */
final class TrailerWriter implements Closeable {
  /**
   * The clock is forced to the disk at each multiple of this. So a power cut can set it back only
   * within its current block of values.
   */
  private static final long CLOCK_BLOCK = 64;

  private final Trailer trailer;
  private final long position;

  // Not channels, which an interrupt would close. The second is opened with O_DSYNC.
  private final RandomAccessFile file;
  private final RandomAccessFile durable;

  TrailerWriter(Path data, long position, Trailer trailer) throws IOException {
    this.trailer = trailer;
    this.position = position;
    this.file = new RandomAccessFile(data.toFile(), "rw");
    this.durable = new RandomAccessFile(data.toFile(), "rwd");
  }

  /** Returns the highest value that a clock may have had before a power cut. */
  static long endOfBlock(long clock) {
    return clock / CLOCK_BLOCK * CLOCK_BLOCK + CLOCK_BLOCK - 1;
  }

  synchronized void write(Consumer<Trailer> change) throws IOException {
    change.accept(trailer);
    write(file);
  }

  synchronized void force(Consumer<Trailer> change) throws IOException {
    change.accept(trailer);
    write(durable);
  }

  /** Records the other PEs' clocks, and returns this clock's next value. */
  synchronized long tick(long[] peerClocks, boolean startsBlock) throws IOException {
    Arrays.setAll(
        trailer.peerClocks, other -> Math.max(trailer.peerClocks[other], peerClocks[other]));
    long before = trailer.clock;
    trailer.clock = (startsBlock ? endOfBlock(before) : before) + 1;
    try {
      write(trailer.clock % CLOCK_BLOCK == 0 ? durable : file);
    } catch (IOException e) {
      trailer.clock = before;
      throw e;
    }
    return trailer.clock;
  }

  synchronized List<Long> peerClocks() {
    return Arrays.stream(trailer.peerClocks).boxed().toList();
  }

  @Override
  public synchronized void close() throws IOException {
    try (file) {
      durable.close();
    }
  }

  private void write(RandomAccessFile target) throws IOException {
    target.seek(position);
    target.write(trailer.encode());
  }
}
