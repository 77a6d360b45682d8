package io.jshmem.runtime.control;

import static java.util.Objects.requireNonNull;

import io.jshmem.runtime.pe.Cards;
import io.jshmem.runtime.pe.LocalPe;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The chair's part in the {@link Meetings}. Each decision reaches all its voters before the next is
 * made, so a failure leaves at most one half told. For the control thread.
 */
final class Tally {
  static final String TOPIC = "topic";
  static final String LIVING = "the living";

  /** The section of a vote that gives the incarnation of each member, where a team meets. */
  static final String MEMBERS = "member";

  private record Meeting(Map<String, String> members, Map<Integer, Vote> votes) {}

  private final LocalPe pe;
  private final Ballot ballot;
  private final Map<String, Meeting> meetings = new LinkedHashMap<>();
  private boolean telling;

  Tally(LocalPe pe, Mail mail) {
    this.pe = pe;
    this.ballot = new Ballot(pe, mail);
  }

  void onVote(Letter letter) {
    meetings
        .computeIfAbsent(
            requireNonNull(letter.card().get(TOPIC)),
            _ -> new Meeting(Cards.section(MEMBERS, letter.card()), new HashMap<>()))
        .votes
        .putAll(Vote.allIn(letter.card()));
  }

  boolean isBusy() {
    return telling;
  }

  void advance(boolean mayBegin) {
    telling = telling && !ballot.insist();
    if (!telling && mayBegin && !meetings.isEmpty()) {
      List.copyOf(meetings.keySet()).stream()
          .filter(this::decide)
          .findFirst()
          .ifPresent(meetings::remove);
    }
  }

  /** Returns whether the meeting is over. */
  private boolean decide(String topic) {
    Meeting meeting = requireNonNull(meetings.get(topic));
    meeting
        .votes
        .entrySet()
        .removeIf(vote -> !isPresent(vote.getKey(), vote.getValue().incarnation()));
    boolean isBroken =
        meeting.members.entrySet().stream()
            .anyMatch(
                member ->
                    !isPresent(
                        Integer.parseInt(member.getKey()), Integer.parseInt(member.getValue())));
    boolean isFull =
        topic.equals(LIVING)
            ? pe.roll()
                .pes()
                .allMatch(
                    other ->
                        meeting.votes.containsKey(other)
                            || !isPresent(other, pe.roll().of(other).incarnation()))
            : meeting.votes.size() == meeting.members.size();
    if (isBroken || isFull) {
      Map<String, String> decision = new HashMap<>(Vote.card(meeting.votes));
      if (isBroken) {
        decision.put(Letter.ERROR, "a member is gone");
      }
      ballot.tell(Letter.Kind.DECISION, decision, meeting.votes::containsKey);
      telling = !ballot.insist();
    }
    return isBroken || isFull;
  }

  private boolean isPresent(int other, int incarnation) {
    return pe.roll().of(other).isLiving(incarnation) && !pe.presence().hasLeft(other);
  }
}
