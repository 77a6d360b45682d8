package io.jshmem.bootstrap.hazelcast;

import io.jshmem.spi.Job;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** PE 0's part, which reads every entry and decides when a round is complete. */
final class RootAllGather extends AllGather {
  private int completed;
  private List<String> firstNonces = List.of();
  private String table = "";
  private long summaries;
  private boolean isPublished;
  private boolean isOtherWaiting;

  RootAllGather(Job job, SharedMap map) {
    super(job, map);
  }

  @Override
  void refresh() {
    Map<String, String> entries = scan();
    isPublished = entries.containsKey(key);
    isOtherWaiting = peers.isAnybodyWaiting(entries);
    // Until the first round is complete, a restarted PE may take its old number.
    if (completed == 0) {
      run = peers.run();
    }
    if (isPublished && round > 0) {
      if (completed > 0 && !table.equals(entries.get(InfoTable.KEY))) {
        map.put(InfoTable.KEY, table);
      }
      putSummary();
    }
  }

  @Override
  Optional<List<Map<String, String>>> tryComplete() {
    List<Integer> late = late();
    throwIfAnyFailed(late);
    if (!peers.run().equals(run)) {
      throw restarted(pes(pe -> !peers.of(pe).orElseThrow().nonce().equals(firstNonces.get(pe))));
    }
    if (!isPublished || !late.isEmpty()) {
      return Optional.empty();
    }
    List<JoinState> states =
        IntStream.range(0, job.size()).mapToObj(pe -> peers.of(pe).orElseThrow()).toList();
    List<Map<String, String>> infos = states.stream().map(JoinState::info).toList();
    List<String> nonces = round == 1 ? states.stream().map(JoinState::nonce).toList() : List.of();
    firstNonces = round == 1 ? nonces : firstNonces;
    completed = round;
    table = cipher.encrypt(InfoTable.KEY, new InfoTable(run, round, nonces, infos).encode());
    map.put(InfoTable.KEY, table);
    putSummary();
    return Optional.of(infos);
  }

  @Override
  List<Integer> missing() {
    List<Integer> absent = pes(pe -> peers.of(pe).isEmpty());
    return absent.isEmpty() ? late() : absent;
  }

  @Override
  List<Integer> withOtherSecret() {
    return peers.withOtherSecret();
  }

  @Override
  boolean isAnybodyWaiting() {
    refresh();
    return isOtherWaiting;
  }

  @Override
  void withdraw() {
    map.remove(JoinSummary.KEY);
    map.remove(InfoTable.KEY);
    super.withdraw();
  }

  private List<Integer> late() {
    return pes(pe -> peers.of(pe).filter(state -> state.isIn(run, completed + 1)).isEmpty());
  }

  private void putSummary() {
    JoinSummary summary =
        new JoinSummary(
            nonce,
            ++summaries,
            run,
            completed,
            missing(),
            withOtherSecret(),
            failure,
            failure.isEmpty() || isOtherWaiting);
    map.put(JoinSummary.KEY, cipher.encrypt(JoinSummary.KEY, summary.encode()));
  }
}
