package io.jshmem.runtime.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jshmem.StartupException;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.util.Sizes;
import io.jshmem.spi.Job;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.ThreadLocalRandom;

/** The sparse file behind this PE's region. */
record RegionFile(Path path, long token, RandomAccessFile file, MemorySegment memory, Pages pages)
    implements Closeable {
  /** About how much of its private part a PE commits in an ordinary run. */
  private static final long OVERHEAD_BYTES = 4 << 20;

  /** Creates the file, maps it into the arena, and writes the header. */
  static RegionFile create(Job job, RegionLayout layout, int pesOnHost, Arena arena) {
    long token = ThreadLocalRandom.current().nextLong();
    Path folder =
        job.get(Parameters.HEAP_DIRECTORY).orElseGet(() -> folderWithRoom(job, layout, pesOnHost));
    Path path =
        folder.resolve(
            "jshmem-" + ProcessHandle.current().pid() + "-" + Long.toHexString(token) + ".heap");
    job.temporary(path);
    RandomAccessFile file = null;
    try {
      Files.createFile(
          path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      file = new RandomAccessFile(path.toFile(), "rw");
      MemorySegment memory =
          file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, layout.bytes(), arena);
      RegionFile region = new RegionFile(path, token, file, memory, new Pages(file, memory));
      region.writeHeader(layout);
      return region;
    } catch (IOException e) {
      String cure = "make room there, or set memheap.directory";
      StartupException failure =
          new StartupException("cannot create a heap in " + folder + " (" + e + "); " + cure, e);
      try (var _ = file) {
        Files.deleteIfExists(path);
      } catch (IOException cleanup) {
        failure.addSuppressed(cleanup);
      }
      throw failure;
    }
  }

  /**
   * Unlinks the file once the peers have mapped it, so that a killed job cannot leave it behind.
   */
  void unlink() throws IOException {
    Files.deleteIfExists(path);
  }

  @Override
  public void close() throws IOException {
    try (file) {
      unlink();
    }
  }

  private void writeHeader(RegionLayout layout) throws IOException {
    pages.zero(0, layout.privateStart());
    memory.set(JAVA_LONG, RegionLayout.MAGIC, RegionLayout.MAGIC_VALUE);
    memory.set(JAVA_LONG, RegionLayout.LAYOUT_VERSION, RegionLayout.VERSION);
    memory.set(JAVA_LONG, RegionLayout.TOKEN, token);
    memory.set(JAVA_LONG, RegionLayout.PART_SIZES, layout.privateBytes());
    memory.set(JAVA_LONG, RegionLayout.PART_SIZES + 8, layout.collectiveBytes());
    memory.set(JAVA_LONG, RegionLayout.PART_SIZES + 16, layout.namedBytes());
  }

  private static Path folderWithRoom(Job job, RegionLayout layout, int pesOnHost) {
    long needed = pesOnHost * (layout.collectiveBytes() + OVERHEAD_BYTES);
    long shared =
        Files.isWritable(SharedMemory.FOLDER) ? SharedMemory.FOLDER.toFile().getUsableSpace() : 0;
    Path temporary = Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
    if (shared >= needed
        || (Files.isWritable(temporary) ? temporary.toFile().getUsableSpace() : 0) <= shared) {
      return SharedMemory.FOLDER;
    }
    String supply = SharedMemory.FOLDER + " has " + Sizes.format(shared) + " free";
    String demand = "the PEs that share it may need " + Sizes.format(needed);
    job.log(
        System.Logger.Level.DEBUG,
        supply + " and " + demand + ", so the heap goes to " + temporary);
    return temporary;
  }
}
