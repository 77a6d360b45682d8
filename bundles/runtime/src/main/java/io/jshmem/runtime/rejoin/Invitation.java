package io.jshmem.runtime.rejoin;

import static java.util.Objects.requireNonNull;

import io.jshmem.runtime.named.Snapshot;
import io.jshmem.runtime.pe.Cards;
import io.jshmem.runtime.pe.Life;
import java.util.List;
import java.util.Map;

/**
 * What the chair tells a PE that wants to return. The job stays like this for as long as it stands.
 *
 * @param call the number of this admission
 * @param lives the roll, with that PE's new life
 */
public record Invitation(String ticket, long call, List<Life> lives, Terms terms, Snapshot names) {
  static final String SECTION = "invitation";

  static Invitation of(Map<String, String> card) {
    return new Invitation(
        requireNonNull(card.get("ticket")),
        Long.parseLong(card.get("call")),
        Life.parseAll(requireNonNull(card.get("lives"))),
        Terms.of(card),
        Snapshot.of(Cards.section("names", card)));
  }

  Map<String, String> card() {
    return Cards.join(
        Map.of("ticket", ticket, "call", Long.toString(call), "lives", Life.text(lives)),
        terms.card(),
        Cards.nest("names", names.card()));
  }
}
