package io.jshmem.runtime.memory;

import static java.util.Objects.requireNonNull;

import io.jshmem.StartupException;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.spi.Allocator;
import io.jshmem.spi.Job;
import io.jshmem.spi.MemheapComponent;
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
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * This PE's region and its mappings of those of its neighbours. They are mapped whichever transport
 * is selected, so that the files can lose their names at once and no kill can leave them behind.
 */
public final class Regions implements Closeable {
  private final Job job;
  private final RegionLayout layout;
  private final Arena arena = Arena.ofShared();
  private final Map<Integer, MemorySegment> mappings = new ConcurrentHashMap<>();
  private @Nullable RegionFile file;
  private volatile boolean pinned;

  public Regions(Job job) {
    this.job = job;
    // Nothing can be created in the named part, so it takes no room.
    this.layout =
        new RegionLayout(
            granules(job.get(Parameters.PRIVATE_SIZE)), granules(job.get(Parameters.HEAP_SIZE)), 0);
  }

  /** Creates this PE's region, and returns the card by which neighbours find it. */
  public Map<String, String> create() {
    RegionFile created = RegionFile.create(job, layout, arena);
    file = created;
    mappings.put(job.pe(), plain(created.memory()));
    return Map.of("path", created.path().toString(), "token", Long.toString(created.token()));
  }

  public void mapPeers(List<Map<String, String>> cards) {
    for (int pe = 0; pe < cards.size(); pe++) {
      Path path = Path.of(cards.get(pe).get("path"));
      try {
        Optional<MemorySegment> mapping =
            pe == job.pe()
                ? Optional.empty()
                : RegionFile.mapPeer(
                    path, Long.parseLong(cards.get(pe).get("token")), layout, arena);
        if (mapping.isPresent()) {
          mappings.put(pe, plain(mapping.get()));
        }
      } catch (IOException e) {
        throw new StartupException("cannot map the heap of PE " + pe + ", " + path + ": " + e, e);
      }
    }
  }

  public void unlink() {
    try {
      file().unlink();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public IntStream neighbours() {
    return IntStream.range(0, job.size()).filter(mappings::containsKey);
  }

  public Space privateSpace(MemheapComponent allocators) {
    return new Space(
        file(), layout.privateStart(), layout.privateBytes(), Parameters.PRIVATE_SIZE, allocators);
  }

  public Space collectiveSpace(MemheapComponent allocators) {
    return new Space(
        file(),
        layout.collectiveStart(),
        layout.collectiveBytes(),
        Parameters.HEAP_SIZE,
        allocators);
  }

  /** Keeps the mappings for good, because the program's I/O still uses them. */
  public void pin() {
    pinned = true;
  }

  /** Returns what tells a job from others of its name, given all PEs' cards. */
  public static String jobId(List<Map<String, String>> cards) {
    return HexFormat.of().toHexDigits((int) Long.parseLong(cards.getFirst().get("token")));
  }

  public MemorySegment memory() {
    return requireNonNull(mappings.get(job.pe()));
  }

  public Optional<MemorySegment> mapping(int pe) {
    return Optional.ofNullable(mappings.get(pe));
  }

  public void pinPages() {
    file().pinPages();
  }

  @Override
  public void close() throws IOException {
    try (var _ = file) {
      if (!pinned) {
        arena.close();
      }
    }
  }

  private RegionFile file() {
    return requireNonNull(file);
  }

  /**
   * A mapped segment is of a class of its own; this makes it the same as the arrays' views, for the
   * JIT's sake.
   */
  @SuppressWarnings("restricted")
  private MemorySegment plain(MemorySegment mapped) {
    return mapped.reinterpret(arena, null);
  }

  private static long granules(long bytes) {
    return RegionLayout.roundUp(bytes, Allocator.GRANULE);
  }
}
