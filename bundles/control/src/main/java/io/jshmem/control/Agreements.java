package io.jshmem.control;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/**
 * Collects votes from a group of members, any of which may fail meanwhile, and gives all voters the
 * same decision. Allocations and team splits need this. Part of the state machine.
 */
final class Agreements {
  private record PendingVote(RequestId request, String value) {}

  private record Agreement(List<MemberId> voters, SortedMap<Integer, PendingVote> votes) {}

  private final MemberTable members;
  private final BiConsumer<RequestId, byte[]> replies;
  private final SortedMap<String, Agreement> open = new TreeMap<>();

  Agreements(MemberTable members, BiConsumer<RequestId, byte[]> replies) {
    this.members = members;
    this.replies = replies;
  }

  void vote(RequestId request, Command.Vote vote) {
    Agreement agreement =
        open.computeIfAbsent(vote.topic(), _ -> new Agreement(vote.voters(), new TreeMap<>()));
    agreement.votes.put(request.sender().pe(), new PendingVote(request, vote.value()));
    if (decide(agreement)) {
      open.remove(vote.topic());
    }
  }

  void onMembersChanged() {
    open.values().removeIf(this::decide);
  }

  boolean isWaiting() {
    return !open.isEmpty();
  }

  void write(Encoder out) {
    out.putAll(
        open.entrySet(),
        each ->
            MemberId.writeAll(each.getValue().voters, out.putText(each.getKey()))
                .putAll(
                    each.getValue().votes.values(),
                    vote -> vote.request.write(out.putText(vote.value))));
  }

  void read(Decoder in) {
    open.clear();
    in.repeat(
        () -> {
          String topic = in.getText();
          Agreement agreement = new Agreement(MemberId.readAll(in), new TreeMap<>());
          open.put(topic, agreement);
          in.repeat(
              () -> {
                String value = in.getText();
                RequestId request = RequestId.read(in);
                agreement.votes.put(request.sender().pe(), new PendingVote(request, value));
              });
        });
  }

  /** Replies to the voters if the agreement is decided, and returns whether it can be dropped. */
  private boolean decide(Agreement agreement) {
    SortedMap<Integer, PendingVote> votes = agreement.votes;
    votes.values().removeIf(vote -> !isActive(vote.request.sender()));
    boolean isBroken = !agreement.voters.stream().allMatch(this::isActive);
    boolean isFull =
        agreement.voters.isEmpty()
            ? members.all().stream()
                .allMatch(member -> votes.containsKey(member.pe()) || !isActive(member.id()))
            : votes.size() == agreement.voters.size();
    if (isBroken || isFull) {
      byte[] decision =
          new Decision(
                  !isBroken,
                  votes.values().stream()
                      .map(vote -> new Decision.Vote(vote.request.sender(), vote.value))
                      .toList())
              .encode();
      votes.values().forEach(vote -> replies.accept(vote.request, decision));
    }
    return isBroken || isFull || votes.isEmpty();
  }

  private boolean isActive(MemberId id) {
    return members.isLiving(id) && members.get(id.pe()).status() == Member.Status.ACTIVE;
  }
}
