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
import java.util.concurrent.locks.LockSupport;

/**
 * Exchanges peer info through a {@link SharedMap}, by polling an {@link AllGather} until it
 * completes or time is up. Once the PE has joined, a {@link NoticeRefresher} takes the map over.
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
  private final AllGather gather;
  private final NoticeRefresher noticeRefresher;
  private final Thread republisher =
      Thread.ofPlatform().daemon().name("jshmem-rendezvous").unstarted(this::keepPublishing);
  private volatile Optional<String> awaited = Optional.empty();
  private volatile boolean over;

  MapRendezvous(Job job, SharedMap map) {
    this.job = job;
    this.map = map;
    this.gather = AllGather.of(job, map, System::nanoTime);
    this.noticeRefresher = new NoticeRefresher(job, map, gather.cipher);
  }

  @Override
  public synchronized List<Map<String, String>> exchange(Map<String, String> info) {
    if (!republisher.isAlive()) {
      republisher.start();
    }

    gather.begin(info);
    try {
      return awaitInfos();
    } catch (StartupException e) {
      // If it is interrupted in the first round, the others can wait for this PE to try again.
      if (gather.round > 1 || !Thread.currentThread().isInterrupted()) {
        gather.failure = String.valueOf(e.getMessage());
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
    return gather.peers.notices();
  }

  @Override
  public void joined() {
    stopRepublisher();
    try (map) {
      // After a start-up nobody needs the map. After a rejoin, another PE may be rejoining too.
      if (gather.round > 0) {
        map.clear();
      } else {
        gather.withdraw();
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
      if (gather.round == 0) {
        gather.withdraw(); // Nobody waits for this PE.
        return;
      }
      if (gather.failure.isEmpty()) {
        gather.failure = "PE " + job.pe() + " gave up while the job was starting";
      }
      long start = System.nanoTime();
      while (!Thread.currentThread().isInterrupted()
          && System.nanoTime() - start < LINGER.toNanos() + 4 * AllGather.spacingNanos(job)
          && gather.isAnybodyWaiting()) {
        pause(start);
      }
      gather.withdraw();
    }
  }

  /**
   * Publishes between exchanges and after the last, since the map may yet lose an entry that
   * another PE waits for. For a PE that rejoins, it also keeps reading the notices.
   */
  private void keepPublishing() {
    while (!over) {
      LockSupport.parkNanos(LONGEST_PAUSE_NANOS + AllGather.spacingNanos(job));
      synchronized (this) {
        if (!over) {
          gather.refresh();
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
      Optional<List<Map<String, String>>> infos = gather.poll();
      if (infos.isPresent()) {
        return infos.get();
      }
      throwIfGivingUp(gather.missing(), start);
      pause(start);
    }
  }

  private void throwIfGivingUp(List<Integer> missing, long start) {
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
        gather.withOtherSecret().isEmpty()
            ? "%sstart all %s with the same job.name and bootstrap.hazelcast.members, or raise job.join-timeout"
                .formatted(map.problem().map(problem -> problem + "; ").orElse(""), job.size())
            : "PEs " + gather.withOtherSecret() + " have another job.secret than PE " + job.pe();
    return "PEs %s of the job '%s' did not join within %s ms; %s"
        .formatted(missing, job.name(), job.joinTimeout().toMillis(), cure);
  }

  private void pause(long start) {
    LockSupport.parkNanos(
        Math.clamp((System.nanoTime() - start) / 64, SHORTEST_PAUSE_NANOS, LONGEST_PAUSE_NANOS)
            + AllGather.spacingNanos(job));
  }
}
