package io.jshmem.bootstrap.hazelcast;

import static io.jshmem.bootstrap.hazelcast.Pes.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.StartupException;
import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The protocol, on a map in memory that misbehaves as a real one may. */
@Timeout(120)
final class MapRendezvousTest {
  private final Map<String, String> texts = new ConcurrentHashMap<>();
  private final AtomicInteger reads = new AtomicInteger();
  private volatile BiConsumer<String, String> onPut = (_, _) -> {};

  @Test
  void everyPeGetsAllPeerInfoThoughTheMapKeepsLosingItsEntries() {
    AtomicInteger puts = new AtomicInteger();
    onPut =
        (_, _) -> {
          if (puts.incrementAndGet() % 11 == 0) {
            texts.clear();
          }
        };
    assertThat(start("a", TestJob.of(0, 3), TestJob.of(1, 3), TestJob.of(2, 3)))
        .containsOnly("joined");
  }

  @Test
  void whatAKilledJobLeftAndWhatAStrangerWroteAreIgnored() {
    Map<String, String> left = new ConcurrentHashMap<>();
    onPut = left::put;
    assertThat(start("old", TestJob.of(0, 3), TestJob.of(1, 3), TestJob.of(2, 3)))
        .containsOnly("joined");
    texts.putAll(left);
    onPut =
        (_, text) -> texts.putAll(Map.of("0/moved", text, "1/short", "AA==", "junk", "?" + text));
    assertThat(start("new", TestJob.of(0, 2), TestJob.of(1, 2))).containsOnly("joined");
  }

  @Test
  void aReplayOfAnEarlierRunGivesNoPeerInfo() {
    replayTo(0);
    texts.clear();
    replayTo(1);
  }

  private void replayTo(int pe) {
    Queue<Map.Entry<String, String>> recording = new ConcurrentLinkedQueue<>();
    onPut =
        (key, text) -> {
          if (pe == 0 ? key.startsWith("1/") : !key.startsWith("1/")) {
            recording.add(Map.entry(key, text));
          }
        };
    assertThat(start("same", TestJob.of(0, 2), TestJob.of(1, 2))).containsOnly("joined");
    onPut =
        (_, _) ->
            Optional.ofNullable(recording.poll())
                .ifPresent(state -> texts.put(state.getKey(), state.getValue()));
    try (Rendezvous alone = join(TestJob.of(pe, 2).impatient())) {
      assertThatThrownBy(() -> alone.exchange(Map.of()))
          .hasMessageStartingWith("PEs [" + (1 - pe) + "] ");
    }
  }

  @Test
  void aPeThatNeverArrivesIsNamed() {
    assertThat(start("a", TestJob.of(0, 3).impatient(), TestJob.of(2, 3).impatient()))
        .allMatch(error -> error.startsWith("PEs [1] of the job 'test' did not join within 2000"));
    assertThat(texts).isEmpty();
  }

  @Test
  void aNumberTakenTwiceIsNamed() {
    assertThat(start("a", TestJob.of(0, 3), TestJob.of(1, 3), TestJob.of(1, 3)))
        .allMatch(error -> error.startsWith("PE 1 of the job 'test' is running twice"));
  }

  @Test
  void anotherSizeIsNamed() {
    assertThat(start("a", TestJob.of(0, 2), TestJob.of(1, 3)))
        .allMatch(error -> error.contains("PE 1 has job.size=3"))
        .allMatch(error -> error.contains("PE 0 has job.size=2"));
  }

  @Test
  void anotherSecretIsNamed() {
    assertThat(
            start("a", TestJob.of(0, 2).impatient(), TestJob.of(1, 2).withSecret("x").impatient()))
        .satisfiesExactly(
            error -> assertThat(error).endsWith("PEs [1] have another job.secret than PE 0"),
            error -> assertThat(error).endsWith("PEs [0] have another job.secret than PE 1"));
  }

  @Test
  void anotherProtocolIsNamed() {
    EntryCipher cipher = new EntryCipher(TestJob.of(1, 2));
    byte[] state = ByteBuffer.allocate(8).putInt(99).putInt(1).array();
    onPut = (_, _) -> texts.put("1/next", cipher.encrypt("1/next", state));
    assertThat(start("a", TestJob.of(0, 2)).getFirst()).startsWith("PE 1 speaks version 99");
  }

  @Test
  void aPeThatGivesUpBetweenRoundsIsNamedAtOnce() {
    CompletableFuture<?> quitter =
        CompletableFuture.runAsync(
            () -> {
              try (Rendezvous rendezvous = join(TestJob.of(1, 2))) {
                rendezvous.exchange(Map.of("last", "word"));
              }
            });
    try (Rendezvous rendezvous = join(TestJob.of(0, 2))) {
      assertThat(rendezvous.exchange(Map.of()).get(1)).containsEntry("last", "word");
      assertThatThrownBy(() -> rendezvous.exchange(Map.of()))
          .hasMessage("PE 1 gave up while the job was starting");
    }
    quitter.join();
  }

  @Test
  void anAbsentFirstPeIsNamedWithTheOtherAbsentOnes() {
    assertThat(start("a", TestJob.of(1, 4).impatient(), TestJob.of(3, 4).impatient()))
        .allMatch(error -> error.startsWith("PEs [0, 2] of the job 'test' did not join"));
    assertThat(texts).isEmpty();
  }

  @Test
  void aPeThatIsRestartedBetweenRoundsIsNamedToAll() {
    for (int killed = 0; killed < 2; killed++) {
      texts.clear();
      List<AllGather> pes =
          new ArrayList<>(IntStream.range(0, 3).mapToObj(pe -> begin(pe, 3)).toList());
      assertThat(pollUntilAllEnd(pes)).containsOnly("3 infos");
      pes.forEach(pe -> pe.begin(Map.of()));
      pes.set(killed, begin(killed, 3));
      // It may hear of the old run before PE 0 has seen it.
      pes.get(killed).run = killed == 0 ? "" : pes.getFirst().run;
      assertThat(pollUntilAllEnd(pes))
          .containsOnly(
              "PEs [" + killed + "] were started a second time while the job was starting");
    }
  }

  @Test
  void aPeOfALargeJobFindsThatItIsRunningWithoutWaitingForAScan() {
    try (Rendezvous member = join(TestJob.of(7, 1000))) {
      member.joined();
      member.announce(Map.of("pe", "7"));
      AllGather rejoining = begin(1, 1000);
      await(() -> rejoining.poll().isPresent());
      assertThat(rejoining.peers.notices()).containsExactly(Map.of("pe", "7"));
    }
  }

  @Test
  void anInterruptEndsTheWait() {
    Thread.currentThread().interrupt();
    try (Rendezvous rendezvous = join(TestJob.of(0, 2))) {
      assertThatThrownBy(() -> rendezvous.exchange(Map.of())).hasMessageContaining("interrupted");
    }
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aNoticeIsKeptPostedWithoutReadingAndThatOfADeadJobStopsNoNewOne() {
    Map<String, String> notice = Map.of("pe", "0");
    Map<String, String> left;
    try (Rendezvous member = join(TestJob.of(0, 2))) {
      member.joined();
      member.announce(notice);
      await(() -> !texts.isEmpty());
      assertThat(reads).hasValue(0);
      texts.clear();
      try (Rendezvous rejoining = join(TestJob.of(1, 2))) {
        assertThat(rejoining.exchange(Map.of())).isEmpty();
        assertThat(rejoining.notices()).containsExactly(notice);
        left = Map.copyOf(texts);
        member.announce(Map.of());
        await(() -> rejoining.notices().isEmpty());
        rejoining.joined();
        assertThat(texts.keySet()).noneMatch(key -> key.startsWith("1/"));
      }
    }
    texts.putAll(left);
    assertThat(start("new", TestJob.of(0, 2), TestJob.of(1, 2))).containsOnly("joined");
  }

  @Test
  void aPeThatTheOthersLeftBehindIsToldSo() {
    try (Rendezvous fast = join(TestJob.of(0, 2));
        Rendezvous slow = join(TestJob.of(1, 2))) {
      CompletableFuture<?> infos = CompletableFuture.runAsync(() -> fast.exchange(Map.of()));
      slow.exchange(Map.of());
      infos.join();
      fast.joined();
      fast.announce(Map.of("pe", "0"));
      assertThatThrownBy(() -> slow.exchange(Map.of()))
          .hasMessageContaining("started without PE 1");
      slow.joined();
    }
  }

  /** The clock stands still, so the time for a scan never comes. */
  private AllGather begin(int pe, int size) {
    AllGather gather = AllGather.of(TestJob.of(pe, size), new InMemoryMap(), () -> 0);
    gather.begin(Map.of());
    return gather;
  }

  private static List<String> pollUntilAllEnd(List<AllGather> pes) {
    Map<AllGather, String> ends = new HashMap<>();
    await(
        () -> {
          for (AllGather pe : pes) {
            try {
              if (ends.containsKey(pe)) {
                pe.refresh();
              } else {
                pe.poll().ifPresent(infos -> ends.put(pe, infos.size() + " infos"));
              }
            } catch (StartupException e) {
              pe.failure = e.getMessage();
              ends.put(pe, e.getMessage());
            }
          }
          return ends.size() == pes.size();
        });
    return List.copyOf(ends.values());
  }

  private List<String> start(String mark, TestJob... jobs) {
    return Pes.start(mark, this::join, jobs);
  }

  private Rendezvous join(Job job) {
    return new MapRendezvous(job, new InMemoryMap());
  }

  private final class InMemoryMap implements SharedMap {
    @Override
    public boolean isConnected() {
      return true;
    }

    @Override
    public Map<String, String> putAndGetAll(String key, String text) {
      put(key, text);
      reads.incrementAndGet();
      return Map.copyOf(texts);
    }

    @Override
    public Map<String, String> putAndGet(String key, String text, String wanted) {
      put(key, text);
      return get(wanted).map(found -> Map.of(wanted, found)).orElse(Map.of());
    }

    @Override
    public Optional<String> get(String key) {
      reads.incrementAndGet();
      return Optional.ofNullable(texts.get(key));
    }

    @Override
    public void put(String key, String text) {
      texts.put(key, text);
      onPut.accept(key, text);
    }

    @Override
    public Optional<String> problem() {
      return Optional.empty();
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
