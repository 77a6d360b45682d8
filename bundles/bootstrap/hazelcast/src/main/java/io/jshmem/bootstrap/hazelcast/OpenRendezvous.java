package io.jshmem.bootstrap.hazelcast;

import io.jshmem.StartupException;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import io.jshmem.spi.support.JobSizes;
import io.jshmem.spi.support.ServiceThreads;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets the members of an open job and the PEs that want to join it meet in a {@link SharedMap}.
 * Each keeps one entry there, first as a candidate and then with its notice.
 *
 * <p>If candidates on a majority of the listed hosts find no member, the first of them founds the
 * job. That is only a best effort: of two jobs that are founded, at most one gets a majority, and
 * the other gives way.
 */
final class OpenRendezvous implements Rendezvous {
  private static final String CANDIDATE = "candidate";

  /** An entry counts once it is seen to change, and a member's changes every second. */
  static final Duration SEARCH = Duration.ofMillis(2500);

  private static final long SEARCH_PAUSE_NANOS = 250_000_000;
  private static final long MEMBER_PAUSE_NANOS = 1_000_000_000;

  private final Job job;
  private final SharedMap map;
  private final ListedHosts hosts;
  private final EntryCipher cipher;
  private final PeerTracker peers;
  private final String nonce = UUID.randomUUID().toString();
  private final String key = PeerTracker.key(-1, nonce);
  private final Thread publisher =
      Thread.ofPlatform().daemon().name("jshmem-rendezvous").unstarted(this::keepPublishing);
  private volatile @Nullable Map<String, String> notice;
  private volatile boolean isClosed;
  private boolean isFounder;
  private long sequence;

  private OpenRendezvous(Job job, SharedMap map, ListedHosts hosts) {
    this.job = job;
    this.map = map;
    this.hosts = hosts;
    this.cipher = new EntryCipher(job);
    this.peers = new PeerTracker(job, cipher);
  }

  /** Waits until there is a job to join, or this PE may found one. */
  static OpenRendezvous enter(Job job, SharedMap map, ListedHosts hosts) {
    OpenRendezvous rendezvous = new OpenRendezvous(job, map, hosts);
    try {
      rendezvous.search();
      rendezvous.publisher.start();
      return rendezvous;
    } catch (RuntimeException | Error e) {
      rendezvous.disconnect();
      hosts.close();
      throw e;
    }
  }

  @Override
  public Placement placement() {
    return new Placement(isFounder, OptionalInt.empty(), hosts.count());
  }

  @Override
  public Optional<HostClaim> hostClaim() {
    return hosts.claim();
  }

  @Override
  public List<Map<String, String>> exchange(Map<String, String> info) {
    throw new IllegalStateException("an open job has no exchange");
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
    notice = Map.copyOf(next);
    LockSupport.unpark(publisher);
  }

  @Override
  public List<Map<String, String>> notices() {
    return peers.notices().stream().filter(info -> !info.containsKey(CANDIDATE)).toList();
  }

  @Override
  public void close() {
    isClosed = true;
    LockSupport.unpark(publisher);
    ServiceThreads.join(publisher);
    hosts.close();
  }

  private void search() {
    Deadline deadline = Deadline.after(job.joinTimeout());
    Deadline search = Deadline.after(SEARCH);
    while (true) {
      boolean wasConnected = map.isConnected();
      publish();
      peers
          .fault()
          .ifPresent(
              fault -> {
                throw new StartupException(fault);
              });
      SortedSet<Integer> up = candidateHosts();
      search = wasConnected && map.isConnected() ? search : Deadline.after(SEARCH);
      if (!notices().isEmpty()) {
        return;
      } else if (search.nanosLeft() <= 0
          && 2 * up.size() > hosts.count()
          && up.first() == ownHost()) {
        isFounder = true;
        return;
      } else if (deadline.hasExpired()) {
        throw timeOut(up.size());
      }
      LockSupport.parkNanos(SEARCH_PAUSE_NANOS);
    }
  }

  private SortedSet<Integer> candidateHosts() {
    return Stream.concat(
            Stream.of(ownHost()),
            peers.notices().stream()
                .flatMap(info -> Stream.ofNullable(info.get(CANDIDATE)))
                .map(Integer::valueOf))
        .filter(host -> host >= 0)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private int ownHost() {
    return hosts.claim().map(HostClaim::host).orElse(-1);
  }

  private StartupException timeOut(int up) {
    if (Thread.currentThread().isInterrupted()) {
      return new StartupException("interrupted while waiting to join the job");
    }
    return new StartupException(
        "the job '%s' starts once it has PEs on more than half of the hosts %s, and after %s ms it has them on %s; %sstart more with the same job.name, job.secret and bootstrap.hazelcast.members, give each job its own port there, or raise job.join-timeout"
            .formatted(
                job.name(),
                hosts,
                job.joinTimeout().toMillis(),
                up,
                map.problem().map(problem -> problem + "; ").orElse("")));
  }

  private void keepPublishing() {
    try {
      while (!isClosed) {
        publish();
        Map<String, String> present = notice;
        LockSupport.parkNanos(
            present == null || present.containsKey(SEEKING)
                ? SEARCH_PAUSE_NANOS
                : MEMBER_PAUSE_NANOS);
      }
    } finally {
      disconnect();
    }
  }

  /**
   * A member with a majority never reads the map, and only a host's representative writes to it.
   */
  private void publish() {
    if (hosts.tryClaim()) {
      map.close(); // It connects again as this host's Hazelcast member.
    }
    Map<String, String> present = notice;
    JoinState state =
        state(present != null ? present : Map.of(CANDIDATE, Integer.toString(ownHost())));
    if (present == null || present.containsKey(SEEKING)) {
      peers.read(state, map.putAndGetAll(key, cipher.encrypt(key, state.encode())));
    } else if (hosts.claim().isPresent()) {
      map.put(key, cipher.encrypt(key, state.encode()));
      peers.forget();
    } else {
      disconnect();
      peers.forget();
    }
  }

  private void disconnect() {
    try (map) {
      if (map.isConnected()) {
        // A reader need not wait for the last entry to go stale.
        map.put(key, cipher.encrypt(key, state(Map.of()).encode()));
      }
    }
  }

  private JoinState state(Map<String, String> info) {
    return new JoinState(-1, JobSizes.of(job), nonce, ++sequence, "", JoinState.NOTICE, info, "");
  }
}
