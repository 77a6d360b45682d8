package io.jshmem.itests.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Holds what the PEs have acknowledged against each other. Thread-safe. */
final class HistoryChecker {
  /** Something that is wrong, unless one of these members had been expelled or was about to be. */
  record Doubt(List<Member> members, String text) {}

  /** For each book, the fencing token of each transfer by its number. */
  private final Map<String, NavigableMap<Long, Long>> accounts = new HashMap<>();

  private final List<String> findings = new ArrayList<>();

  private final List<Doubt> doubts = new ArrayList<>();

  final RecordedCalls calls = new RecordedCalls();

  /** For a PE: sends the driver a {@link Doubt}. */
  static void reportUnlessExpelled(String text, Member... members) {
    String codes =
        Stream.of(members).map(member -> "" + member.encode()).collect(Collectors.joining(","));
    IO.println("doubt " + codes + " " + text);
  }

  synchronized void doubt(String report) {
    String[] parts = report.split(" ", 2);
    doubts.add(
        new Doubt(
            Stream.of(parts[0].split(",", -1)).map(Integer::valueOf).map(Member::decode).toList(),
            parts[1]));
  }

  synchronized List<Doubt> takeDoubts() {
    List<Doubt> taken = List.copyOf(doubts);
    doubts.clear();
    return taken;
  }

  /** Takes doubts, and those who were members some time after they arose. */
  synchronized void settle(List<Doubt> earlier, Set<Member> members) {
    earlier.stream()
        .filter(doubt -> members.containsAll(doubt.members))
        .forEach(doubt -> find(doubt.text + ", among " + doubt.members));
  }

  synchronized void transfer(String book, long number, long token) {
    NavigableMap<Long, Long> tokens = accounts.computeIfAbsent(book, _ -> new TreeMap<>());
    Map.Entry<Long, Long> before = tokens.lowerEntry(number);
    Map.Entry<Long, Long> after = tokens.higherEntry(number);
    if (tokens.put(number, token) != null) {
      find(
          "transfer "
              + number
              + " of book "
              + book
              + " was acknowledged twice: the first was lost");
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
    return accounts.values().stream().mapToLong(Map::size).sum();
  }
}
