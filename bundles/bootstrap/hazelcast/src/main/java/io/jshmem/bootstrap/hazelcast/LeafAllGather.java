package io.jshmem.bootstrap.hazelcast;

import io.jshmem.StartupException;
import io.jshmem.spi.Job;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The part of every PE but PE 0. It reads the whole map only when no summary says what is going on:
 * the job may be running, PE 0 be absent, or have another secret or version.
 */
final class LeafAllGather extends AllGather {
  /** How long a change of the summary's entry counts, beyond the time between two polls. */
  private static final long CHANGE_NANOS = 5_000_000_000L;

  /** While PE 0 is silent, one poll in so many reads the whole map. */
  private static final int POLLS_PER_SCAN = 50;

  private final LongSupplier clock;
  private final long changeNanos;
  private final Map<String, Long> sequences = new HashMap<>();
  private Map<String, String> entries = Map.of();
  private @Nullable String summaryText;
  private @Nullable JoinSummary summary;
  private String rootNonce = "";
  private long summaryExpiry;
  private long scanUntil;
  private long nextScan;
  private int scans;

  LeafAllGather(Job job, SharedMap map, LongSupplier clock) {
    super(job, map);
    this.clock = clock;
    this.changeNanos = CHANGE_NANOS + 2 * spacingNanos(job);
    this.scanUntil = clock.getAsLong();
    postponeScan();
  }

  @Override
  void refresh() {
    long now = clock.getAsLong();
    boolean isScanDue = summary == null && now - nextScan >= 0;
    refresh(round == 0 || isScanDue || now - scanUntil < 0);
  }

  @Override
  Optional<List<Map<String, String>>> tryComplete() {
    // The table comes first, because it may hold the cause for which the others have given up.
    Optional<InfoTable> table = readTable();
    if (table.isPresent()) {
      if (round == 1) {
        rootNonce = table.get().nonces().getFirst();
      }
      return Optional.of(table.get().infos());
    }
    if (summary == null) {
      throwIfAnyFailed(pes(pe -> pe != job.pe()));
    } else if (!summary.failure().isEmpty()) {
      throw new StartupException(summary.failure());
    } else if (round > 1 && !summary.nonce().equals(rootNonce)) {
      throw restarted(List.of(0));
    } else if (round == 1) {
      run = summary.run();
    }
    return Optional.empty();
  }

  @Override
  List<Integer> missing() {
    List<Integer> missing = List.of();
    if (summary != null) {
      missing = summary.missing().stream().filter(pe -> pe != job.pe()).toList();
    } else if (round == 1 && scans > 1) {
      missing = pes(pe -> peers.of(pe).isEmpty());
    }
    return missing.isEmpty() ? List.of(0) : missing;
  }

  @Override
  List<Integer> withOtherSecret() {
    return summary != null ? summary.withOtherSecret() : peers.withOtherSecret();
  }

  @Override
  boolean isAnybodyWaiting() {
    refresh(summary == null || !entries.containsKey(JoinSummary.KEY));
    if (summary != null && entries.containsKey(JoinSummary.KEY)) {
      return summary.isAnybodyWaiting();
    }
    return peers.isAnybodyWaiting(entries);
  }

  private void refresh(boolean isScan) {
    if (isScan) {
      entries = scan();
      scans += entries.isEmpty() ? 0 : 1;
      postponeScan();
    } else {
      entries = map.putAndGet(key, cipher.encrypt(key, nextState().encode()), JoinSummary.KEY);
    }
    String text = entries.get(JoinSummary.KEY);
    if (text != null && !text.equals(summaryText)) {
      Optional<JoinSummary> read =
          cipher.decrypt(JoinSummary.KEY, text).flatMap(JoinSummary::decode);
      if (read.isPresent()) {
        accept(read.get());
      } else if (summaryText != null) {
        scanUntil = clock.getAsLong() + changeNanos;
      }
      summaryText = text;
    }
    if (clock.getAsLong() - summaryExpiry > 0) {
      summary = null;
    }
  }

  /** Like an entry, a summary counts only once it is seen to change. */
  private void accept(JoinSummary read) {
    Long before = sequences.putIfAbsent(read.nonce(), read.sequence());
    if (before != null && read.sequence() > before) {
      sequences.put(read.nonce(), read.sequence());
      summary = read;
      summaryExpiry = clock.getAsLong() + changeNanos;
      postponeScan();
    }
  }

  private Optional<InfoTable> readTable() {
    boolean isAnnounced = summary != null && summary.completed() == round;
    return Optional.ofNullable(entries.get(InfoTable.KEY))
        .or(() -> isAnnounced ? map.get(InfoTable.KEY) : Optional.empty())
        .flatMap(text -> cipher.decrypt(InfoTable.KEY, text))
        .flatMap(InfoTable::decode)
        .filter(table -> table.run().equals(run) && table.round() == round)
        // A replayed summary may have named the run. Only this PE's nonce proves that it is new.
        .filter(table -> round > 1 || table.nonces().contains(nonce));
  }

  private void postponeScan() {
    nextScan = clock.getAsLong() + POLLS_PER_SCAN * spacingNanos(job);
  }
}
