package io.jshmem.launcher.bench;

import io.jshmem.Compare;
import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.SymmetricBytes;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.Stream;

/** The rows of puts, gets, atomics, collectives and locks. */
@SuppressWarnings("LockNotBeforeTry") // Those rows time the lock alone.
final class OneSidedRows {
  private static final int MIB = 1 << 20;
  private static final int WORDS = 512;
  private static final int TABLE = 1 << 20;
  private static final int MANY_LOCKS = 2048;

  private final Shmem shmem;
  private final Stopwatch watch;
  private final int me;
  private final SymmetricLongs words;
  private final SymmetricLongs flag;
  private final SymmetricLongs table;
  private final SymmetricBytes block;
  private final SymmetricLock lock;
  private final MemorySegment buffer = Arena.global().allocate(MIB, 64).fill((byte) 1);
  private long turn;

  @SuppressWarnings("unused") // Written so that the JIT cannot drop the reads.
  private volatile long sink;

  OneSidedRows(Shmem shmem, Stopwatch watch) {
    this.shmem = shmem;
    this.watch = watch;
    me = shmem.myPe();
    words = shmem.heap().longs(WORDS);
    flag = shmem.heap().longs(32);
    block = shmem.heap().bytes(MIB);
    table = shmem.heap().longs(TABLE);
    lock = shmem.heap().lock();
  }

  void run() {
    int all = shmem.nPes();
    watch.row("put_8b", 1, 1_000_000, this::putAndQuiet);
    watch.row("put_rate", 1, 1_000_000, this::putMany);
    watch.row("get_8b", 1, 1_000_000, this::get);
    watch.row("put_1m", 1, 500, this::putBlock);
    watch.row("get_1m", 1, 500, this::getBlock);
    watch.row("fetch_add", 1, 1_000_000, this::fetchAdd);
    watch.row("random_update", 2, 500_000, this::updateAtRandom);
    watch.row("ping_pong", 2, 100_000, this::pingPong);
    watch.row("barrier", all, 100_000, this::barrier);
    watch.row("sum_8b", all, 50_000, this::sum);
    watch.row("lock_free", 1, 200_000, this::lockAlone);
    SymmetricLock[] many =
        Stream.generate(shmem.heap()::lock).limit(MANY_LOCKS).toArray(SymmetricLock[]::new);
    watch.row("lock_many", 1, 200_000, count -> lockInTurn(many, count));
    watch.row("lock_fought", all, 30_000, this::lockAndCount);
  }

  private void putAndQuiet(long count) {
    for (long i = 0; i < count; i++) {
      words.at(1).put(i & (WORDS - 1), i);
      shmem.quiet();
    }
  }

  private void putMany(long count) {
    for (long i = 0; i < count; i++) {
      words.at(1).put(i & (WORDS - 1), i);
    }
    shmem.quiet();
  }

  private void get(long count) {
    long sum = 0;
    for (long i = 0; i < count; i++) {
      sum += words.at(1).get(i & (WORDS - 1));
    }
    sink = sum;
  }

  private void putBlock(long count) {
    for (long i = 0; i < count; i++) {
      block.at(1).put(0, buffer);
      shmem.quiet();
    }
  }

  private void getBlock(long count) {
    for (long i = 0; i < count; i++) {
      block.at(1).get(0, buffer);
    }
  }

  private void fetchAdd(long count) {
    long sum = 0;
    for (long i = 0; i < count; i++) {
      sum += words.at(1).fetchAdd(0, 1);
    }
    sink = sum;
  }

  private void updateAtRandom(long count) {
    long x = 88172645463325252L + me;
    for (long i = 0; i < count; i++) {
      x ^= x << 13;
      x ^= x >>> 7;
      x ^= x << 17;
      table.at((int) (x >>> 40) & 1).add(x & (TABLE - 1), 1);
    }
  }

  private void pingPong(long count) {
    for (long i = 0; i < count; i++) {
      turn++;
      if (me == 1) {
        flag.local().waitUntil(0, Compare.EQ, turn);
      }
      flag.at(1 - me).atomicSet(0, turn);
      if (me == 0) {
        flag.local().waitUntil(0, Compare.EQ, turn);
      }
    }
  }

  private void barrier(long count) {
    for (long i = 0; i < count; i++) {
      shmem.barrierAll();
    }
  }

  private void sum(long count) {
    long sum = 0;
    for (long i = 0; i < count; i++) {
      sum += shmem.world().reduce(Reduction.SUM, i);
    }
    sink = sum;
  }

  private void lockAlone(long count) {
    for (long i = 0; i < count; i++) {
      lock.lock();
      lock.unlock();
    }
  }

  private static void lockInTurn(SymmetricLock[] locks, long count) {
    for (long i = 0; i < count; i++) {
      SymmetricLock one = locks[(int) i & (MANY_LOCKS - 1)];
      one.lock();
      one.unlock();
    }
  }

  private void lockAndCount(long count) {
    for (long i = 0; i < count; i++) {
      lock.lock();
      try {
        words.at(0).put(0, words.at(0).get(0) + 1);
      } finally {
        lock.unlock();
      }
    }
  }
}
