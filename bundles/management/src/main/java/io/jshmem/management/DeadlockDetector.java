package io.jshmem.management;

import static java.util.Objects.requireNonNull;

import io.jshmem.control.driver.SerialWorker;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.pe.Presence;
import io.jshmem.runtime.wait.BlockedThread;
import io.jshmem.runtime.wait.WaitEngine;
import io.jshmem.spi.Dependency;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Looks for a deadlock once a wait of this PE has lasted a while. It asks the PEs on which that
 * depends, and claims one only for waits that are the same in three rounds of answers. So they all
 * held at one moment, and nothing was on its way.
 */
final class DeadlockDetector {
  private static final long FIRST_SEARCH_NANOS = 2_000_000_000;
  private static final long LONGEST_INTERVAL_NANOS = 30_000_000_000L;
  private static final int ROUNDS = 3;
  private static final long ROUND_NANOS = 400_000_000;

  private final ConfiguredJob job;
  private final WaitEngine waits;
  private final Presence presence;
  private final WaitRequests requests;
  private final SerialWorker searcher;
  private final CountDownLatch closed = new CountDownLatch(1);
  private long searchedAt = System.nanoTime();

  /** For the searcher. In a server the deadlock stays, and is reported only once. */
  private String lastReport = "";

  DeadlockDetector(ConfiguredJob job, WaitEngine waits, Presence presence, WaitRequests requests) {
    this.job = job;
    this.waits = waits;
    this.presence = presence;
    this.requests = requests;
    this.searcher = new SerialWorker("jshmem-deadlocks" + job.pe());
  }

  /** For the control thread. The searches become rarer as a wait grows older. */
  void searchIfDue() {
    OptionalLong since = waits.newestEndlessWait();
    if (since.isPresent() && searcher.isIdle()) {
      long now = System.nanoTime();
      long age = now - since.getAsLong();
      if (age > FIRST_SEARCH_NANOS
          && now - searchedAt > Math.clamp(age / 2, FIRST_SEARCH_NANOS, LONGEST_INTERVAL_NANOS)) {
        searchedAt = now;
        var _ = searcher.execute(this::search);
      }
    }
  }

  void close() {
    closed.countDown();
    requests.close();
    searcher.close(Duration.ofSeconds(1));
  }

  private void search() {
    if (!find(followDependencies()).containsKey(job.pe())) {
      return;
    }
    List<Integer> all = IntStream.range(0, job.size()).boxed().toList();
    Map<Integer, PeWaits> steady = requests.ask(all);
    for (int round = 1; round < ROUNDS; round++) {
      if (!pause()) {
        return;
      }
      Map<Integer, PeWaits> earlier = steady;
      steady = new HashMap<>(requests.ask(earlier.keySet()));
      steady.replaceAll((pe, now) -> now.unchangedSince(requireNonNull(earlier.get(pe))));
    }
    Map<Integer, List<BlockedThread>> deadlocked = find(steady);
    String report = report(deadlocked);
    if (deadlocked.containsKey(job.pe()) && !presence.isJobOver() && !report.equals(lastReport)) {
      lastReport = report;
      job.host().deadlocked(report);
    }
  }

  /** Asks only the PEs that matter, so that many PEs which wait for a slow one cost little. */
  private Map<Integer, PeWaits> followDependencies() {
    Map<Integer, PeWaits> known = new HashMap<>();
    Set<Integer> asked = new HashSet<>();
    for (Set<Integer> next = Set.of(job.pe()); !next.isEmpty(); ) {
      asked.addAll(next);
      Map<Integer, PeWaits> answers = requests.ask(next);
      known.putAll(answers);
      next =
          answers.values().stream()
              .flatMap(this::dependencies)
              .filter(pe -> !asked.contains(pe))
              .collect(Collectors.toSet());
    }
    return known;
  }

  private Stream<Integer> dependencies(PeWaits pe) {
    boolean sharesJvm =
        pe.threads().waiting().size() > pe.blocked().size() && !pe.blocked().isEmpty();
    return pe.blocked().stream()
        .map(BlockedThread::dependency)
        .filter(
            dependency -> !pe.threads().hasActive() || dependency.kind() == Dependency.Kind.HOLDER)
        .flatMap(
            dependency ->
                sharesJvm
                        || dependency.kind() == Dependency.Kind.ANY_PE
                        || dependency.kind() == Dependency.Kind.HOLDER
                    ? IntStream.range(0, job.size()).boxed()
                    : dependency.pes().stream());
  }

  /** In an open job, a member that comes later could end any wait. */
  private Map<Integer, List<BlockedThread>> find(Map<Integer, PeWaits> known) {
    return WaitGraph.deadlocked(
        known.values(),
        job.isOpen() ? job.size() + 1 : job.size(),
        pe -> !job.isOpen() && presence.hasLeft(pe));
  }

  private boolean pause() {
    try {
      return !closed.await(ROUND_NANOS, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      return false;
    }
  }

  private static String report(Map<Integer, List<BlockedThread>> deadlocked) {
    StringBuilder text = new StringBuilder("deadlock: no thread can end these waits");
    deadlocked.forEach(
        (pe, threads) ->
            threads.forEach(thread -> text.append("\n  PE " + pe + " " + thread.text())));
    return text.toString();
  }
}
