package io.jshmem.runtime.memory;

import io.jshmem.spi.Region;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The pages of a sparse file that is mapped. Touching one for which the file system has no room
 * would crash the JVM, so a page is first written through the file, where that is a plain error.
 * Offsets count from the start of the region. Thread-safe.
 */
final class Pages {
  private static final long PAGE = RegionLayout.PAGE;

  // Not a channel, which an interrupt would close.
  private final RandomAccessFile file;
  private final MemorySegment region;
  private final BitSet committed = new BitSet();
  private final byte[] zeros = new byte[(int) PAGE];
  private boolean pinned;
  private final List<Region.AllocationListener> listeners = new CopyOnWriteArrayList<>();

  /** Takes a file and its mapping. */
  Pages(RandomAccessFile file, MemorySegment region) {
    this.file = file;
    this.region = region;
  }

  /** Stops {@link #discard} from returning pages, and reports those in use until told to stop. */
  Runnable pin(Region.AllocationListener listener) {
    BitSet used;
    synchronized (this) {
      pinned = true;
      listeners.add(listener);
      used = (BitSet) committed.clone();
    }
    used.stream().forEach(page -> listener.onAllocated(page * PAGE, PAGE));
    return () -> listeners.remove(listener);
  }

  /** Returns how much of the file system {@link #zero} would take for a range. */
  synchronized long uncommittedBytes(long offset, long bytes) {
    int first = (int) (offset / PAGE);
    int end = (int) Math.ceilDiv(offset + bytes, PAGE);
    return (end - first - committed.get(first, end).cardinality()) * PAGE;
  }

  /** Makes a range zero and safe to touch. */
  void zero(long offset, long bytes) throws IOException {
    listeners.forEach(listener -> listener.onAllocated(offset, bytes));
    commitZeroed(offset, bytes);
  }

  private synchronized void commitZeroed(long offset, long bytes) throws IOException {
    long end = offset + bytes;
    for (int page = (int) (offset / PAGE); page * PAGE < end; page++) {
      long start = page * PAGE;
      if (committed.get(page)) {
        long from = Math.max(start, offset);
        region.asSlice(from, Math.min(start + PAGE, end) - from).fill((byte) 0);
      } else {
        // A page that was never committed holds no data, so all of it may be written.
        file.seek(start);
        file.write(zeros);
        committed.set(page);
      }
    }
  }

  /** Gives the whole pages of an unused range back to the file system. */
  synchronized void discard(long offset, long bytes) {
    long start = RegionLayout.roundUp(offset, PAGE);
    long end = (offset + bytes) / PAGE * PAGE;
    if (end > start && !pinned) {
      committed.clear((int) (start / PAGE), (int) (end / PAGE));
      Linux.removePages(region.asSlice(start, end - start));
    }
  }
}
