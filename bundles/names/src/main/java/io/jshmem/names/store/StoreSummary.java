package io.jshmem.names.store;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a PE tells the others about its files, so that they can be compared.
 *
 * @param isSalvaged whether an operator lets it start whatever state its files are in
 * @param maxClock the highest clock of these files that another PE can have seen
 * @param runs the current and the previous run, from the {@link Trailer}
 * @param peerClocks as in the {@link Trailer}
 */
record StoreSummary(
    int pe,
    long id,
    long version,
    boolean isJournalSound,
    boolean isSalvaged,
    long maxClock,
    List<Long> runs,
    List<Long> peerClocks) {
  private static final String KEY = "store";

  /** Reads it from peer info, which may hold other entries too. */
  static StoreSummary in(Map<String, String> peerInfo) {
    List<Long> numbers =
        Arrays.stream(requireNonNull(peerInfo.get(KEY)).split(" ", -1)).map(Long::valueOf).toList();
    return new StoreSummary(
        numbers.get(0).intValue(),
        numbers.get(1),
        numbers.get(2),
        numbers.get(3) != 0,
        numbers.get(4) != 0,
        numbers.get(5),
        numbers.subList(6, 8),
        numbers.subList(8, numbers.size()));
  }

  Map<String, String> toPeerInfo() {
    return Map.of(
        KEY,
        Stream.of(
                List.of(
                    (long) pe,
                    id,
                    version,
                    isJournalSound ? 1L : 0L,
                    isSalvaged ? 1L : 0L,
                    maxClock),
                runs,
                peerClocks)
            .flatMap(List::stream)
            .map(Object::toString)
            .collect(Collectors.joining(" ")));
  }

  /** Returns false for files that are salvaged because they have lost their trailer. */
  boolean knowsItsRun() {
    return !isSalvaged || !runs.equals(List.of(0L, 0L));
  }
}
