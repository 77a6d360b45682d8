package io.jshmem.bootstrap.hazelcast;

import io.jshmem.StartupException;
import io.jshmem.spi.Job;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/**
 * One PE's part in the exchanges of a start-up, which never waits. Each PE keeps a {@link
 * JoinState} in the map. Only PE 0 reads them all: it answers with a small {@link JoinSummary},
 * which the others poll, and an {@link InfoTable}, which they read once in a round. All of it is
 * put again and again, so nothing is lost when clusters merge or a member goes away. Not
 * thread-safe.
 */
abstract sealed class AllGather permits RootAllGather, LeafAllGather {
  final Job job;
  final SharedMap map;
  final EntryCipher cipher;
  final PeerTracker peers;
  final String nonce = UUID.randomUUID().toString();
  final String key;

  /** How many exchanges this PE has begun. It is 0 again once the job turns out to be running. */
  int round;

  String run = "";
  String failure = "";
  private Map<String, String> info = Map.of();
  private long sequence;

  AllGather(Job job, SharedMap map) {
    this.job = job;
    this.map = map;
    this.cipher = new EntryCipher(job);
    this.peers = new PeerTracker(job, cipher);
    this.key = PeerTracker.key(job.pe(), nonce);
  }

  static AllGather of(Job job, SharedMap map, LongSupplier clock) {
    return job.pe() == 0 ? new RootAllGather(job, map) : new LeafAllGather(job, map, clock);
  }

  /**
   * Returns the least time between two polls. It keeps the whole job under 1,000 polls a second.
   */
  static long spacingNanos(Job job) {
    return job.size() * 1_000_000L;
  }

  final void begin(Map<String, String> next) {
    round++;
    info = next;
  }

  /**
   * Returns every PE's peer info once the round is complete, or an empty list if the job is
   * running.
   *
   * @throws StartupException if the round can no longer complete
   */
  final Optional<List<Map<String, String>>> poll() {
    refresh();
    if (peers.fault().isPresent()) {
      throw new StartupException(peers.fault().get());
    }
    boolean isRunning = !peers.notices().isEmpty();
    if (round == 1 && isRunning) {
      round = 0;
      return Optional.of(List.of());
    }
    Optional<List<Map<String, String>>> infos = tryComplete();
    // A death can let the others go on before this PE has read the last table, which is then gone.
    if (infos.isEmpty() && isRunning) {
      throw new StartupException(
          "the job has started without PE " + job.pe() + ", which can now rejoin it");
    }
    return infos;
  }

  /** Puts this PE's entries and reads those that it needs. */
  abstract void refresh();

  /** Returns the PEs that the present round waits for. */
  abstract List<Integer> missing();

  abstract List<Integer> withOtherSecret();

  /** Refreshes, and returns whether some PE has yet to learn of a failure. */
  abstract boolean isAnybodyWaiting();

  /** Removes this PE's entries. */
  void withdraw() {
    map.remove(key);
  }

  /** Like {@link #poll}, from what the last refresh has read. */
  abstract Optional<List<Map<String, String>>> tryComplete();

  final JoinState nextState() {
    return new JoinState(job.pe(), job.size(), nonce, ++sequence, run, round, info, failure);
  }

  /** Puts this PE's entry, and returns the whole map. */
  final Map<String, String> scan() {
    JoinState own = nextState();
    Map<String, String> entries = map.putAndGetAll(key, cipher.encrypt(key, own.encode()));
    peers.read(own, entries);
    return entries;
  }

  final List<Integer> pes(IntPredicate wanted) {
    return IntStream.range(0, job.size()).filter(wanted).boxed().toList();
  }

  final void throwIfAnyFailed(List<Integer> pes) {
    for (int pe : pes) {
      String cause = peers.of(pe).map(JoinState::failure).orElse("");
      if (!cause.isEmpty()) {
        throw new StartupException(cause);
      }
    }
  }

  static StartupException restarted(List<Integer> pes) {
    return new StartupException(
        "PEs " + pes + " were started a second time while the job was starting");
  }
}
