package io.jshmem.runtime.control;

import io.jshmem.runtime.pe.LocalPe;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes the chair over from a PE that has failed. The eldest survivor gathers what each has seen of
 * its last doings, and has all settle on that before anything new begins. For the control thread.
 */
final class Succession {
  private final LocalPe pe;
  private final Mail mail;
  private final Ballot ballot;
  private final List<Estate> estates;
  private Letter.@Nullable Kind stage;

  Succession(LocalPe pe, Mail mail, List<Estate> estates) {
    this.pe = pe;
    this.mail = mail;
    this.ballot = new Ballot(pe, mail);
    this.estates = estates;
  }

  /**
   * Returns whether this PE may take up the requests that it is sent. Without failures a chair
   * leaves nothing unfinished.
   */
  boolean presides() {
    return !pe.job().outlivesFailures()
        || (stage == null && mail.heeded() == pe.job().pe() && !pe.presence().isJobOver());
  }

  void advance() {
    if (!pe.job().outlivesFailures() || pe.presence().isJobOver()) {
      return;
    }
    if (stage == null) {
      if (mail.heeded() != pe.job().pe() && Chair.of(pe) == pe.job().pe()) {
        ask(Letter.Kind.CENSUS, List.of());
      }
    } else if (ballot.insist() && ballot.isComplete()) {
      switch (stage) {
        case CENSUS -> ask(Letter.Kind.SETTLE, List.copyOf(ballot.replies().values()));
        case SETTLE -> {
          stage = Letter.Kind.RESUME;
          ballot.tell(Letter.Kind.RESUME, Map.of(), _ -> true);
        }
        default -> stage = null;
      }
    }
  }

  /** Reads a letter, and before a census has the reader deal with the last chair's. */
  void read(Letter letter, Consumer<Letter> reader) {
    switch (letter.kind()) {
      case CENSUS -> {
        mail.heed(letter.from(), reader);
        Map<String, String> report = new HashMap<>();
        estates.forEach(estate -> report.putAll(estate.report()));
        mail.post(letter.from(), Letter.Kind.CENSUS_REPLY, letter.subject(), report);
      }
      case SETTLE -> {
        estates.forEach(estate -> estate.settle(letter.cards()));
        mail.post(letter.from(), Letter.Kind.CENSUS_REPLY, letter.subject(), Map.of());
      }
      case RESUME -> estates.forEach(Estate::resume);
      default -> ballot.onReply(letter);
    }
  }

  private void ask(Letter.Kind kind, List<Map<String, String>> cards) {
    stage = kind;
    ballot.ask(kind, cards);
  }
}
