package io.jshmem.itests.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Compare;
import io.jshmem.HeapExhaustedException;
import io.jshmem.Longs;
import io.jshmem.ShmemException;
import io.jshmem.SymmetricBytes;
import io.jshmem.SymmetricLongs;
import io.jshmem.SymmetricShorts;
import io.jshmem.Watch;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.LongStream;

/** The symmetric heap, under whichever allocator. */
public final class HeapScenarios extends Scenarios {
  @Scenario
  void theProgramGetsAllOfTheHeap() {
    SymmetricBytes all = heap.bytes(heap.size());
    assertThat(heap.available()).isZero();
    all.at(next).put(all.length() - 1, (byte) 7);
    shmem.barrierAll();
    assertThat(all.local().get(all.length() - 1)).isEqualTo((byte) 7);
    all.free();
  }

  @Scenario
  void reusedMemoryIsZeroed() {
    for (int round = 0; round < 2; round++) {
      SymmetricBytes array = heap.bytes(200_001);
      assertThat(array.local().segment().mismatch(MemorySegment.ofArray(new byte[200_001])))
          .isEqualTo(-1);
      array.local().segment().fill((byte) -1);
      array.free();
    }
  }

  @Scenario
  void arraysAreAlignedAsAsked() {
    SymmetricBytes odd = heap.bytes(1);
    for (long alignment = 1; alignment <= 4096; alignment *= 2) {
      SymmetricShorts array = heap.aligned(alignment).shorts(3).resize(5000);
      assertThat(array.local().segment().address() % Math.max(64, alignment)).isZero();
      array.free();
    }
    LongStream.of(0, -8, 24, 8192, Long.MIN_VALUE)
        .forEach(bad -> throwsBadArgument(() -> heap.aligned(bad)));
    odd.free();
  }

  @Scenario
  void anEmptyArrayIsLegal() {
    SymmetricLongs empty = heap.longs(0);
    empty.at(next).put(0, longs());
    assertThat(empty.local().segment().byteSize()).isZero();
    throwsOutOfBounds(() -> empty.at(next).get(0));
    empty.free();
    throwsBadArgument(() -> heap.longs(-1));
  }

  @Scenario
  void resizeKeepsTheElementsAndZeroesTheRest() {
    SymmetricLongs first = heap.longs(3);
    first.at(next).put(0, longs(me, 2, 3));
    Longs oldView = first.at(next);
    SymmetricLongs shrunk = first.resize(2);
    SymmetricLongs grown = shrunk.resize(100);
    SymmetricLongs obstacle = heap.longs(100_000);
    SymmetricLongs moved = grown.resize(200_000);
    assertThat(moved.at(next).get(0)).isEqualTo(me);
    assertThat(LongStream.range(1, 200_000).map(moved.local()::get).sum()).isEqualTo(2);
    throwsBadState(() -> oldView.get(0)).hasMessageContaining("resized");
    throwsBadState(shrunk::free);
    moved.free();
    obstacle.free();
  }

  @Scenario
  void anArrayCanGrowToFillTheHeap() {
    SymmetricBytes half = heap.bytes(heap.size()).resize(heap.size() / 2 + 64);
    SymmetricBytes all = half.resize(heap.size());
    assertThat(all.length()).isEqualTo(heap.size());
    all.free();
  }

  @Scenario
  void runningOutTellsEveryPeAndLeavesAllIntact() {
    SymmetricLongs kept = heap.longs(8);
    kept.local().put(0, 42);
    assertThatThrownBy(() -> heap.bytes(heap.size()))
        .isInstanceOf(HeapExhaustedException.class)
        .hasMessageContainingAll(
            heap.size() + " bytes", (heap.size() - 64) + " bytes", "memheap.size");
    assertThatThrownBy(() -> heap.longs(Long.MAX_VALUE)).isInstanceOf(HeapExhaustedException.class);
    assertThatThrownBy(() -> kept.resize(heap.size())).isInstanceOf(HeapExhaustedException.class);
    assertThatThrownBy(() -> kept.resize(Long.MAX_VALUE))
        .isInstanceOf(HeapExhaustedException.class);
    assertThat(kept.at(next).get(0)).isEqualTo(42);
    kept.free();
  }

  @Scenario(pes = 2)
  void differentRequestsGiveAnErrorWithBoth() {
    assertThatThrownBy(() -> heap.longs(me == 1 ? 777 : 555))
        .isInstanceOf(ShmemException.class)
        .hasMessage(
            "PE 1 asked for 777 longs but PE 0 for 555; every PE must make the same allocations in the same order");
    assertThatThrownBy(() -> (me == 1 ? heap.ints(2) : heap.longs(1)).free())
        .hasMessageContainingAll("2 ints", "1 longs");
    assertThatThrownBy(() -> heap.longs(me == 1 ? -1 : 1)).hasMessageContaining("-1 longs");
    SymmetricLongs one = heap.longs(1);
    SymmetricLongs other = heap.longs(1);
    assertThatThrownBy(() -> (me == 1 ? one : other).free())
        .isInstanceOf(ShmemException.class)
        .hasMessageContaining("free");
    one.free();
    other.free();
  }

  @Scenario
  void everyViewThrowsAfterFree() {
    SymmetricLongs array = heap.longs(1);
    Longs used = array.at(next);
    used.fetchAdd(0, 1);
    MemorySegment segment = array.local().segment();
    Watch watch = array.local().watch(0, 1, Compare.EQ, 0);
    array.free();
    SymmetricLongs successor = heap.longs(1);
    throwsBadState(() -> used.put(0, 1));
    throwsBadState(() -> used.fetchAdd(0, 1));
    throwsBadState(() -> array.at(previous).get(0, longs(0)));
    throwsBadState(() -> array.local().waitUntil(0, Compare.EQ, 5));
    throwsBadState(() -> segment.fill((byte) 1));
    throwsBadState(watch::testAny);
    throwsBadState(array::free);
    shmem.barrierAll();
    assertThat(successor.local().get(0)).isZero();
    successor.free();
  }

  @Scenario
  void freeEndsAWaitOnAnotherThread() {
    SymmetricLongs array = heap.longs(1);
    Running<?> waiter =
        inThread(true, () -> throwsBadState(() -> array.local().waitUntil(0, Compare.EQ, 1)))
            .asleep();
    array.free();
    waiter.result();
  }

  @Scenario
  void freeThrowsEverywhereWhileIoPinsTheMemory() throws IOException {
    SymmetricBytes array = heap.bytes(8);
    java.nio.channels.Pipe pipe = java.nio.channels.Pipe.open();
    try (var source = pipe.source();
        var sink = pipe.sink()) {
      Running<Integer> reader =
          me > 0
              ? null
              : inThread(false, () -> source.read(array.local().segment().asByteBuffer()));
      while (reader != null
          && Arrays.stream(reader.thread().getStackTrace())
              .noneMatch(frame -> frame.getMethodName().equals("read0"))) {
        Thread.yield();
      }
      throwsBadState(array::free).hasMessageContaining("I/O on PE 0");
      assertThat(heap.available()).isLessThan(heap.size());
      if (reader != null) {
        sink.write(ByteBuffer.wrap(new byte[] {5}));
        assertThat(reader.result()).isOne();
      }
    }
    shmem.barrierAll();
    assertThat(array.at(0).get(0)).isEqualTo((byte) 5);
    array.free();
  }
}
