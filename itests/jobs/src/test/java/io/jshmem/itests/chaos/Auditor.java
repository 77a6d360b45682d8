package io.jshmem.itests.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Holds what the PEs have acknowledged against each other. Thread-safe. */
final class Auditor {
  /** For each book, the fencing token of each transfer by its number. */
  private final Map<String, NavigableMap<Long, Long>> books = new HashMap<>();

  private final List<String> findings = new ArrayList<>();

  synchronized void transfer(String book, long number, long token) {
    NavigableMap<Long, Long> tokens = books.computeIfAbsent(book, _ -> new TreeMap<>());
    Map.Entry<Long, Long> before = tokens.lowerEntry(number);
    Map.Entry<Long, Long> after = tokens.higherEntry(number);
    if (tokens.put(number, token) != null) {
      find(
          "transfer "
              + number
              + " of book "
              + book
              + " was acknowledged twice: there were two holders, or the first was lost");
    } else if (token != 0
        && ((before != null && before.getValue() >= token)
            || (after != null && after.getValue() <= token))) {
      find("the token of transfer " + number + " of book " + book + " is out of order");
    }
  }

  synchronized void find(String finding) {
    findings.add(finding);
  }

  synchronized void requireClean() {
    assertThat(findings.stream().limit(3)).as("the findings").isEmpty();
  }

  synchronized long transfers() {
    return books.values().stream().mapToLong(Map::size).sum();
  }
}
