package io.jshmem.itests.scenarios;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Compare;
import io.jshmem.Context;
import io.jshmem.Longs;
import io.jshmem.Shmem;
import io.jshmem.Signal;
import io.jshmem.SymmetricBytes;
import io.jshmem.SymmetricInts;
import io.jshmem.SymmetricLongs;
import io.jshmem.Team;
import io.jshmem.Watch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** One-sided access beyond the element types: ordering, signals, waiting and contexts. */
public final class AccessScenarios extends Scenarios {
  @Scenario
  void fenceOrdersPutsBeforeAFlag() {
    SymmetricLongs data = heap.longs(8);
    SymmetricLongs flags = heap.longs(2);
    for (long round = 1; round <= 300; round++) {
      for (int i = 0; i < 8; i++) {
        data.at(next).put(i, round);
      }
      shmem.fence();
      flags.at(next).put(0, round);
      flags.local().waitUntil(0, Compare.EQ, round);
      assertThat(data.local().watch(0, 8, Compare.EQ, round).testAll()).isTrue();
      flags.at(previous).signal(1, Signal.SET, round);
      flags.local().waitUntil(1, Compare.EQ, round);
    }
    data.free();
    flags.free();
  }

  @Scenario
  void quietCompletesPutsForThirdParties() {
    SymmetricLongs data = heap.longs(pes);
    for (long round = 1; round <= 100; round++) {
      data.at(0).put(me, round);
      if (round % 2 == 0) {
        shmem.quiet();
      } else {
        shmem.quiet(0);
      }
      world.sync();
      assertThat(data.at(0).get(next)).isEqualTo(round);
      world.sync();
    }
    throwsBadArgument(() -> shmem.quiet(pes));
    data.free();
  }

  @Scenario
  void aSignalVouchesForItsPayload() {
    SymmetricBytes data = heap.bytes(5000L * pes);
    SymmetricLongs signals = heap.longs(2);
    MemorySegment payload = MemorySegment.ofArray(noise(me, 5000));
    data.at(0).startPutSignal(5000L * me, payload, signals, 0, Signal.ADD, 1);
    if (me == 0) {
      signals.local().waitUntil(0, Compare.EQ, pes);
      for (int pe = 0; pe < pes; pe++) {
        assertThat(data.local().segment().asSlice(5000L * pe, 5000).toArray(JAVA_BYTE))
            .isEqualTo(noise(pe, 5000));
      }
    }
    shmem.barrierAll();
    throwsOutOfBounds(() -> data.at(next).putSignal(0, payload, signals, 2, Signal.SET, 1));
    data.at(next).putSignal(0, longs(), signals, 1, Signal.SET, me + 10);
    assertThat(signals.local().waitUntil(1, Compare.NE, 0)).isEqualTo(previous + 10);
    assertThat(signals.local().atomicFetch(1)).isEqualTo(previous + 10);
    data.free();
    signals.free();
  }

  @Scenario
  void aPutArrivesEvenIfItsSourceIsClosedOrRemovedBeforeTheQuiet() {
    int bytes = 100_000;
    SymmetricBytes data = heap.bytes(bytes);
    SymmetricLongs signals = heap.longs(2);
    try (Arena arena = Arena.ofShared()) {
      MemorySegment source = arena.allocateFrom(JAVA_BYTE, noise(me, bytes));
      data.at(next).startPutSignal(0, source, signals, 0, Signal.SET, 1);
    }
    signals.local().waitUntil(0, Compare.EQ, 1);
    assertThat(data.local().segment().toArray(JAVA_BYTE)).isEqualTo(noise(previous, bytes));
    shmem.barrierAll();

    String name = "source of " + me;
    MemorySegment source = heap.bytes(name, bytes).local().segment().fill((byte) (me + 1));
    data.at(next).startPutSignal(0, source, signals, 1, Signal.SET, 1);
    assertThat(heap.remove(name)).isTrue();
    signals.local().waitUntil(1, Compare.EQ, 1);
    assertThat(data.local().segment().toArray(JAVA_BYTE)).containsOnly(previous + 1);
    data.free();
    signals.free();
  }

  @Scenario
  void segmentsOfEveryKindAreTakenOrRefused() {
    SymmetricLongs array = heap.longs(2);
    Longs part = array.at(next);
    MemorySegment dead;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment unaligned = arena.allocate(17).asSlice(1).copyFrom(longs(5, 6));
      part.put(0, unaligned.asReadOnly());
      shmem.quiet();
      part.get(0, unaligned.fill((byte) 0));
      assertThat(unaligned.mismatch(longs(5, 6))).isEqualTo(-1);
      throwsBadArgument(() -> part.startPut(0, unaligned)).hasMessageContaining("confined");
      throwsBadArgument(() -> part.startGet(0, unaligned));
      throwsBadArgument(() -> part.get(0, unaligned.asReadOnly()));
      throwsBadArgument(() -> part.put(0, unaligned.asSlice(0, 12)))
          .hasMessageContaining("whole number of longs");
      dead = unaligned;
    }
    throwsBadState(() -> part.put(0, dead));
    array.free();
  }

  @Scenario
  void aMappedPartIsThePeersMemory() {
    SymmetricLongs array = heap.longs(1);
    Optional<MemorySegment> mapped = array.at(next).mapped();
    assertThat(mapped.isPresent())
        .isEqualTo(next == me || shmem.components().transportTo(next).equals("shm"));
    mapped.ifPresent(segment -> segment.set(JAVA_LONG, 0, me + 1));
    shmem.barrierAll();
    assertThat(array.local().get(0)).isEqualTo(mapped.isPresent() ? previous + 1 : 0);
    array.free();
  }

  @Scenario
  void aWatchReportsAllAnyAndSome() {
    SymmetricInts flags = heap.ints(pes + 1);
    Watch watch = flags.local().watch(1, pes, Compare.GT, 0);
    assertThat(watch.testAny()).isEmpty();
    assertThat(watch.testSome()).isEmpty();
    assertThat(watch.awaitAll(Duration.ofMillis(2))).isFalse();
    assertThat(watch.awaitAny(Duration.ofMillis(2))).isEmpty();
    assertThat(watch.awaitSome(Duration.ofMillis(2))).isEmpty();
    shmem.barrierAll();
    IntStream.range(0, pes).forEach(pe -> flags.at(pe).atomicSet(1 + me, me + 1));
    boolean[] seen = new boolean[pes];
    Watch rest = watch.excluding(seen);
    seen[rest.awaitAny().orElseThrow()] = true;
    for (int[] found = rest.awaitSome(); found.length > 0; found = rest.awaitSome()) {
      Arrays.stream(found).forEach(pe -> seen[pe] = !seen[pe]);
    }
    assertThat(seen).containsOnly(true);
    assertThat(rest.testAll()).isTrue();
    assertThat(rest.awaitAny()).isEmpty();
    watch.awaitAll();
    Watch vector =
        flags
            .local()
            .watch(
                1,
                Compare.EQ,
                IntStream.range(0, pes).map(pe -> pe % 2 == 0 ? pe + 1 : 0).toArray());
    assertThat(vector.testSome())
        .isEqualTo(IntStream.range(0, pes).filter(pe -> pe % 2 == 0).toArray());
    assertThat(IntStream.range(0, pes).map(_ -> watch.awaitAny().orElseThrow()).distinct())
        .hasSize(pes);
    assertThat(flags.local().watch(pes + 1, 0, Compare.EQ, 1).awaitSome()).isEmpty();
    throwsOutOfBounds(() -> flags.local().watch(1, pes + 1, Compare.EQ, 0));
    throwsBadArgument(() -> watch.excluding(new boolean[pes + 1]));
    flags.free();
  }

  @Scenario
  void aWaitEndsAtAnInterruptOrItsTimeOut() {
    SymmetricLongs flag = heap.longs(1);
    long start = System.nanoTime();
    assertThat(flag.local().waitUntil(0, Compare.EQ, 1, Duration.ofMillis(20))).isFalse();
    assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(20_000_000);
    endsAtInterrupt(() -> flag.local().waitUntil(0, Compare.EQ, 1));
    endsAtInterrupt(
        () -> flag.local().watch(0, 1, Compare.EQ, 1).awaitAny(Duration.ofSeconds(Long.MAX_VALUE)));
    Thread.currentThread().interrupt();
    flag.free();
    heap.longs(100_000).free();
    assertThat(Thread.interrupted()).as("a collective keeps the flag").isTrue();
  }

  @Scenario
  void manySleepersAreEachWokenByAPlainPut() {
    int count = 200;
    SymmetricLongs flags = heap.longs(count);
    List<Running<Long>> waiters =
        IntStream.range(0, count)
            .mapToObj(i -> inThread(i % 20 != 0, () -> flags.local().waitUntil(i, Compare.NE, 0)))
            .toList();
    waiters.forEach(Running::asleep);
    shmem.barrierAll();
    // The first is likely the driver, whose duty must then be handed on.
    IntStream.range(0, count).forEach(i -> flags.at(next).put(i, i + 1));
    assertThat(waiters.stream().mapToLong(Running::result).sum())
        .isEqualTo(count * (count + 1) / 2);
    flags.free();
  }

  @Scenario
  void aContextUsesItsTeamsNumbersUntilItIsClosed() {
    SymmetricLongs array = heap.longs(3);
    Team reversed = world.splitStrided(pes - 1, -1, pes).orElseThrow();
    Context context = reversed.newContext();
    assertThat(context.team()).isSameAs(reversed);
    Longs part = array.on(context).at(me);
    context.batch(() -> part.put(0, me));
    context.fence();
    part.putSignal(1, longs(7), array.on(context), 2, Signal.ADD, 1);
    context.quiet(me);
    assertThat(array.on(shmem).at(pes - 1 - me).get(0)).isEqualTo(me);
    array.on(context).local().waitUntil(2, Compare.EQ, 1);
    assertThat(array.local().get(1)).isEqualTo(7);
    world.sync();
    part.add(1, 1);
    context.quiet();
    assertThat(part.get(1)).isEqualTo(8);
    context.close();
    throwsBadState(() -> part.get(0));
    throwsBadState(context::quiet);
    throwsBadState(() -> array.on(context));
    Context orphan = reversed.newContext();
    reversed.destroy();
    throwsBadState(orphan::fence);
    array.free();
  }

  @Scenario
  void theJobDescribesItself() {
    assertThat(Shmem.isInitialized()).isTrue();
    assertThat(Shmem.specificationVersion()).isEqualTo("1.6");
    assertThat(Shmem.libraryVersion()).matches("jshmem \\d+\\.\\d+\\.\\d+");
    assertThat(IntStream.rangeClosed(-1, pes).filter(shmem::isAccessible).count()).isEqualTo(pes);
    for (String framework : List.of("atomic", "lock", "memheap", "spml")) {
      assertThat(shmem.components().selected(framework))
          .matches(System.getProperty("jshmem." + framework, "hardware|queue|bestfit|shm"));
    }
    throwsBadArgument(() -> shmem.components().selected("btl")).hasMessageContaining("memheap");
    try (Shmem nested = Shmem.init()) {
      assertThat(nested.myPe()).isEqualTo(me);
    }
    assertThat(shmem.team()).isSameAs(world);
  }

  @Scenario
  void aLargePutMayOverlapItsSource() {
    int length = 9 << 20;
    byte[] expected = noise(me, length);
    SymmetricBytes array = heap.bytes(length + 64L);
    array.local().put(0, MemorySegment.ofArray(expected));
    MemorySegment own = array.local().segment();
    array.local().put(64, own.asSlice(0, length));
    assertThat(own.asSlice(64).mismatch(MemorySegment.ofArray(expected))).isEqualTo(-1);
    array.local().get(64, own.asSlice(0, length));
    assertThat(own.asSlice(0, length).mismatch(MemorySegment.ofArray(expected))).isEqualTo(-1);
    array.free();
  }
}
