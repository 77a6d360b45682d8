package io.jshmem.names.store;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a PE tells the others of its files, so that they can be compared.
 *
 * @param isWhole whether its journal is sound
 * @param isSalvaged whether an operator lets it start whatever its files are
 * @param reach the highest clock that another PE may have heard of these files
 * @param runs the two of the {@link Trailer}
 * @param heard as in the {@link Trailer}
 */
record StoreCard(
    int pe,
    long id,
    long version,
    boolean isWhole,
    boolean isSalvaged,
    long reach,
    List<Long> runs,
    List<Long> heard) {
  private static final String KEY = "store";

  /** Reads it from a card that may hold other things too. */
  static StoreCard in(Map<String, String> card) {
    List<Long> numbers =
        Arrays.stream(requireNonNull(card.get(KEY)).split(" ", -1)).map(Long::valueOf).toList();
    return new StoreCard(
        numbers.get(0).intValue(),
        numbers.get(1),
        numbers.get(2),
        numbers.get(3) != 0,
        numbers.get(4) != 0,
        numbers.get(5),
        numbers.subList(6, 8),
        numbers.subList(8, numbers.size()));
  }

  Map<String, String> card() {
    return Map.of(
        KEY,
        Stream.of(
                List.of((long) pe, id, version, isWhole ? 1L : 0L, isSalvaged ? 1L : 0L, reach),
                runs,
                heard)
            .flatMap(List::stream)
            .map(Object::toString)
            .collect(Collectors.joining(" ")));
  }

  /** Returns false for files that are salvaged because they have lost their trailer. */
  boolean knowsItsRun() {
    return !isSalvaged || !runs.equals(List.of(0L, 0L));
  }
}
