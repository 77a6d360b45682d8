package io.jshmem.runtime.memory;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.StartupException;
import io.jshmem.names.store.DataFile;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.pe.Cards;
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
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
  private final Set<Integer> neighbours = ConcurrentHashMap.newKeySet();
  private final Map<Integer, CpuSet> cpus = new ConcurrentHashMap<>();
  private final @Nullable Lifelines lifelines;
  private final OrphanedHeaps orphans;
  private final NamedSpace named;
  private final @Nullable DataFile data;
  private Map<String, String> card = Map.of();
  private @Nullable RegionFile file;
  private volatile boolean pinned;

  /** With the PE that was last invited to return. */
  private @Nullable HeapExchange invited;

  /**
   * Takes the file that holds this PE's named part, if that is to outlast the job, and the
   * lifelines, if the job is to outlast a neighbour.
   */
  public Regions(Job job, @Nullable DataFile data, Optional<Lifelines> lifelines) {
    this.lifelines = lifelines.orElse(null);
    this.job = job;
    this.data = data;
    this.layout = layoutFor(job);
    this.orphans = new OrphanedHeaps(layout);
    this.named = new NamedSpace(job.pe(), layout, data);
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
    mappings.put(job.pe(), plain(created.memory()));
    neighbours.add(job.pe());
    Optional<Path> store = Optional.ofNullable(data).map(DataFile::path);
    named.map(job.pe(), memory(), store.orElse(created.path()));
    try {
      new PeerFiles(created.path(), store).mapData(created.memory(), layout);
      CpuSet own = CpuSet.ofThisProcess();
      cpus.put(job.pe(), own);
      card =
          Cards.join(
              PeerFiles.card(created, store),
              own.card(),
              lifelines != null ? lifelines.hold(job.pe(), created.path()) : Map.of());
    } catch (IOException e) {
      throw new StartupException("cannot set up the heap: " + e, e);
    }
  }

  /** Returns the card by which neighbours find this PE's region. */
  public Map<String, String> card() {
    return card;
  }

  /** Maps the neighbours of a job that is starting. */
  public void mapPeers(List<Map<String, String>> cards) {
    IntStream.range(0, cards.size())
        .filter(pe -> pe != job.pe())
        .forEach(pe -> map(pe, 0, cards.get(pe), false));
  }

  /** Maps a PE of a running job if it is a neighbour, in place of any earlier incarnation. */
  public void mapLate(int pe, int incarnation, Map<String, String> theirs) {
    map(pe, incarnation, theirs, true);
  }

  /** Gives a PE that is invited to return this heap, and those of the failed that it holds. */
  public synchronized void invite(String ticket, IntPredicate hasFailed) {
    endInvitation();
    invited = HeapExchange.connect(ticket);
    send(invited, orphans.held(hasFailed));
  }

  /** Gives the members this heap, when this PE returns. */
  public void answer(HeapExchange members) {
    send(members, List.of());
  }

  /** Maps the PE that was invited. */
  public synchronized void admit(int pe, int incarnation, Map<String, String> theirs) {
    try {
      Optional.ofNullable(invited).ifPresent(HeapExchange::receive);
      mapLate(pe, incarnation, theirs);
    } finally {
      endInvitation();
    }
  }

  public OrphanedHeaps orphans() {
    return orphans;
  }

  /**
   * Returns whether a PE is a neighbour that can still touch mapped memory. Only with lifelines.
   */
  public boolean isMappedBy(int pe) {
    return lifelines != null && lifelines.isHeldBy(pe);
  }

  public void unlink() {
    try {
      file().unlink();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public IntStream neighbours() {
    return IntStream.range(0, job.size()).filter(neighbours::contains);
  }

  /** Returns whether more PEs may run on this PE's cores than it has. */
  public boolean isOversubscribed() {
    return requireNonNull(cpus.get(job.pe())).rivalsAmong(cpus.values())
        > Runtime.getRuntime().availableProcessors();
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

  public NamedSpace namedSpace() {
    return named;
  }

  /** Returns the size of the named part, in whole pages. */
  public long namedFileBytes() {
    return layout.bytes() - layout.namedStart();
  }

  /** Keeps the mappings for good, because the program's I/O still uses them. */
  public void pin() {
    pinned = true;
  }

  public boolean isPinned() {
    return pinned;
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
    return Optional.ofNullable(mappings.get(pe)).filter(_ -> neighbours.contains(pe));
  }

  public void pinPages() {
    file().pages().pin();
    named.pin();
  }

  @Override
  public void close() throws IOException {
    endInvitation();
    try (var _ = lifelines;
        orphans;
        var _ = file) {
      if (!pinned) {
        arena.close();
      }
    }
  }

  private void map(int pe, int incarnation, Map<String, String> theirs, boolean isUnlinked) {
    neighbours.remove(pe);
    named.forget(pe);
    cpus.remove(pe);
    Optional.ofNullable(lifelines).ifPresent(lines -> lines.forget(pe));
    try {
      if (data == null && lifelines != null) {
        orphans.note(pe, incarnation, theirs);
      }
      PeerFiles files = PeerFiles.find(theirs, layout, isUnlinked).orElse(null);
      if (files == null) {
        return;
      }
      MemorySegment earlier = mappings.get(pe);
      if (earlier == null) {
        mappings.put(pe, plain(files.map(layout, arena)));
      } else {
        files.mapOver(earlier, layout);
      }
      if (lifelines != null) {
        lifelines.follow(pe, files.heap(), theirs);
      }
      cpus.put(pe, CpuSet.of(theirs));
      named.map(
          pe, requireNonNull(mappings.get(pe)), files.data().orElse(Path.of(theirs.get("path"))));
      neighbours.add(pe);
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

  private void send(HeapExchange exchange, List<Path> more) {
    try {
      exchange.send(Stream.concat(PeerFiles.ownDescriptor(card).stream(), more.stream()).toList());
    } catch (IOException e) {
      throw new ShmemException("cannot hand a heap over: " + e, e);
    }
  }

  private synchronized void endInvitation() {
    try (var _ = invited) {
      invited = null;
    }
  }

  private Space.Folder heapFolder() {
    return Space.Folder.of(file().path(), Parameters.HEAP_DIRECTORY);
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
