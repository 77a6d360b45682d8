package io.jshmem.runtime.rejoin;

import static java.util.Objects.requireNonNull;

import io.jshmem.runtime.failure.Notice;
import io.jshmem.runtime.pe.Cards;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The notice of a PE that wants to return.
 *
 * @param ticket tells this attempt from all others
 * @param particulars are there once it is ready
 */
public record Knock(int pe, String ticket, Optional<Particulars> particulars) {
  static final String DISMISSED = "dismissed";
  private static final String PE = "knock";

  static Stream<Knock> among(List<Map<String, String>> notices) {
    return notices.stream().filter(card -> card.containsKey(PE)).map(Knock::of);
  }

  static Knock of(Map<String, String> card) {
    return new Knock(
        Integer.parseInt(card.get(PE)), requireNonNull(card.get("ticket")), Particulars.in(card));
  }

  public Map<String, String> card() {
    return Cards.join(
        Map.of(PE, Integer.toString(pe), "ticket", ticket),
        Cards.nest(Particulars.SECTION, particulars.map(Particulars::card).orElse(Map.of())));
  }

  /**
   * Returns the chair's last word, if this notice has it: why the PE is refused, or an empty text
   * if it is in.
   */
  public Optional<String> verdictIn(Notice notice) {
    return Optional.ofNullable(Cards.section(verdictSection(), notice.extras()).get(ticket));
  }

  /**
   * Returns whether this notice says that the attempt is over, which it may before its invitation
   * was ever seen.
   */
  public boolean isDismissedIn(Notice notice) {
    return ticket.equals(Cards.section(verdictSection(), notice.extras()).get(DISMISSED));
  }

  /** Returns the invitation, if this notice has it. */
  public Optional<Invitation> invitationIn(Notice notice) {
    Map<String, String> card = Cards.section(Invitation.SECTION, notice.extras());
    return ticket.equals(card.get("ticket")) ? Optional.of(Invitation.of(card)) : Optional.empty();
  }

  String verdictSection() {
    return "verdict on " + pe;
  }
}
