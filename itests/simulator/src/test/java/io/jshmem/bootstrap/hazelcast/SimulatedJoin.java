package io.jshmem.bootstrap.hazelcast;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.testkit.InMemorySettings;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;

/** The real exchanges of a start-up across hosts, on a map in memory that counts its use. */
public final class SimulatedJoin {
  /** As many as a job without a store has. */
  private static final int ROUNDS = 5;

  private static final long PAUSE_NANOS = 20_000_000;

  private final Map<String, String> texts = new HashMap<>();
  private final List<List<Map<String, String>>> infos;
  private final int size;
  private final LongSupplier clock;
  private final ObjLongConsumer<Runnable> after;
  private long calls;
  private long entriesRead;
  private int joined;

  /** Takes the simulation's clock, and what runs a task after a delay. */
  public SimulatedJoin(int size, LongSupplier clock, ObjLongConsumer<Runnable> after) {
    this.size = size;
    this.clock = clock;
    this.after = after;
    this.infos =
        IntStream.range(0, ROUNDS)
            .mapToObj(round -> IntStream.range(0, size).mapToObj(pe -> info(pe, round)).toList())
            .toList();
  }

  public void start(int pe) {
    AllGather gather =
        AllGather.of(new InMemorySettings(pe, size, new ArrayList<>()), new CountingMap(), clock);
    gather.begin(info(pe, 0));
    poll(gather);
  }

  public boolean isComplete() {
    return joined == size;
  }

  /** Returns how many requests the map has answered. */
  public long calls() {
    return calls;
  }

  public long entriesRead() {
    return entriesRead;
  }

  private static Map<String, String> info(int pe, int round) {
    return Map.of("from", pe / (round + 1) + " in round " + round);
  }

  private void poll(AllGather gather) {
    Optional<List<Map<String, String>>> all = gather.poll();
    if (all.isPresent()) {
      assertThat(all.get().equals(infos.get(gather.round - 1))).isTrue();
      if (gather.round == ROUNDS) {
        joined++;
        return;
      }
      gather.begin(info(gather.job.pe(), gather.round));
    }
    long pause = all.isPresent() ? 0 : PAUSE_NANOS + AllGather.spacingNanos(gather.job);
    after.accept(() -> poll(gather), pause);
  }

  private final class CountingMap implements SharedMap {
    @Override
    public Map<String, String> putAndGetAll(String key, String text) {
      put(key, text);
      calls++;
      entriesRead += texts.size();
      return Map.copyOf(texts);
    }

    @Override
    public Map<String, String> putAndGet(String key, String text, String wanted) {
      put(key, text);
      return get(wanted).map(found -> Map.of(wanted, found)).orElse(Map.of());
    }

    @Override
    public Optional<String> get(String key) {
      calls++;
      entriesRead++;
      return Optional.ofNullable(texts.get(key));
    }

    @Override
    public void put(String key, String text) {
      calls++;
      texts.put(key, text);
    }

    @Override
    public Optional<String> problem() {
      return Optional.empty();
    }

    @Override
    public boolean isConnected() {
      return true;
    }

    @Override
    public Optional<InetAddress> networkAddress() {
      return Optional.empty();
    }

    @Override
    public void remove(String key) {
      texts.remove(key);
    }

    @Override
    public void clear() {
      texts.clear();
    }

    @Override
    public void close() {}
  }
}
