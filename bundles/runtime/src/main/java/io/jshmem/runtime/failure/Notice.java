package io.jshmem.runtime.failure;

import static java.util.Objects.requireNonNull;

import io.jshmem.runtime.pe.Life;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What a member of a running job says at the rendezvous.
 *
 * @param beat rises for as long as it lives
 * @param extras what it says to a PE that wants to return
 */
public record Notice(int pe, String job, List<Life> view, long beat, Map<String, String> extras) {
  private static final String MEMBER = "member";

  /** Returns those of the members, among all notices. */
  public static List<Notice> among(List<Map<String, String>> cards) {
    return cards.stream()
        .filter(card -> card.containsKey(MEMBER))
        .map(
            card ->
                new Notice(
                    Integer.parseInt(card.get(MEMBER)),
                    requireNonNull(card.get("job")),
                    Life.parseAll(requireNonNull(card.get("view"))),
                    Long.parseLong(card.get("beat")),
                    card))
        .toList();
  }

  static Map<String, String> card(
      int pe, String job, String view, long beat, Map<String, String> extras) {
    Map<String, String> card = new HashMap<>(extras);
    card.putAll(
        Map.of(
            MEMBER, Integer.toString(pe), "job", job, "view", view, "beat", Long.toString(beat)));
    return card;
  }

  public int incarnation() {
    return view.get(pe).incarnation();
  }
}
