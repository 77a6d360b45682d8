package io.jshmem.consensus.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The logic, in memory and on one thread. A PE that is not polled is paused, or dead. */
@Timeout(60)
final class HostConsensusTest {
  private static final int PES = 3;
  private static final byte[] LARGE = new byte[(int) HostConsensus.SEGMENT_ROOM / 3];

  private final MemoryStore store = new MemoryStore();
  private final List<HostConsensus> ends = new ArrayList<>();
  private final List<DigestMachine> machines = new ArrayList<>();
  private long now;

  @BeforeEach
  void found() throws IOException {
    ends.clear();
    machines.clear();
    for (int pe = 0; pe < PES; pe++) {
      ends.add(HostConsensus.create(context(pe), store, () -> now));
    }
    for (HostConsensus end : ends) {
      machines.add(new DigestMachine(0, addresses()));
      end.start(machines.getLast());
    }
  }

  @Test
  void aRunningJobHasNoFileThatAKillCouldLeave() {
    append(0, 10);
    runUntilIdle(0, 1, 2);
    assertThat(store.named).isEmpty();
    assertAlike(10, 0, 1, 2);
  }

  @Test
  void aReaderThatWasPausedBrieflyNeedsNoSnapshot() {
    runUntilIdle(0, 1, 2);
    append(0, 20);
    assertThat(store.snapshots).isEmpty();
    runUntilIdle(0, 1, 2);
    assertAlike(20, 0, 1, 2);
    assertThat(machines.get(2).restores).isZero();
    assertThat(store.named).isEmpty();
  }

  @Test
  void theLogStaysBoundedWhileAReaderIsPausedAndThatGoesOnAloneFromASnapshot() {
    runUntilIdle(0, 1, 2);
    for (int round = 0; round < 40; round++) {
      append(round % 2, 5);
      assertThat(store.named).hasSizeLessThanOrEqualTo(Retention.LEAST_SEGMENTS + 1);
      assertThat(store.snapshots).hasSizeLessThanOrEqualTo(2);
    }
    runUntilIdle(2);
    assertAlike(200, 1, 2);
    assertThat(machines.get(2).restores).isOne();
    runUntilIdle(0, 1, 2);
    assertThat(store.named).isEmpty();
    assertThat(store.snapshots).isEmpty();
  }

  @Test
  void aPeThatIsPausedInTheMiddleOfASnapshotHoldsNoJoinerUp() {
    machines.forEach(machine -> machine.snapshotBytes = 12 << 20);
    append(0, 1);
    runUntilIdle(0, 1, 2);
    rejoin();
    while (store.snapshots.isEmpty()) {
      now += 20_000_000;
      ends.get(2).poll();
      ends.get(0).poll();
    }
    for (int round = 0; round < 3; round++) {
      append(1, 1);
      runUntilIdle(1, 2);
    }
    assertAlike(4, 1, 2);
  }

  @Test
  void aPeThatWasPausedGoesOnAloneAfterTheOthersHaveClosedOrDied() {
    append(0, 10);
    assertThat(ends.get(0).handOver()).isTrue();
    ends.get(0).close();
    append(2, 10);
    assertThat(machines.get(2).index).isEqualTo(20);
  }

  @Test
  void aJoinerGetsASnapshotFromAnyOneRunningMember() {
    append(0, 1);
    runUntilIdle(0, 1, 2);
    rejoin();
    runUntilIdle(1, 2);
    append(2, 1);
    runUntilIdle(1);
    assertAlike(2, 1, 2);
  }

  @Test
  void commandsAndSnapshotsMayBeLargerThanASegment() {
    machines.forEach(machine -> machine.snapshotBytes = 20 << 20);
    runUntilIdle(0, 1, 2);
    for (int i = 0; i < 2; i++) {
      ends.get(0).propose(new byte[30 << 20]);
      runUntilIdle(0, 1);
    }
    runUntilIdle(2);
    assertAlike(2, 0, 1, 2);
  }

  @Test
  void theLogGoesOnWhenThereIsRoomAgain() {
    append(0, 2);
    store.isFull = true;
    ends.get(0).propose(LARGE);
    runUntilIdle(0);
    assertThat(ends.get(0).leaderChanges()).isOne();
    store.isFull = false;
    append(0, 1);
    runUntilIdle(1, 2);
    assertAlike(3, 0, 1, 2);
  }

  @Test
  void aPeDoesNotLeaveUntilARemovedSegmentThatAnotherNeedsIsBack() {
    runUntilIdle(0, 1, 2);
    append(0, 10);
    store.named.clear();
    assertThat(ends.get(0).handOver()).isFalse();
    runUntilIdle(0);
    assertThat(ends.get(0).handOver()).isTrue();
    ends.get(0).close();
    runUntilIdle(1);
    assertAlike(10, 0, 1);
  }

  @Test
  void nothingIsLeftThoughSomeCloseFarBehind() {
    append(0, 10);
    ends.forEach(HostConsensus::close);
    assertThat(store.named).isEmpty();
    assertThat(store.requested).isFalse();
  }

  @Test
  void aNewJobRemovesWhatAKilledOneLeft() throws IOException {
    append(0, 10);
    found();
    runUntilIdle(0, 1, 2);
    assertAlike(0, 0, 1, 2);
    assertThat(store.named).isEmpty();
  }

  @Test
  void allAgreeWhereverPesArePausedAndWheneverNamesAreRemoved() throws IOException {
    for (int seed = 0; seed < 20; seed++) {
      found();
      SplittableRandom random = new SplittableRandom(seed);
      Map<Long, Long> digests = new HashMap<>();
      BitSet paused = new BitSet();
      store.beforeCall =
          () -> {
            for (int steps = random.nextInt(-12, 12); steps > 0; steps--) {
              step(random, paused, digests);
            }
          };
      for (int steps = 0; steps < 100; steps++) {
        step(random, paused, digests);
      }
      store.beforeCall = () -> {};
      runUntilIdle(0, 1, 2);
      long before = machines.get(0).index;
      IntStream.range(0, PES).forEach(pe -> append(pe, 1));
      runUntilIdle(0, 1, 2);
      assertAlike(before + PES, 0, 1, 2);
      assertThat(store.named).as("seed %d", seed).isEmpty();
    }
  }

  private void step(SplittableRandom random, BitSet paused, Map<Long, Long> digests) {
    int pe = random.nextInt(PES);
    if (paused.get(pe)) {
      return;
    }
    paused.set(pe);
    now += random.nextLong(60_000_000);
    switch (random.nextInt(20)) {
      case 0 -> store.named.clear();
      case 1, 2, 3, 4, 5 -> ends.get(pe).propose(new byte[random.nextInt(LARGE.length)]);
      default -> ends.get(pe).poll();
    }
    DigestMachine machine = machines.get(pe);
    assertThat(digests.computeIfAbsent(machine.index, _ -> machine.digest))
        .isEqualTo(machine.digest);
    paused.clear(pe);
  }

  /** Replaces PE 2 by one that has no state. */
  private void rejoin() {
    ends.set(2, new HostConsensus(context(2), store, () -> now, List.of(ends.get(0).address())));
    machines.set(2, new DigestMachine(-1, addresses()));
    ends.get(2).start(machines.get(2));
  }

  private void append(int pe, int commands) {
    runUntilIdle(pe);
    for (int i = 0; i < commands; i++) {
      ends.get(pe).propose(LARGE);
      runUntilIdle(pe);
    }
  }

  private void runUntilIdle(int... pes) {
    for (int round = 0; round < 40; round++) {
      now += 20_000_000;
      IntStream.of(pes).forEach(pe -> ends.get(pe).poll());
    }
  }

  private void assertAlike(long index, int... pes) {
    for (int pe : pes) {
      assertThat(machines.get(pe).index).as("the index of PE %d", pe).isEqualTo(index);
      assertThat(machines.get(pe).digest).isEqualTo(machines.get(pes[0]).digest);
    }
  }

  private List<String> addresses() {
    return ends.stream().map(HostConsensus::address).toList();
  }

  private static TestContext context(int pe) {
    return new TestContext(pe, PES, Path.of("unused"));
  }
}
