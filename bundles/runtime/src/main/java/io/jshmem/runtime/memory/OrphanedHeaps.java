package io.jshmem.runtime.memory;

import io.jshmem.runtime.util.Sections;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;

/**
 * Keeps the heaps of failed PEs open, so that a PE that rejoins without a store finds its named
 * arrays. A heap file is unlinked, and lasts while a same-host peer has it open. A joining PE opens
 * those that its same-host peers hold, so they last while any member on the host does. Thread-safe.
 */
public final class OrphanedHeaps implements Closeable {
  private static final String INCARNATION = "incarnation";

  private final RegionLayout layout;

  /** The peer info of each PE's last heap, on any host, with this process named as its holder. */
  private final Map<Integer, Map<String, String>> infos = new HashMap<>();

  /** The heaps of PEs that failed before this one joined. {@link LivenessLocks} holds the rest. */
  private final Map<Integer, RandomAccessFile> adopted = new HashMap<>();

  OrphanedHeaps(RegionLayout layout) {
    this.layout = layout;
  }

  /** Records a PE's current heap, and closes its previous one. */
  synchronized void record(int pe, int incarnation, Map<String, String> info) throws IOException {
    infos.put(
        pe,
        Sections.join(
            PeerFiles.heldHere(info), Map.of(INCARNATION, Integer.toString(incarnation))));
    try (var _ = adopted.remove(pe)) {}
  }

  /** Returns the peer info for the heaps of the failed PEs. */
  public synchronized Map<String, String> info(IntPredicate hasFailed) {
    Map<String, String> info = new HashMap<>();
    infos.forEach(
        (pe, theirs) ->
            info.putAll(Sections.nest(section(pe), hasFailed.test(pe) ? theirs : Map.of())));
    return info;
  }

  /** Returns the heaps of failed PEs that this process holds. */
  synchronized List<Path> held(IntPredicate hasFailed) {
    return infos.entrySet().stream()
        .filter(heap -> hasFailed.test(heap.getKey()))
        .flatMap(heap -> PeerFiles.ownDescriptor(heap.getValue()).stream())
        .toList();
  }

  /** Opens a failed PE's last heap if this process can reach it, given the members' peer info. */
  public synchronized void adopt(int pe, Collection<Map<String, String>> members)
      throws IOException {
    List<Map<String, String>> known =
        members.stream()
            .map(info -> Sections.section(section(pe), info))
            .filter(info -> !info.isEmpty())
            .toList();
    int last = known.stream().mapToInt(OrphanedHeaps::incarnation).max().orElse(0);
    for (Map<String, String> info : known) {
      if (incarnation(info) == last && !adopted.containsKey(pe)) {
        record(pe, last, info);
        open(info).ifPresent(file -> adopted.put(pe, file));
      }
    }
  }

  /** Returns whether a PE's last heap was adopted. */
  public synchronized boolean has(int pe) {
    return adopted.containsKey(pe);
  }

  /** Reads from a heap that was adopted. */
  public synchronized void read(int pe, long offset, byte[] into, int bytes) throws IOException {
    RandomAccessFile file = Optional.ofNullable(adopted.get(pe)).orElseThrow();
    file.seek(offset);
    file.readFully(into, 0, bytes);
  }

  /** Closes a heap that is no longer needed. */
  public synchronized void release(int pe) throws IOException {
    infos.remove(pe);
    try (var _ = adopted.remove(pe)) {}
  }

  @Override
  public synchronized void close() throws IOException {
    for (int pe : List.copyOf(adopted.keySet())) {
      release(pe);
    }
  }

  private Optional<RandomAccessFile> open(Map<String, String> info) throws IOException {
    Optional<PeerFiles> files = PeerFiles.find(info, layout, true);
    try {
      return files.isEmpty()
          ? Optional.empty()
          : Optional.of(new RandomAccessFile(files.get().heap().toFile(), "r"));
    } catch (FileNotFoundException holderHasEnded) {
      return Optional.empty();
    }
  }

  private static int incarnation(Map<String, String> info) {
    return Integer.parseInt(info.get(INCARNATION));
  }

  private static String section(int pe) {
    return "last heap of " + pe;
  }
}
