package io.jshmem.runtime.control;

import io.jshmem.runtime.pe.Cards;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What one PE has brought to a meeting.
 *
 * @param number tells it from the PE's other votes
 */
public record Vote(int incarnation, long number, String value) {
  private static final String SECTION = "vote";

  /** Returns the votes that a decision has counted, by PE. */
  static SortedMap<Integer, Vote> allIn(Map<String, String> decision) {
    SortedMap<Integer, Vote> votes = new TreeMap<>();
    Cards.section(SECTION, decision)
        .forEach((pe, text) -> votes.put(Integer.valueOf(pe), parse(text)));
    return votes;
  }

  static Map<String, String> card(Map<Integer, Vote> votes) {
    return Cards.nest(
        SECTION,
        votes.entrySet().stream()
            .collect(
                Collectors.toMap(
                    vote -> vote.getKey().toString(), vote -> vote.getValue().text())));
  }

  private static Vote parse(String text) {
    String[] fields = text.split(" ", 3);
    return new Vote(Integer.parseInt(fields[0]), Long.parseLong(fields[1]), fields[2]);
  }

  private String text() {
    return incarnation + " " + number + " " + value;
  }
}
