package io.jshmem.itests.spml;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.support.Words;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** What an endpoint promises while its link works. */
public final class DataChecks extends Checks {
  /** For {@link Checks#main}. */
  public DataChecks() {}

  public void loneWritesArriveWithNoLaterCall() {
    Node target = node();
    Endpoint route = node().to(target);
    route.put(64, MemorySegment.ofArray(new long[] {7}));
    route.fence();
    route.store(72, Long.BYTES, 8);
    Node.await("the store arrives", () -> target.word(72) == 8);
    assertThat(target.word(64)).isEqualTo(7);
  }

  public void transfersOfEverySizeReachArraysAndConfinedSegments() {
    Endpoint route = node().to(node());
    Random random = new Random(1);
    for (int size : new int[] {0, 1, 256, 257, 8193, 262_144, 262_145, 3_000_001}) {
      byte[] sent = new byte[size];
      random.nextBytes(sent);
      route.put(3, MemorySegment.ofArray(sent));
      route.quiet();
      byte[] later = new byte[size];
      route.startGet(3, MemorySegment.ofArray(later));
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment now = arena.allocate(size);
        route.get(3, now);
        assertThat(now.mismatch(MemorySegment.ofArray(sent))).isEqualTo(-1);
      }
      route.quiet();
      assertThat(Arrays.mismatch(later, sent)).isEqualTo(-1);
    }
  }

  public void wordsOfEveryWidthLeaveTheirNeighbours() {
    Node target = node();
    Endpoint route = node().to(target);
    for (int width : new int[] {1, 2, 4, 8}) {
      for (int at = 64; at < 72; at += width) {
        target.memory.asSlice(56, 24).fill((byte) 1);
        MemorySegment expected = MemorySegment.ofArray(new long[3]).fill((byte) 1);
        expected.asSlice(at - 56, width).fill((byte) -1);
        route.store(at, width, -1);
        route.quiet();
        assertThat(target.memory.asSlice(56, 24).mismatch(expected)).isEqualTo(-1);
        assertThat(route.load(at, width)).isEqualTo(-1);
      }
    }
  }

  public void aStoreIsWrittenOnceAndAShortIsReadWhole() {
    Node target = node();
    Endpoint route = node().to(target);
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Integer> taken =
        CompletableFuture.supplyAsync(
            () -> {
              int count = 0;
              for (int turn = 0; !done.get() || target.word(64) != 0; turn++) {
                count += (int) Words.atomic(target.memory, AtomicOperation.SWAP, 64, 8, 0, 0);
                Words.store(target.memory, 130, Short.BYTES, -(turn & 1));
                if (turn % 1024 == 0) {
                  Thread.yield();
                }
              }
              return count;
            });
    for (int i = 0; i < 200; i++) {
      route.store(64, Long.BYTES, 1);
      route.quiet();
      while (target.word(64) != 0) {
        Thread.yield();
      }
      assertThat(route.load(130, Short.BYTES)).isIn(0L, -1L);
    }
    done.set(true);
    assertThat(taken.join()).isEqualTo(200);
  }

  public void atomicsExcludeThoseOfTheTargetsProcessor() {
    Node target = node();
    Endpoint route = node().to(target);
    assertThat(route.hasAtomics()).isTrue();
    for (int width : new int[] {4, 8}) {
      long word = 64L * width;
      CompletableFuture<Void> remote =
          CompletableFuture.runAsync(
              () -> {
                for (int i = 0; i < 2000; i++) {
                  route.startAtomic(AtomicOperation.ADD, word, width, 1, 0, null);
                }
                route.quiet();
              });
      int local = 0;
      while (!remote.isDone()) {
        Words.atomic(target.memory, AtomicOperation.ADD, word, width, 1, 0);
        if (++local % 1024 == 0) {
          Thread.yield();
        }
      }
      remote.join();
      assertThat(route.atomic(AtomicOperation.FETCH, word, width, 9, 0)).isEqualTo(local + 2000L);
    }
  }

  public void aWakeFollowsTheWritesBeforeIt() throws InterruptedException {
    Node target = node();
    Endpoint route = node().to(target);
    BlockingQueue<String> wakes = new LinkedBlockingQueue<>();
    target.onWake = force -> wakes.add(target.word(1 << 20) + " " + force);
    long[] data = new long[(1 << 17) + 1];
    for (int round = 1; round <= 10; round++) {
      Arrays.fill(data, round);
      route.put(0, MemorySegment.ofArray(data));
      route.wake(round % 2 == 0);
      assertThat(wakes.poll(60, TimeUnit.SECONDS)).isEqualTo(round + " " + (round % 2 == 0));
    }
  }
}
