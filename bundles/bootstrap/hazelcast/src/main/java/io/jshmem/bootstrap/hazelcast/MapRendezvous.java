package io.jshmem.bootstrap.hazelcast;

import io.jshmem.StartupException;
import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import io.jshmem.spi.support.ServiceThreads;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Exchanges peer info through a {@link SharedMap}. While it waits, a PE publishes its whole {@link
 * JoinState} again and again, so nothing is lost when clusters merge or a member goes away. Once
 * the PE has joined, a {@link NoticeRefresher} takes the map over.
 */
final class MapRendezvous implements Rendezvous {
  /**
   * How long a PE that gives up stays, so that the others end with the cause and not a time-out.
   */
  private static final Duration LINGER = Duration.ofSeconds(5);

  private static final long SHORTEST_PAUSE_NANOS = 20_000_000;
  private static final long LONGEST_PAUSE_NANOS = 500_000_000;

  private final Job job;
  private final SharedMap map;
  private final EntryCipher cipher;
  private final PeerTracker peers;
  private final NoticeRefresher noticeRefresher;
  private final String nonce = UUID.randomUUID().toString();
  private final String key;
  private final Thread republisher =
      Thread.ofPlatform().daemon().name("jshmem-rendezvous").unstarted(this::keepPublishing);
  private List<Map<String, String>> infos = List.of();
  private long sequence;
  private int round;
  private String run = "";
  private String failure = "";
  private volatile Optional<String> awaited = Optional.empty();
  private volatile boolean over;

  MapRendezvous(Job job, SharedMap map) {
    this.job = job;
    this.map = map;
    this.cipher = new EntryCipher(job);
    this.peers = new PeerTracker(job, cipher);
    this.key = PeerTracker.key(job.pe(), nonce);
    this.noticeRefresher = new NoticeRefresher(job, map, cipher);
  }

  @Override
  public synchronized List<Map<String, String>> exchange(Map<String, String> info) {
    if (!republisher.isAlive()) {
      republisher.start();
    }

    infos = round++ == 0 ? List.of(info) : List.of(infos.getLast(), info);
    try {
      return awaitInfos();
    } catch (StartupException e) {
      // If it is interrupted in the first round, the others can wait for this PE to try again.
      if (round > 1 || !Thread.currentThread().isInterrupted()) {
        failure = String.valueOf(e.getMessage());
      }
      throw e;
    } finally {
      awaited = Optional.empty();
    }
  }

  @Override
  public Optional<String> awaited() {
    return awaited;
  }

  @Override
  public boolean isAlive(int pe) {
    return true;
  }

  @Override
  public boolean seesDeaths() {
    return false;
  }

  @Override
  public Optional<InetAddress> networkAddress() {
    return map.networkAddress();
  }

  @Override
  public void announce(Map<String, String> next) {
    noticeRefresher.announce(next);
  }

  @Override
  public List<Map<String, String>> notices() {
    return peers.notices();
  }

  @Override
  public void joined() {
    stopRepublisher();
    try (map) {
      // After a start-up nobody needs the map. After a rejoin, another PE may be rejoining too.
      if (round > 0) {
        map.clear();
      } else {
        map.remove(key);
      }
    }
    noticeRefresher.start();
  }

  @Override
  public void close() {
    if (over) {
      noticeRefresher.close();
      return;
    }
    stopRepublisher();
    try (map) {
      if (round == 0) {
        map.remove(key); // Nobody waits for this PE.
        return;
      }
      if (failure.isEmpty()) {
        failure = "PE " + job.pe() + " gave up while the job was starting";
      }
      long start = System.nanoTime();
      while (!Thread.currentThread().isInterrupted()
          && System.nanoTime() - start < LINGER.toNanos()
          && peers.isAnybodyWaiting(publish())) {
        pause(start);
      }
      map.remove(key);
    }
  }

  /**
   * Publishes between exchanges and after the last, since the map may yet lose an entry that
   * another PE waits for. For a PE that rejoins, it also keeps reading the notices.
   */
  private void keepPublishing() {
    while (!over) {
      LockSupport.parkNanos(LONGEST_PAUSE_NANOS);
      synchronized (this) {
        if (!over) {
          publish();
        }
      }
    }
  }

  private void stopRepublisher() {
    over = true;
    LockSupport.unpark(republisher);
    ServiceThreads.join(republisher);
  }

  private List<Map<String, String>> awaitInfos() {
    long start = System.nanoTime();
    while (true) {
      boolean isPublished = publish().containsKey(key);
      if (peers.fault().isPresent()) {
        throw new StartupException(peers.fault().get());
      }
      if (round == 1 && !peers.notices().isEmpty()) {
        round = 0;
        return List.of();
      }
      List<Integer> late = pes(pe -> infoOf(pe).isEmpty());
      if (isPublished && late.isEmpty() && peers.run().equals(run)) {
        return IntStream.range(0, job.size()).mapToObj(pe -> infoOf(pe).orElseThrow()).toList();
      }
      throwIfGivingUp(late, start);
      // Until the first round is complete, a restarted PE may take its old number.
      if (round == 1) {
        run = peers.run();
      } else if (!peers.run().equals(run)) {
        throw new StartupException(
            "PEs "
                + pes(pe -> peers.of(pe).filter(state -> !state.run().equals(run)).isPresent())
                + " were started a second time while the job was starting");
      }
      pause(start);
    }
  }

  private Map<String, String> publish() {
    JoinState own =
        new JoinState(job.pe(), job.size(), nonce, ++sequence, run, round, infos, failure);
    Map<String, String> texts = map.putAndGetAll(key, cipher.encrypt(key, own.encode()));
    peers.read(own, texts);
    return texts;
  }

  private Optional<Map<String, String>> infoOf(int pe) {
    return peers.of(pe).flatMap(state -> state.info(run, round));
  }

  private void throwIfGivingUp(List<Integer> late, long start) {
    for (int pe : late) {
      String cause = peers.of(pe).map(JoinState::failure).orElse("");
      if (!cause.isEmpty()) {
        throw new StartupException(cause);
      }
      // A death can let a PE go on before all have read its last peer info, which is then gone.
      if (peers.hasNotice(pe)) {
        throw new StartupException(
            "the job has started without PE " + job.pe() + ", which can now rejoin it");
      }
    }
    List<Integer> absent = pes(pe -> peers.of(pe).isEmpty());
    List<Integer> missing = absent.isEmpty() ? late : absent;
    String why = map.isConnected() ? "" : "; no Hazelcast member answers yet";
    awaited = Optional.of("PEs " + missing + " to join the job '" + job.name() + "'" + why);
    if (Thread.currentThread().isInterrupted()) {
      throw new StartupException(
          "PE " + job.pe() + " was interrupted while waiting for PEs " + missing + " to join");
    }
    if (System.nanoTime() - start > job.joinTimeout().toNanos()) {
      throw new StartupException(timeOut(missing));
    }
  }

  private String timeOut(List<Integer> missing) {
    String cure =
        peers.withOtherSecret().isEmpty()
            ? "%sstart all %s with the same job.name and bootstrap.hazelcast.members, or raise job.join-timeout"
                .formatted(map.problem().map(problem -> problem + "; ").orElse(""), job.size())
            : "PEs " + peers.withOtherSecret() + " have another job.secret than PE " + job.pe();
    return "PEs %s of the job '%s' did not join within %s ms; %s"
        .formatted(missing, job.name(), job.joinTimeout().toMillis(), cure);
  }

  private List<Integer> pes(IntPredicate wanted) {
    return IntStream.range(0, job.size()).filter(wanted).boxed().toList();
  }

  /** Pauses longer in a larger job, where each poll costs more and more PEs poll. */
  private void pause(long start) {
    LockSupport.parkNanos(
        Math.clamp((System.nanoTime() - start) / 64, SHORTEST_PAUSE_NANOS, LONGEST_PAUSE_NANOS)
            + job.size() * 1_000_000L);
  }
}
