package io.jshmem.itests.scenarios;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Bytes;
import io.jshmem.Compare;
import io.jshmem.HeapExhaustedException;
import io.jshmem.Longs;
import io.jshmem.Reduction;
import io.jshmem.SymmetricBytes;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Named objects, in a named part of 4 MiB. Each scenario removes what it has made. */
@SuppressWarnings("LockNotBeforeTry") // A failure ends the process.
public final class NamedScenarios extends Scenarios {
  private static final long NAMED_BYTES = 4 << 20;

  @Scenario
  public void allPesAndThreadsFindTheSameObjectsInAnyOrder() {
    inThreads(
        3,
        thread -> {
          List<Integer> order = new ArrayList<>(IntStream.range(0, 20).boxed().toList());
          Collections.shuffle(order, new Random(31L * me + thread));
          order.forEach(
              number -> heap.longs("n" + number, 1 + number).at(number % pes).add(number, 1));
        });
    shmem.barrierAll();
    for (int number = 0; number < 20; number++) {
      assertThat(heap.longs("n" + number, 1 + number).at(number % pes).get(number))
          .isEqualTo(3L * pes);
    }
    assertThat(heap.names()).hasSize(20);
    removeAll();
  }

  @Scenario(pes = 2)
  public void onePeCreatesWhileTheOthersComputeAndCollectivesAreUndisturbed() {
    SymmetricLongs flag = heap.longs(1);
    if (me == pes - 1) {
      for (int pe = 0; pe < pes; pe++) {
        heap.bytes("bytes", 3).at(pe).put(2, (byte) 1);
        heap.shorts("shorts", 3).at(pe).put(2, (short) 2);
        heap.ints("ints", 3).at(pe).put(2, 3);
        heap.floats("floats", 3).at(pe).put(2, 4f);
        heap.doubles("doubles", 3).at(pe).put(2, 5d);
        shmem.fence();
        flag.at(pe).put(0, 1);
      }
    }
    while (!flag.local().test(0, Compare.EQ, 1)) {
      Thread.yield();
    }
    assertThat(heap.names()).containsExactly("bytes", "doubles", "floats", "ints", "shorts");
    assertThat(
            List.of(
                heap.bytes("bytes", 3).local().get(2),
                heap.shorts("shorts", 3).local().get(2),
                heap.ints("ints", 3).local().get(2),
                heap.floats("floats", 3).local().get(2),
                heap.doubles("doubles", 3).local().get(2)))
        .isEqualTo(List.of((byte) 1, (short) 2, 3, 4f, 5d));
    assertThat(heap.size() - heap.available()).isEqualTo(64);
    flag.free();
    removeAll();
  }

  @Scenario
  public void namesAreTextAndAreComparedExactly() {
    List<String> names =
        List.of(
            "a",
            "A",
            "a ",
            "../a",
            "(cn=*)",
            "\0",
            "\r\n",
            "\u00e9",
            "e\u0301",
            "\uD83D\uDE00".repeat(256));
    for (int index = 0; index < names.size(); index++) {
      assertThat(heap.ints(names.get(index), index).length()).isEqualTo(index);
    }
    assertThat(heap.names()).containsExactlyInAnyOrderElementsOf(names);
    throwsBadArgument(() -> heap.lock("")).hasMessageContaining("1 to 256");
    throwsBadArgument(() -> heap.lock("x".repeat(257))).hasMessageContaining("not 257");
    throwsBadArgument(() -> heap.lock("\uD83D")).hasMessageContaining("surrogate");
    throwsBadArgument(() -> heap.ints("negative", -1));
    removeAll();
  }

  @Scenario
  public void anotherTypeOrLengthIsAnErrorThatGivesBoth() {
    SymmetricLongs array = heap.longs("array", 5);
    SymmetricLock lock = heap.lock("lock");
    throwsBadArgument(() -> heap.longs("array", 6))
        .hasMessageContaining("'array' stands for 5 longs, not for 6 longs");
    throwsBadArgument(() -> heap.doubles("array", 5))
        .hasMessageContaining("5 longs, not for 5 doubles");
    throwsBadArgument(() -> heap.lock("array")).hasMessageContaining("5 longs, not for a lock");
    throwsBadArgument(() -> heap.bytes("lock", 0)).hasMessageContaining("a lock, not for 0 bytes");
    for (Runnable collective : List.<Runnable>of(array::free, () -> array.resize(6), lock::free)) {
      throwsBadState(collective::run).hasMessageContaining("use heap().remove(name)");
    }
    removeAll();
  }

  @Scenario
  public void afterRemovalHandlesThrowEverywhereAndTheRoomIsZeroedForTheNext() {
    for (int round = 0; round < 3; round++) {
      SymmetricBytes whole = heap.bytes("whole", NAMED_BYTES);
      Bytes theirs = whole.at(next);
      MemorySegment segment = whole.local().segment();
      assertThat(segment.mismatch(MemorySegment.ofArray(new byte[(int) NAMED_BYTES])))
          .isEqualTo(-1);
      segment.fill((byte) 1);
      assertThatThrownBy(() -> heap.lock("more"))
          .isInstanceOf(HeapExhaustedException.class)
          .hasMessageContaining("raise memheap.named-size");
      shmem.barrierAll();
      assertThat(world.reduce(Reduction.SUM, heap.remove("whole") ? 1 : 0)).isOne();
      throwsBadState(() -> theirs.get(0))
          .hasMessageContaining("'whole'")
          .hasMessageContaining("it was removed");
      throwsBadState(() -> segment.get(JAVA_BYTE, 0));
    }
    assertThat(heap.names()).isEmpty();
  }

  @Scenario(pes = 2)
  public void putsThatRaceARemovalNeverReachTheNextObject() {
    for (int round = 0; round < 5; round++) {
      Longs target = heap.longs("old", 8).at(0);
      shmem.barrierAll();
      if (me == 0) {
        heap.longs("old", 8).local().waitUntil(0, Compare.NE, 0);
        heap.remove("old");
        heap.longs("new", 8);
      } else {
        throwsBadState(
            () -> {
              while (true) {
                target.put(0, 1);
                Thread.yield();
              }
            });
      }
      shmem.barrierAll();
      assertThat(heap.longs("new", 8).at(0).get(0)).isZero();
      removeAll();
    }
  }

  @Scenario
  public void aNamedLockExcludesAndCannotBeRemovedWhileItIsHeld() {
    inThreads(
        2,
        _ -> {
          for (int round = 0; round < 20; round++) {
            heap.lock("guard").lock();
            Longs count = heap.longs("count", 1).at(0);
            count.put(0, count.get(0) + 1);
            heap.lock("guard").unlock();
          }
        });
    shmem.barrierAll();
    assertThat(heap.longs("count", 1).at(0).get(0)).isEqualTo(40L * pes);
    SymmetricLock lock = heap.lock("guard");
    if (me == pes - 1) {
      lock.lock();
    }
    shmem.barrierAll();
    throwsBadState(() -> heap.remove("guard"))
        .hasMessageContaining("holds it or waits for it on PE " + (pes - 1));
    shmem.barrierAll();
    lock.lock();
    while (lock.isHeldByCurrentThread()) {
      lock.unlock();
    }
    removeAll();
    throwsBadState(lock::lock).hasMessage("the lock 'guard' was removed");
  }

  private void removeAll() {
    shmem.barrierAll();
    if (me == 0) {
      heap.names().forEach(name -> assertThat(heap.remove(name)).isTrue());
    }
    shmem.barrierAll();
    assertThat(heap.names()).isEmpty();
    shmem.barrierAll();
  }
}
