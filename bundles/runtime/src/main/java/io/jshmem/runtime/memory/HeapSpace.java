package io.jshmem.runtime.memory;

import static java.util.Objects.requireNonNull;

import io.jshmem.HeapExhaustedException;
import io.jshmem.ShmemException;
import io.jshmem.runtime.util.Sizes;
import io.jshmem.spi.Allocator;
import io.jshmem.spi.MemheapComponent;
import io.jshmem.spi.Parameter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.OptionalLong;

/**
 * One part of the region, with its allocator. Offsets count from the start of the region.
 * Thread-safe.
 */
public final class HeapSpace {
  /** The folder of the backing file, and the parameter that sets it. */
  public record Folder(Path path, Parameter<?> parameter) {
    public static Folder of(Path file, Parameter<?> parameter) {
      return new Folder(requireNonNull(file.toAbsolutePath().getParent()), parameter);
    }

    /** Returns whether the bytes cannot fit. False if the size is unknown, as on ramfs. */
    public boolean lacks(long bytes) {
      File folder = path.toFile();
      return bytes > 0 && bytes > folder.getFreeSpace() && folder.getTotalSpace() > 0;
    }

    /** Returns the error for bytes that fit within a limit, but not in a PE's file system. */
    public HeapExhaustedException full(int pe, long bytes, String what, String limit) {
      String cause =
          limit + " allows that, but the heap's folder (here " + path + ") is full on PE " + pe;
      return exhausted(what, bytes, cause + "; make room there, or set " + parameter.name());
    }
  }

  private final Pages pages;
  private final Folder folder;
  private final long start;
  private final long size;
  private final String parameter;
  private final Allocator allocator;
  private long used;

  HeapSpace(
      Pages pages,
      Folder folder,
      long start,
      long size,
      Parameter<Long> parameter,
      MemheapComponent component) {
    this.pages = pages;
    this.folder = folder;
    this.start = start;
    this.size = size;
    this.parameter = parameter.name();
    this.allocator = component.open(size);
  }

  /** Returns the space that an object takes. Even an empty one gets an offset of its own. */
  public static long footprint(long bytes) {
    return RegionLayout.roundUp(Math.max(1, bytes), Allocator.GRANULE);
  }

  /** Returns the error for bytes that do not fit into a part, whose size a parameter sets. */
  public static HeapExhaustedException noRoom(
      String what, long bytes, long free, long size, String parameter) {
    String left = Sizes.format(free) + " of " + Sizes.format(size) + " are free";
    String fragmented = bytes <= free && free > 0 ? ", but not in one piece" : "";
    return exhausted(what, bytes, left + fragmented + "; raise " + parameter);
  }

  private static HeapExhaustedException exhausted(String what, long bytes, String cause) {
    return new HeapExhaustedException(
        "no room for " + what + ": " + Sizes.format(bytes) + " were asked, and " + cause);
  }

  public long start() {
    return start;
  }

  public long size() {
    return size;
  }

  public synchronized long available() {
    return size - used;
  }

  /** Returns the offset of a range that is not yet safe to touch; see {@link #zero}. */
  public synchronized long allocate(long bytes, long alignment, String what) {
    OptionalLong found =
        bytes > available() || footprint(bytes) > available()
            ? OptionalLong.empty()
            : allocator.allocate(footprint(bytes), alignment);
    if (found.isEmpty()) {
      throw noRoom(what, bytes, available(), size, parameter);
    }
    long offset = found.getAsLong();
    if (offset < 0 || offset > size - footprint(bytes) || offset % alignment != 0) {
      throw new ShmemException(
          "the memheap component gave the offset %s for %s bytes, aligned to %s, of %s"
              .formatted(offset, bytes, alignment, size));
    }
    used += footprint(bytes);
    return start + offset;
  }

  /** Grows or shrinks a range in place, and returns whether that was possible. */
  public synchronized boolean resize(long offset, long bytes, long newBytes) {
    if (newBytes > size) {
      return false;
    }
    long growth = footprint(newBytes) - footprint(bytes);
    if (growth < 0) {
      allocator.free(offset - start + footprint(newBytes), -growth);
    } else if (growth > 0
        && (offset - start + footprint(newBytes) > size
            || !allocator.claim(offset - start + footprint(bytes), growth))) {
      return false;
    }
    used += growth;
    return true;
  }

  public synchronized void free(long offset, long bytes) {
    allocator.free(offset - start, footprint(bytes));
    used -= footprint(bytes);
  }

  /**
   * Makes allocated bytes zero and safe to touch, or returns false if their file system is full.
   */
  public boolean zero(long offset, long bytes) {
    // Check first: writing until it fails can take minutes, and fills the disk or memory for all.
    if (folder.lacks(pages.uncommittedBytes(offset, bytes))) {
      return false;
    }
    try {
      pages.zero(offset, bytes);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** Undoes {@link #zero}, so that an unused range takes no space in the file system. */
  public void discard(long offset, long bytes) {
    pages.discard(offset, bytes);
  }

  /** Returns the error for bytes that a PE could not {@link #zero}. */
  public HeapExhaustedException folderFull(int pe, long bytes, String what) {
    return folder.full(pe, bytes, what, parameter);
  }

  /** Allocates and zeroes a buffer for the runtime. Not collective. */
  public long reserve(int pe, long bytes) {
    String what = "the runtime's buffers on PE " + pe;
    long offset = allocate(bytes, PrivateLayout.ALIGNMENT, what);
    if (!zero(offset, bytes)) {
      discard(offset, bytes);
      free(offset, bytes);
      throw folderFull(pe, bytes, what);
    }
    return offset;
  }
}
