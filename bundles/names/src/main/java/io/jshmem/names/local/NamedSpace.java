package io.jshmem.names.local;

import static java.util.Objects.requireNonNull;

import io.jshmem.HeapExhaustedException;
import io.jshmem.ShmemException;
import io.jshmem.names.store.DataFile;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.memory.HeapSpace;
import io.jshmem.runtime.memory.RegionLayout;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.spi.Parameter;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The named part of this PE's region, and those of the PEs that it has mapped. Offsets count from
 * the start of that part.
 *
 * <p>Touching a page for which the file system has no room would crash the JVM. So the kernel
 * touches it first, by reading from a file into the mapping, where that is a plain error. This
 * needs no record of which pages are in use, so any PE of the host can do it. Thread-safe, for
 * threads that are not interrupted.
 */
final class NamedSpace {
  private static final long PAGE = RegionLayout.PAGE;
  private static final Path ZEROS = Path.of("/dev/zero");
  private static final byte[] ZERO_BLOCK = new byte[512];

  /** Zeroing can be stopped after each piece of this size. */
  private static final long PIECE = 16 << 20;

  /** One PE's named part, and the folder of the file behind it. */
  private record Part(MemorySegment memory, HeapSpace.Folder folder) {}

  private final int me;
  private final Regions regions;
  private final RegionLayout layout;
  private final @Nullable DataFile data;
  private volatile boolean stopped;

  NamedSpace(int me, Regions regions, @Nullable DataFile data) {
    this.me = me;
    this.regions = regions;
    this.layout = regions.layout();
    this.data = data;
  }

  /** Returns where the named part starts in a region. */
  long start() {
    return layout.namedStart();
  }

  long size() {
    return layout.namedBytes();
  }

  boolean hasMapped(int pe) {
    return regions.namedFile(pe).isPresent();
  }

  /** Makes a range zero and safe to touch on some PEs, or throws if a folder is too full. */
  void zero(List<Integer> pes, long offset, long bytes, String what) {
    // Finding out by writing can take minutes, and fills the disk or the memory for everybody.
    Map<Path, Long> needed = new HashMap<>();
    long each = regions.hasPinnedPages() ? 0 : wholePages(offset, bytes);
    for (int pe : pes) {
      Part part = part(pe);
      if (part != null && part.folder.lacks(needed.merge(part.folder.path(), each, Long::sum))) {
        throw folderFull(pe, part, bytes, what);
      }
    }
    pes.forEach(pe -> overwrite(pe, offset, bytes, what));
  }

  /** Zeroes a range of this PE whose pages are allocated already. */
  void reset(long offset, long bytes, String what) {
    overwrite(me, offset, bytes, what);
  }

  /**
   * Makes a range of the store safe to touch and leaves its contents. An earlier run has zeroed it,
   * but a copy or a restore may since have made holes of its zeros, or shared its blocks.
   */
  void keep(long offset, long bytes, String what) throws IOException {
    DataFile file = requireNonNull(data);
    for (long at = offset, end; at < offset + bytes; at = end) {
      end = Math.min(offset + bytes, (at / PAGE + 1) * PAGE);
      if (file.isCopy() || mayHaveHole(at, file.read(at, (int) (end - at)))) {
        try {
          fill(file.from(at), own().memory.asSlice(at, end - at));
        } catch (IOException e) {
          throw folderFull(me, own(), bytes, what);
        }
      }
    }
  }

  /** Gives the whole pages of an unused range of this PE back to the file system. */
  void discard(long offset, long bytes) {
    if (wholePages(offset, bytes) > 0) {
      regions.discardNamedPages(RegionLayout.roundUp(offset, PAGE), wholePages(offset, bytes));
    }
  }

  /** Makes zeroing fail from now on, including any that is under way. */
  void stop() {
    stopped = true;
  }

  private void overwrite(int pe, long offset, long bytes, String what) {
    // A PE that is no longer mapped has failed, and zeroes its own part when it rejoins.
    Part part = part(pe);
    if (part == null) {
      return;
    }
    try (FileChannel zeros = FileChannel.open(ZEROS)) {
      for (long done = 0; done < bytes; done += PIECE) {
        if (stopped) {
          throw new ShmemException("PE " + me + " has closed before it had zeroed " + what);
        }
        try {
          fill(zeros, part.memory.asSlice(offset + done, Math.min(PIECE, bytes - done)));
        } catch (IOException e) {
          throw folderFull(pe, part, bytes, what);
        }
      }
    } catch (IOException e) {
      throw new ShmemException("PE " + me + " cannot zero " + what + ": " + e, e);
    }
  }

  private static void fill(ReadableByteChannel source, MemorySegment target) throws IOException {
    for (ByteBuffer buffer = target.asByteBuffer(); buffer.hasRemaining(); ) {
      if (source.read(buffer) < 0) {
        throw new IOException("the file ends early");
      }
    }
  }

  /**
   * Returns whether the bytes may lie in a hole. A hole spans whole blocks, but the bytes may cover
   * only a piece of one.
   */
  private static boolean mayHaveHole(long offset, byte[] bytes) {
    for (int from = 0, to; from < bytes.length; from = to) {
      to =
          Math.min(
              bytes.length, from + ZERO_BLOCK.length - (int) ((offset + from) % ZERO_BLOCK.length));
      if (Arrays.equals(bytes, from, to, ZERO_BLOCK, 0, to - from)) {
        return true;
      }
    }
    return false;
  }

  private static long wholePages(long offset, long bytes) {
    return Math.max(0, (offset + bytes) / PAGE * PAGE - RegionLayout.roundUp(offset, PAGE));
  }

  private @Nullable Part part(int pe) {
    Optional<Path> file = regions.namedFile(pe);
    Optional<MemorySegment> region = regions.mapping(pe);
    Parameter<?> parameter = data == null ? Parameters.HEAP_DIRECTORY : Parameters.STORE;
    return file.isEmpty() || region.isEmpty()
        ? null
        : new Part(region.get().asSlice(start()), HeapSpace.Folder.of(file.get(), parameter));
  }

  private Part own() {
    return requireNonNull(part(me));
  }

  private static HeapExhaustedException folderFull(int pe, Part part, long bytes, String what) {
    return part.folder.full(pe, bytes, what, Parameters.NAMED_SIZE.name());
  }
}
