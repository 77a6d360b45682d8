package io.jshmem.itests.programs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Compare;
import io.jshmem.Messages;
import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.Status;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import io.jshmem.Team;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Threads that use a job in every way at once, and whose results show any loss, double or reorder.
 */
@SuppressWarnings("LockNotBeforeTry") // A failure ends the process.
final class Load {
  private static final int DATA = 1;
  private static final int END = 2;

  private final Shmem shmem;
  private final long seed;
  private final int me;
  private final int pes;
  private final int next;
  private final Team team;
  private final SymmetricLongs stream;
  private final SymmetricLongs sums;
  private final SymmetricLongs guarded;
  private final SymmetricLock lock;
  private final MemorySegment earlySegment;
  private final AtomicLong added = new AtomicLong();
  private final AtomicLong locked = new AtomicLong();
  private final List<Thread> threads = new ArrayList<>();
  private volatile boolean stopped;

  /** Collective. */
  Load(Shmem shmem, long seed) {
    this.shmem = shmem;
    this.seed = seed;
    me = shmem.myPe();
    pes = shmem.nPes();
    next = (me + 1) % pes;
    team = shmem.world().splitStrided(0, 1, pes).orElseThrow();
    stream = shmem.heap().longs(65);
    sums = shmem.heap().longs(1 + 2L * pes);
    guarded = shmem.heap().longs(1);
    lock = shmem.heap().lock();
    earlySegment = guarded.at(0).mapped().orElse(guarded.local().segment());
    repeat(false, this::putInOrder);
    repeat(true, this::checkOrder);
    repeat(false, (round, random) -> add(0, round, random));
    repeat(true, (round, random) -> add(1, round, random));
    repeat(false, this::countUnderLock);
    threads.add(Thread.ofPlatform().start(this::send));
    threads.add(Thread.ofVirtual().start(this::receive));
    threads.add(Thread.ofPlatform().start(this::meet));
  }

  /** Stops the threads and checks the totals. Collective. */
  void finish() throws InterruptedException {
    stopped = true;
    for (Thread thread : threads) {
      thread.join();
    }
    shmem.barrierAll();
    Team world = shmem.world();
    assertThat(world.reduce(Reduction.SUM, sums.local().get(0)))
        .isEqualTo(world.reduce(Reduction.SUM, added.get()))
        .isPositive();
    assertThat(guarded.at(0).get(0))
        .isEqualTo(world.reduce(Reduction.SUM, locked.get()))
        .isPositive();
    assertThat(earlySegment.get(JAVA_LONG, 0)).isIn(guarded.at(0).get(0), guarded.local().get(0));
    shmem.barrierAll();
  }

  private interface Step {
    void run(long round, SplittableRandom random);
  }

  /** In bursts, which leave the swaps some processor time and still meet them at any point. */
  private void repeat(boolean virtual, Step step) {
    SplittableRandom random = new SplittableRandom(seed + 100L * me + threads.size());
    Thread.Builder builder = virtual ? Thread.ofVirtual() : Thread.ofPlatform();
    threads.add(
        builder.start(
            () -> {
              for (long round = 1; round == 1 || !stopped; round++) {
                step.run(round, random);
                rest(random);
              }
            }));
  }

  private static void rest(SplittableRandom random) {
    if (random.nextInt(8) == 0) {
      LockSupport.parkNanos(random.nextInt(8_000_000));
    }
  }

  private void putInOrder(long round, SplittableRandom random) {
    long[] values = new long[64];
    Arrays.fill(values, round);
    stream.at(next).put(1, values, 0, values.length);
    shmem.fence();
    stream.at(next).put(0, round);
    if (random.nextInt(4) == 0) {
      shmem.quiet();
      assertThat(stream.at(next).get(0)).isEqualTo(round);
    } else {
      shmem.fence();
    }
  }

  private void checkOrder(long round, SplittableRandom random) {
    long flag = stream.local().waitUntil(0, Compare.GE, 0);
    assertThat(stream.local().get(1 + random.nextInt(64)))
        .as("the data before the flag")
        .isGreaterThanOrEqualTo(flag);
    assertThat(stream.local().get(0)).isGreaterThanOrEqualTo(flag);
  }

  private void add(int thread, long round, SplittableRandom random) {
    long amount = random.nextLong(1, 1000);
    sums.at(random.nextInt(pes)).add(0, amount);
    added.addAndGet(amount);
    assertThat(sums.at(next).fetchAdd(1 + 2L * me + thread, 1)).isEqualTo(round - 1);
  }

  private void countUnderLock(long round, SplittableRandom random) {
    lock.lock();
    guarded.at(0).put(0, guarded.at(0).get(0) + 1);
    lock.unlock();
    locked.incrementAndGet();
  }

  private void send() {
    SplittableRandom random = new SplittableRandom(seed + me);
    for (long number = 0; !stopped; number++) {
      shmem.messages().send(next, DATA, MemorySegment.ofArray(message(number)));
      rest(random);
    }
    shmem.messages().send(next, END, MemorySegment.NULL);
  }

  private void receive() {
    long[] buffer = new long[20_000];
    for (long number = 0; ; number++) {
      Status status =
          shmem
              .messages()
              .receive((me + pes - 1) % pes, Messages.ANY_TAG, MemorySegment.ofArray(buffer));
      if (status.tag() == END) {
        return;
      }
      long[] expected = message(number);
      assertThat(
              Arrays.equals(
                  buffer, 0, (int) status.bytes() / Long.BYTES, expected, 0, expected.length))
          .as("message %d is whole", number)
          .isTrue();
    }
  }

  private long[] message(long number) {
    SplittableRandom random = new SplittableRandom(seed ^ number);
    return random.longs(1 + random.nextInt(number % 32 == 0 ? 20_000 : 20)).toArray();
  }

  private void meet() {
    SplittableRandom random = new SplittableRandom(seed);
    for (long round = 0; team.reduce(Reduction.MAX, stopped ? 1 : 0) == 0; round++) {
      assertThat(team.reduce(Reduction.SUM, round + me))
          .isEqualTo(pes * round + pes * (pes - 1L) / 2);
      long[] vector = new long[600];
      Arrays.fill(vector, round);
      team.reduce(Reduction.SUM, vector, vector);
      assertThat(Arrays.stream(vector).distinct()).containsExactly(pes * round);
      LockSupport.parkNanos(random.nextInt(4_000_000));
    }
  }
}
