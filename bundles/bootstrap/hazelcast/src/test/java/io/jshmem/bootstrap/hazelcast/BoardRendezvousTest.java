package io.jshmem.bootstrap.hazelcast;

import static io.jshmem.bootstrap.hazelcast.Pes.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The protocol, on a board in memory that misbehaves as a real one may. */
@Timeout(120)
final class BoardRendezvousTest {
  private final Map<String, String> texts = new ConcurrentHashMap<>();
  private final AtomicInteger reads = new AtomicInteger();
  private volatile BiConsumer<String, String> onPosting = (_, _) -> {};

  @Test
  void everyPeGetsEveryCardThoughTheBoardKeepsLosingAll() {
    AtomicInteger postings = new AtomicInteger();
    onPosting =
        (_, _) -> {
          if (postings.incrementAndGet() % 11 == 0) {
            texts.clear();
          }
        };
    assertThat(start("a", TestJob.of(0, 3), TestJob.of(1, 3), TestJob.of(2, 3)))
        .containsOnly("joined");
  }

  @Test
  void whatAKilledJobLeftAndWhatAStrangerWroteAreIgnored() {
    Map<String, String> left = new ConcurrentHashMap<>();
    onPosting = left::put;
    assertThat(start("old", TestJob.of(0, 3), TestJob.of(1, 3), TestJob.of(2, 3)))
        .containsOnly("joined");
    texts.putAll(left);
    onPosting =
        (_, text) -> texts.putAll(Map.of("0/moved", text, "1/short", "AA==", "junk", "?" + text));
    assertThat(start("new", TestJob.of(0, 2), TestJob.of(1, 2))).containsOnly("joined");
  }

  @Test
  void aReplayOfAnEarlierRunGivesNoCard() {
    Queue<Map.Entry<String, String>> recording = new ConcurrentLinkedQueue<>();
    onPosting =
        (key, text) -> {
          if (key.startsWith("1/")) {
            recording.add(Map.entry(key, text));
          }
        };
    assertThat(start("same", TestJob.of(0, 2), TestJob.of(1, 2))).containsOnly("joined");
    onPosting =
        (_, _) ->
            Optional.ofNullable(recording.poll())
                .ifPresent(posting -> texts.put(posting.getKey(), posting.getValue()));
    try (Rendezvous alone = join(TestJob.of(0, 2).impatient())) {
      assertThatThrownBy(() -> alone.exchange(Map.of())).hasMessageStartingWith("PEs [1] ");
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
    Seal seal = new Seal(TestJob.of(1, 2));
    byte[] posting = ByteBuffer.allocate(8).putInt(99).putInt(1).array();
    onPosting = (_, _) -> texts.put("1/next", seal.close("1/next", posting));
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
        assertThat(texts).hasSize(1);
      }
    }
    texts.putAll(left);
    assertThat(start("new", TestJob.of(0, 2), TestJob.of(1, 2))).containsOnly("joined");
  }

  @Test
  void aPeThatTheOthersLeftBehindIsToldSo() {
    try (Rendezvous fast = join(TestJob.of(0, 2));
        Rendezvous slow = join(TestJob.of(1, 2))) {
      CompletableFuture<?> cards = CompletableFuture.runAsync(() -> fast.exchange(Map.of()));
      slow.exchange(Map.of());
      cards.join();
      fast.joined();
      fast.announce(Map.of("pe", "0"));
      assertThatThrownBy(() -> slow.exchange(Map.of()))
          .hasMessageContaining("started without PE 1");
      slow.joined();
    }
  }

  private List<String> start(String mark, TestJob... jobs) {
    return Pes.start(mark, this::join, jobs);
  }

  private Rendezvous join(Job job) {
    return new BoardRendezvous(job, new MemoryBoard());
  }

  private final class MemoryBoard implements Board {
    @Override
    public boolean isInReach() {
      return true;
    }

    @Override
    public Map<String, String> swap(String key, String text) {
      post(key, text);
      reads.incrementAndGet();
      return Map.copyOf(texts);
    }

    @Override
    public void post(String key, String text) {
      texts.put(key, text);
      onPosting.accept(key, text);
    }

    @Override
    public Optional<String> trouble() {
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
