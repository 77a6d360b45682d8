package io.jshmem.bootstrap.hazelcast;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import io.jshmem.spi.Job;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.DatagramChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A map in Hazelcast. After any failure it connects anew, perhaps in another role: the member that
 * served this PE may have ended, and its address be free.
 */
final class HazelcastSharedMap implements SharedMap {
  private static final Duration LONGEST_CALL = Duration.ofSeconds(15);

  private final Job job;
  private final List<InetSocketAddress> listed;
  private final String usersCluster;
  private final String name;
  private final @Nullable Supplier<Optional<InetSocketAddress>> claimed;
  private @Nullable HazelcastInstance instance;
  private @Nullable IMap<Object, Object> map;
  private volatile Optional<InetAddress> ownAddress = Optional.empty();
  private Optional<String> problem = Optional.empty();

  /**
   * Takes what says at which address this PE may run a member. With nothing, any that it can bind.
   */
  HazelcastSharedMap(Job job, @Nullable Supplier<Optional<InetSocketAddress>> claimed) {
    this.job = job;
    this.claimed = claimed;
    this.listed = job.get(HazelcastComponent.MEMBERS);
    this.usersCluster = job.get(HazelcastComponent.CLUSTER);
    // The job's name is the user's text, and Hazelcast gives some characters a meaning.
    this.name = "jshmem-" + UUID.nameUUIDFromBytes(job.name().getBytes(UTF_8));
  }

  @Override
  public Map<String, String> putAndGetAll(String key, String text) {
    return put(key, text, connected -> texts(connected.entrySet()));
  }

  @Override
  public Map<String, String> putAndGet(String key, String text, String wanted) {
    return put(key, text, connected -> text(connected, wanted));
  }

  @Override
  public Optional<String> get(String key) {
    return Optional.ofNullable(call(connected -> text(connected, key)).get(key));
  }

  @Override
  public void put(String key, String text) {
    var _ = put(key, text, _ -> Map.of());
  }

  private Map<String, String> put(
      String key, String text, Function<IMap<Object, Object>, Map<String, String>> thenRead) {
    return call(
        connected -> {
          // It expires, so that not even a job that is killed leaves it behind.
          connected.set(key, text, job.joinTimeout().toSeconds() + 10, TimeUnit.SECONDS);
          return thenRead.apply(connected);
        });
  }

  private Map<String, String> call(Function<IMap<Object, Object>, Map<String, String>> action) {
    try {
      IMap<Object, Object> connected = map != null ? map : connect();
      return withTimeout(() -> action.apply(connected));
    } catch (RuntimeException e) {
      String cluster = usersCluster.isEmpty() ? "this job" : "the cluster '" + usersCluster + "'";
      String places = listed.stream().map(MemberAddresses::show).collect(Collectors.joining(", "));
      String cause =
          "no Hazelcast member of "
              + cluster
              + " answers at "
              + places
              + " ("
              + e.getMessage()
              + ")";
      job.log(System.Logger.Level.DEBUG, cause);
      problem = Optional.of(cause);
      close();
      return Map.of();
    }
  }

  @Override
  public boolean isConnected() {
    return map != null;
  }

  @Override
  public Optional<String> problem() {
    return problem;
  }

  @Override
  public Optional<InetAddress> networkAddress() {
    if (ownAddress.isEmpty()) {
      ownAddress = MemberAddresses.own(MemberAddresses.resolve(listed));
    }
    return ownAddress.filter(address -> !address.isLoopbackAddress());
  }

  @Override
  public void remove(String key) {
    cleanUp(
        connected -> {
          connected.delete(key);
          if (connected.isEmpty()) {
            connected.destroy();
          }
        });
  }

  @Override
  public void clear() {
    cleanUp(IMap::destroy);
  }

  @Override
  public void close() {
    HazelcastInstance ending = instance;
    instance = null;
    map = null;
    if (ending != null) {
      // Hazelcast waits for its threads, and would leave them running if that were interrupted.
      boolean interrupted = Thread.interrupted();
      ending.getLifecycleService().terminate();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private IMap<Object, Object> connect() {
    List<InetSocketAddress> members = MemberAddresses.resolve(listed);
    if (members.isEmpty()) {
      throw new IllegalStateException("no such host");
    }
    HazelcastInstance started =
        usersCluster.isEmpty()
            ? startMember(members).orElseGet(() -> startClient(members))
            : startClient(members);
    instance = started;
    problem =
        members.stream()
            .filter(member -> member.getAddress().isLoopbackAddress())
            .findFirst()
            .map(
                member ->
                    member.getHostString() + " is loopback here, which no other host can reach");
    IMap<Object, Object> connected = withTimeout(() -> started.getMap(name));
    map = connected;
    return connected;
  }

  /**
   * Bounds a call, which a partly partitioned cluster can block for minutes. The caller then
   * reconnects, which ends the call.
   */
  private static <T> T withTimeout(Callable<T> call) {
    FutureTask<T> task = new FutureTask<>(call);
    Thread caller = HazelcastThreads.start(task);
    try {
      if (!caller.join(LONGEST_CALL)) {
        throw new IllegalStateException("a call took over " + LONGEST_CALL.toSeconds() + " s");
      }
      return task.get();
    } catch (ExecutionException e) {
      throw new IllegalStateException(requireNonNull(e.getCause()).getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted", e);
    } finally {
      task.cancel(true);
    }
  }

  private Optional<HazelcastInstance> startMember(List<InetSocketAddress> members) {
    for (InetSocketAddress address : claimed == null ? members : claimed.get().stream().toList()) {
      // Hazelcast binds only after seconds of loading classes, which every PE of this host would
      // spend. The UDP port of the same number, which nobody reads, picks one of them at once.
      try (DatagramChannel claim = DatagramChannel.open()) {
        if (claimed == null) {
          claim.bind(address);
        }
        MemberAddresses.tryBinding(address);
        HazelcastInstance member = HazelcastInstances.member(name, address, members);
        job.log(
            System.Logger.Level.DEBUG,
            "is the Hazelcast member at " + MemberAddresses.show(address));
        return Optional.of(member);
      } catch (IOException | UnsupportedAddressTypeException e) {
        // The address is another host's, or another PE's.
      }
    }
    return Optional.empty();
  }

  private HazelcastInstance startClient(List<InetSocketAddress> members) {
    return HazelcastInstances.client(usersCluster.isEmpty() ? name : usersCluster, members);
  }

  /** Cleans up in the user's own cluster. An embedded member's data ends with that member. */
  private void cleanUp(Consumer<IMap<Object, Object>> action) {
    boolean interrupted = Thread.interrupted();
    try {
      if (map != null && !usersCluster.isEmpty()) {
        action.accept(map);
      }
    } catch (RuntimeException e) {
      job.log(System.Logger.Level.WARNING, "cannot clean up the Hazelcast map " + name + ": " + e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private Map<String, String> text(IMap<Object, Object> connected, String key) {
    try {
      return connected.get(key) instanceof String text ? Map.of(key, text) : Map.of();
    } catch (HazelcastSerializationException | SecurityException e) {
      job.log(System.Logger.Level.DEBUG, "ignores an entry of the map " + name + ": " + e);
      return Map.of();
    }
  }

  /** Entries are deserialized one by one as they are read, so a refused one spoils no other. */
  private Map<String, String> texts(Set<Map.Entry<Object, Object>> entries) {
    Map<String, String> texts = new HashMap<>();
    Iterator<Map.Entry<Object, Object>> each = entries.iterator();
    for (int left = entries.size(); left > 0; left--) {
      try {
        Map.Entry<Object, Object> entry = each.next();
        if (entry.getKey() instanceof String key && entry.getValue() instanceof String text) {
          texts.put(key, text);
        }
      } catch (RuntimeException e) {
        job.log(System.Logger.Level.DEBUG, "ignores an entry of the map " + name + ": " + e);
      }
    }
    return texts;
  }
}
