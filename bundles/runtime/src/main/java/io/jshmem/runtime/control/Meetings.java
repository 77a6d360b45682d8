package io.jshmem.runtime.control;

import io.jshmem.runtime.pe.Cards;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.spi.Patience;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/**
 * Lets some PEs agree although any of them may fail meanwhile. Each sends the chair a vote, and all
 * that survive get the same decision. The program's calls are thread-safe, and block.
 */
public final class Meetings implements Department {
  private static final String LAST = "last decision";
  private static final int NOBODY = -1;

  private static final class Attendance {
    final Map<String, String> card;
    final CompletableFuture<Map<String, String>> decision = new CompletableFuture<>();
    int sentTo = NOBODY;

    Attendance(Map<String, String> card) {
      this.card = card;
    }
  }

  private final LocalPe pe;
  private final Mail mail;
  private final Tally tally;
  private final AtomicLong numbers = new AtomicLong();
  private final Map<Vote, Attendance> open = new ConcurrentHashMap<>();
  private Map<String, String> lastDecision = Map.of();
  private boolean suspended;

  public Meetings(LocalPe pe, Mail mail) {
    this.pe = pe;
    this.mail = mail;
    this.tally = new Tally(pe, mail);
  }

  /** Returns whether all members of a team have come, given the incarnation of each by its PE. */
  public boolean ofAll(String topic, Map<Integer, Integer> members, Object team) {
    Map<String, String> card =
        Cards.nest(
            Tally.MEMBERS,
            members.entrySet().stream()
                .collect(
                    Collectors.toMap(
                        member -> member.getKey().toString(),
                        member -> member.getValue().toString())));
    return !attend(topic, "", card, "the members of " + team + " to agree")
        .containsKey(Letter.ERROR);
  }

  /** Returns the votes of all PEs that have neither failed nor left. */
  public SortedMap<Integer, Vote> ofTheLiving(String value) {
    return Vote.allIn(
        attend(Tally.LIVING, value, Map.of(), "every living PE to call livingTeam()"));
  }

  @Override
  public void take(Letter letter) {
    if (letter.kind() == Letter.Kind.VOTE) {
      tally.onVote(letter);
    } else {
      learn(letter.card());
    }
  }

  @Override
  public void advance(boolean mayBegin) {
    // The last chair may have decided before it went.
    if (!open.isEmpty() && !suspended && !mail.hasNews()) {
      int chair = pe.job().outlivesFailures() ? mail.heeded() : Chair.of(pe);
      for (Attendance attendance : open.values()) {
        if (attendance.sentTo != chair) {
          attendance.sentTo = chair;
          mail.post(chair, Letter.Kind.VOTE, 0, attendance.card);
        }
      }
    }
    tally.advance(mayBegin);
  }

  @Override
  public boolean isBusy() {
    return tally.isBusy();
  }

  @Override
  public Map<String, String> report() {
    suspended = true;
    return Cards.nest(LAST, lastDecision);
  }

  @Override
  public void settle(List<Map<String, String>> reports) {
    reports.forEach(report -> learn(Cards.section(LAST, report)));
  }

  @Override
  public void resume() {
    suspended = false;
  }

  private void learn(Map<String, String> decision) {
    Optional.ofNullable(Vote.allIn(decision).get(pe.job().pe()))
        .map(open::remove)
        .ifPresent(
            attendance -> {
              lastDecision = decision;
              attendance.decision.complete(decision);
            });
  }

  private Map<String, String> attend(
      String topic, String value, Map<String, String> members, String what) {
    pe.requireOpen();
    Vote vote = new Vote(pe.incarnation(), numbers.incrementAndGet(), value);
    Map<String, String> card = new HashMap<>(members);
    card.putAll(Vote.card(Map.of(pe.job().pe(), vote)));
    card.put(Tally.TOPIC, topic);
    Attendance attendance = new Attendance(card);
    open.put(vote, attendance);
    var _ = mail.awaitReader(attendance.decision, what, Patience.ENDLESS);
    return attendance.decision.join();
  }
}
