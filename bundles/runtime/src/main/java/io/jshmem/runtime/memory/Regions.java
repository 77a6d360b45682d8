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
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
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
  private final @Nullable DataFile data;
  private @Nullable RegionFile file;
  private @Nullable Pages namedPages;
  private volatile boolean pinned;

  /** Takes the file that holds this PE's named part, if that is to outlast the job. */
  public Regions(Job job, @Nullable DataFile data) {
    this.job = job;
    this.data = data;
    this.layout =
        new RegionLayout(
            granules(job.get(Parameters.PRIVATE_SIZE)),
            granules(job.get(Parameters.HEAP_SIZE)),
            granules(job.get(Parameters.NAMED_SIZE)));
  }

  /** Creates this PE's region, and returns the card by which neighbours find it. */
  public Map<String, String> create() {
    RegionFile created = RegionFile.create(job, layout, arena);
    file = created;
    mappings.put(job.pe(), plain(created.memory()));
    Map<String, String> card =
        new HashMap<>(
            Map.of("path", created.path().toString(), "token", Long.toString(created.token())));
    namedPages = data == null ? created.pages() : data.pages(layout.namedStart(), created.memory());
    if (data != null) {
      try {
        mapNamed(created.memory(), data.path());
        card.put("data", data.path().toString());
        card.put("data file", DataFile.identity(data.path()));
      } catch (IOException e) {
        throw new StartupException("cannot map the store: " + e, e);
      }
    }
    return card;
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
        if (mapping.isPresent() && (data == null || mapStore(mapping.get(), cards.get(pe)))) {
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
        file().pages(),
        heapFolder(),
        layout.privateStart(),
        layout.privateBytes(),
        Parameters.PRIVATE_SIZE,
        allocators);
  }

  public Space collectiveSpace(MemheapComponent allocators) {
    return new Space(
        file().pages(),
        heapFolder(),
        layout.collectiveStart(),
        layout.collectiveBytes(),
        Parameters.HEAP_SIZE,
        allocators);
  }

  public Space namedSpace(MemheapComponent allocators) {
    return new Space(
        requireNonNull(namedPages),
        data == null ? heapFolder() : new Space.Folder(data.path(), Parameters.STORE),
        layout.namedStart(),
        layout.namedBytes(),
        Parameters.NAMED_SIZE,
        allocators);
  }

  /** Returns the size of the named part, in whole pages. */
  public long namedFileBytes() {
    return layout.bytes() - layout.namedStart();
  }

  /** Keeps the mappings for good, because the program's I/O still uses them. */
  public void pin() {
    pinned = true;
  }

  /** Returns what tells a job from others of its name, given all PEs' cards. */
  public static String jobId(List<Map<String, String>> cards) {
    return HexFormat.of().toHexDigits((int) token(cards));
  }

  /** Returns a random number that all PEs have, given their cards. */
  public static long token(List<Map<String, String>> cards) {
    return Long.parseLong(cards.getFirst().get("token"));
  }

  public MemorySegment memory() {
    return requireNonNull(mappings.get(job.pe()));
  }

  public Optional<MemorySegment> mapping(int pe) {
    return Optional.ofNullable(mappings.get(pe));
  }

  public void pinPages() {
    file().pages().pin();
    requireNonNull(namedPages).pin();
  }

  @Override
  public void close() throws IOException {
    try (var _ = file) {
      if (!pinned) {
        arena.close();
      }
    }
  }

  /** Returns false if the peer's store is out of sight, as from another container. */
  private boolean mapStore(MemorySegment region, Map<String, String> card) throws IOException {
    Path path = Path.of(card.get("data"));
    if (!Files.isWritable(path) || !DataFile.identity(path).equals(card.get("data file"))) {
      return false;
    }
    mapNamed(region, path);
    return true;
  }

  private void mapNamed(MemorySegment region, Path path) throws IOException {
    if (namedFileBytes() > 0) {
      Descriptors.mapOver(region.asSlice(layout.namedStart()), path);
    }
  }

  private Space.Folder heapFolder() {
    return new Space.Folder(file().path(), Parameters.HEAP_DIRECTORY);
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
