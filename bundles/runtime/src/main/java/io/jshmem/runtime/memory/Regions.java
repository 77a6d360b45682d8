package io.jshmem.runtime.memory;

import static java.util.Objects.requireNonNull;

import io.jshmem.StartupException;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.util.Sections;
import io.jshmem.runtime.util.Sizes;
import io.jshmem.spi.Allocator;
import io.jshmem.spi.Job;
import io.jshmem.spi.MemheapComponent;
import io.jshmem.spi.Parameter;
import io.jshmem.spi.Region;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This PE's region, and its mappings of the same-host peers' regions. Those are mapped whichever
 * transport is selected, so that the files can be unlinked at once and never be left behind.
 */
public final class Regions implements Closeable {
  private final Job job;
  private final RegionLayout layout;
  private final Arena arena = Arena.ofShared();
  private final Map<Integer, MemorySegment> mappings = new ConcurrentHashMap<>();
  private final Set<Integer> sameHostPes = ConcurrentHashMap.newKeySet();
  private final Map<Integer, CpuSet> cpus = new ConcurrentHashMap<>();
  private final @Nullable LivenessLocks livenessLocks;
  private final OrphanedHeaps orphans;
  private final Optional<Path> storeFile;
  private final Map<Integer, Path> namedFiles = new ConcurrentHashMap<>();
  private Map<String, String> info = Map.of();
  private @Nullable RegionFile file;
  private volatile boolean pinned;

  private volatile boolean hasPinnedPages;

  /**
   * Takes the file of this PE's named part, if that outlasts the job, and the liveness locks, if
   * the job survives failures.
   */
  public Regions(Job job, Optional<Path> storeFile, Optional<LivenessLocks> livenessLocks) {
    this.livenessLocks = livenessLocks.orElse(null);
    this.job = job;
    this.storeFile = storeFile;
    this.layout = layoutFor(job);
    this.orphans = new OrphanedHeaps(layout);
  }

  public static RegionLayout layoutFor(Job job) {
    return new RegionLayout(
        granules(job.get(Parameters.PRIVATE_SIZE)),
        granules(job.get(Parameters.HEAP_SIZE)),
        granules(job.get(Parameters.NAMED_SIZE)));
  }

  /**
   * Creates this PE's region. Takes the number of PEs that are about to create one on this host.
   */
  public void create(int pesOnHost) {
    RegionFile created = RegionFile.create(job, layout, pesOnHost, arena);
    file = created;
    mappings.put(job.pe(), asNative(created.memory()));
    sameHostPes.add(job.pe());
    namedFiles.put(job.pe(), storeFile.orElse(created.path()));
    try {
      new PeerFiles(created.path(), storeFile).mapData(created.memory(), layout);
      CpuSet own = CpuSet.ofThisProcess();
      cpus.put(job.pe(), own);
      info =
          Sections.join(
              PeerFiles.info(created, storeFile),
              own.info(),
              livenessLocks != null ? livenessLocks.lockOwn(job.pe(), created.path()) : Map.of());
    } catch (IOException e) {
      throw new StartupException("cannot set up the heap: " + e, e);
    }
  }

  /** Returns the peer info by which same-host peers find this PE's region. */
  public Map<String, String> info() {
    return info;
  }

  /** Maps the same-host peers when the job starts. */
  public void mapPeers(List<Map<String, String>> infos) {
    IntStream.range(0, infos.size())
        .filter(pe -> pe != job.pe())
        .forEach(pe -> map(pe, 0, infos.get(pe), false));
  }

  /** Maps a PE of a running job if it is on this host, in place of any earlier incarnation. */
  public void mapLate(int pe, int incarnation, Map<String, String> theirs) {
    map(pe, incarnation, theirs, true);
  }

  /** Returns the heaps that this process holds open: its own, and those of these failed PEs. */
  public List<Path> openHeaps(IntPredicate hasFailed) {
    return Stream.concat(PeerFiles.ownDescriptor(info).stream(), orphans.held(hasFailed).stream())
        .toList();
  }

  public OrphanedHeaps orphans() {
    return orphans;
  }

  /** Returns whether a same-host peer can still access mapped memory. Needs the liveness locks. */
  public boolean isMappedBy(int pe) {
    return livenessLocks != null && livenessLocks.isHeldBy(pe);
  }

  public void unlink() {
    try {
      file().unlink();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public IntStream sameHostPes() {
    return IntStream.range(0, job.size()).filter(sameHostPes::contains);
  }

  /** Gives the region of each other PE on this host to an action. Some may have failed. */
  public void forEachSameHostPeer(Consumer<MemorySegment> action) {
    for (int pe : sameHostPes) {
      if (pe != job.pe()) {
        action.accept(requireNonNull(mappings.get(pe)));
      }
    }
  }

  /** Returns whether more PEs may run on this PE's cores than it has. */
  public boolean isOversubscribed() {
    return requireNonNull(cpus.get(job.pe())).countOverlapping(cpus.values())
        > Runtime.getRuntime().availableProcessors();
  }

  public HeapSpace privateSpace(MemheapComponent allocators) {
    return space(layout.privateStart(), layout.privateBytes(), Parameters.PRIVATE_SIZE, allocators);
  }

  public HeapSpace collectiveSpace(MemheapComponent allocators) {
    return space(
        layout.collectiveStart(), layout.collectiveBytes(), Parameters.HEAP_SIZE, allocators);
  }

  public RegionLayout layout() {
    return layout;
  }

  /** Returns the file behind the named part of a PE that is mapped. */
  public Optional<Path> namedFile(int pe) {
    return Optional.ofNullable(namedFiles.get(pe));
  }

  /** Returns the size of the named part, in whole pages. */
  public long namedFileBytes() {
    return layout.bytes() - layout.namedStart();
  }

  /** Keeps {@link #close} from unmapping anything, because the program's I/O still uses it. */
  public void pin() {
    pinned = true;
  }

  public boolean isPinned() {
    return pinned;
  }

  /** Returns an id that tells a job from others of the same name, given every PE's peer info. */
  public static String jobId(List<Map<String, String>> infos) {
    return HexFormat.of().toHexDigits((int) token(infos));
  }

  /** Returns a random number that is the same on all PEs, given every PE's peer info. */
  public static long token(List<Map<String, String>> infos) {
    return Long.parseLong(infos.getFirst().get("token"));
  }

  public MemorySegment memory() {
    return requireNonNull(mappings.get(job.pe()));
  }

  public Optional<MemorySegment> mapping(int pe) {
    return Optional.ofNullable(mappings.get(pe)).filter(_ -> sameHostPes.contains(pe));
  }

  /** See {@link Region#pinPages}. */
  public Runnable pinPages(Region.AllocationListener listener) {
    synchronized (this) {
      hasPinnedPages = true;
    }
    return file().pages().pin(listener);
  }

  public boolean hasPinnedPages() {
    return hasPinnedPages;
  }

  /** Gives whole pages of this PE's named part back to the file system, unless they are pinned. */
  public synchronized void discardNamedPages(long offset, long bytes) {
    if (!hasPinnedPages) {
      Linux.removePages(memory().asSlice(layout.namedStart() + offset, bytes));
    }
  }

  @Override
  public void close() throws IOException {
    try (var _ = livenessLocks;
        orphans;
        var _ = file) {
      if (!pinned) {
        arena.close();
      }
    }
  }

  private void map(int pe, int incarnation, Map<String, String> theirs, boolean isUnlinked) {
    sameHostPes.remove(pe);
    namedFiles.remove(pe);
    cpus.remove(pe);
    Optional.ofNullable(livenessLocks).ifPresent(locks -> locks.forget(pe));
    try {
      if (storeFile.isEmpty() && livenessLocks != null) {
        orphans.record(pe, incarnation, theirs);
      }
      PeerFiles files = PeerFiles.find(theirs, layout, isUnlinked).orElse(null);
      if (files == null) {
        return;
      }
      MemorySegment earlier = mappings.get(pe);
      if (earlier == null) {
        mappings.put(pe, asNative(files.map(layout, arena)));
      } else {
        files.mapOver(earlier, layout);
      }
      if (livenessLocks != null) {
        livenessLocks.watch(pe, files.heap(), theirs);
      }
      cpus.put(pe, CpuSet.of(theirs));
      sameHostPes.add(pe);
      namedFiles.put(pe, files.data().orElse(Path.of(theirs.get("path"))));
    } catch (IOException e) {
      // That is how the JDK reports a process that is out of addresses or of mappings.
      String cure =
          e.getCause() instanceof OutOfMemoryError
              ? "; each PE maps "
                  + Sizes.format(layout.bytes())
                  + " for every PE of its host, and this process can map no more, so lower memheap.size or run fewer PEs here"
              : "";
      throw new StartupException(
          "cannot map the heap of PE " + pe + ", " + theirs.get("path") + ": " + e + cure, e);
    }
  }

  private HeapSpace space(long start, long bytes, Parameter<Long> size, MemheapComponent memheap) {
    HeapSpace.Folder folder = HeapSpace.Folder.of(file().path(), Parameters.HEAP_DIRECTORY);
    return new HeapSpace(file().pages(), folder, start, bytes, size, memheap);
  }

  private RegionFile file() {
    return requireNonNull(file);
  }

  /** Gives a mapped segment the same class as the arrays' views, so that the JIT sees only one. */
  @SuppressWarnings("restricted")
  private MemorySegment asNative(MemorySegment mapped) {
    return mapped.reinterpret(arena, null);
  }

  private static long granules(long bytes) {
    return RegionLayout.roundUp(bytes, Allocator.GRANULE);
  }
}
