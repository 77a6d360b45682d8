package io.jshmem.names;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.control.Command;
import io.jshmem.control.Member;
import io.jshmem.names.Outcome.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The table and the drivers of a whole job, in memory. */
final class NameTableTest {
  private static final Duration LONG = Duration.ofSeconds(5);
  private static final Entry WHOLE = Entry.wanted("whole", EntryType.BYTE, FakeJob.NAMED_BYTES);

  @Test
  void aCreationZeroesEveryPartAndAJobWithoutAStoreStartsWithNoEntry() {
    FakeJob job = FakeJob.withoutStore("aabb");
    assertThat(job.log).isEmpty();
    Entry array = job.create(1, array("a"));
    assertThat(job.pes).allSatisfy(pe -> assertThat(pe.partOf(array)).containsOnly(0));
    assertThat(job.pes).allSatisfy(pe -> assertThat(pe.shown).containsOnlyKeys("a"));
    assertThat(job.pes).extracting(pe -> pe.zeroings).containsExactly(0, 1, 1, 1);
  }

  @Test
  void pesThatAskForOneNameTogetherNeedRoomForItOnce() {
    FakeJob job = FakeJob.withoutStore("aaa");
    var outcomes = job.pes.stream().map(pe -> pe.driver.create(WHOLE)).toList();
    assertThat(outcomes.stream().map(outcome -> job.await(outcome).status()))
        .containsExactly(Status.DONE, Status.NOTHING, Status.NOTHING);
    assertThat(job.await(job.pe(1).driver.create(array("more"))).status())
        .isEqualTo(Status.NO_ROOM);
  }

  @Test
  void aPausedPeOfTheSameHostHoldsUpNoCreationAndZeroesNothingLate() {
    FakeJob job = FakeJob.withoutStore("aaa");
    job.pe(2).isPaused = true;
    Entry array = job.create(0, array("a"));
    job.pe(2).fill(array, 7);
    job.pe(2).isPaused = false;
    job.runUntilIdle();
    assertThat(job.pe(2).shown).containsOnlyKeys("a");
    assertThat(job.pe(2).partOf(array)).containsOnly(7);
  }

  @Test
  void withAStoreAPausedPeIsWaitedForOnceAndAgainAfterItHasWoken() {
    FakeJob job = FakeJob.withStore("aaa");
    job.pe(2).isPaused = true;
    var first = job.pe(0).driver.create(array("a"));
    job.pass(LONG);
    assertThat(job.await(first).status()).isEqualTo(Status.DONE);
    job.create(1, array("b"));
    job.pe(2).isPaused = false;
    job.runUntilIdle();
    assertThat(job.pe(2).journal).isEqualTo(job.pe(0).journal);
    job.pe(2).isJournalFull = true;
    assertThat(job.await(job.pe(0).driver.create(array("c"))).status()).isEqualTo(Status.FAILED);
  }

  @Test
  void aPausedProposerIsOvertakenAndKeepsItsRangeUntilItHasZeroed() {
    FakeJob job = FakeJob.withoutStore("aa");
    job.pe(0).isWorkerPaused = true;
    var slow = job.pe(0).driver.create(array("a"));
    job.runUntilIdle();
    var quick = job.pe(1).driver.create(array("a"));
    job.pass(LONG);
    assertThat(job.await(quick).status()).isEqualTo(Status.DONE);
    job.create(1, array("b"));
    job.pes.forEach(pe -> job.table.entries().forEach(array -> pe.fill(array, 7)));
    job.pe(0).isWorkerPaused = false;
    assertThat(job.await(slow).status()).isEqualTo(Status.NOTHING);
    job.pes.forEach(
        pe -> job.table.entries().forEach(array -> assertThat(pe.partOf(array)).containsOnly(7)));
    assertNothingLeaks(job);
  }

  @Test
  void theRangeOfAnExpelledProposerIsFreeOnlyOnceItHasRejoined() {
    FakeJob job = FakeJob.withoutStore("abc");
    job.pe(2).isWorkerPaused = true;
    var _ = job.pe(2).driver.create(WHOLE);
    job.runUntilIdle();
    job.expel(2);
    assertThat(job.await(job.pe(0).driver.create(WHOLE)).status()).isEqualTo(Status.NO_ROOM);
    job.invite(2);
    job.admit(2, RecoveredState.withoutStore(false));
    job.create(0, WHOLE);
  }

  @Test
  void theRangeOfAProposerThatHasEndedIsFreeAtOnce() {
    FakeJob job = FakeJob.withoutStore("aaa");
    job.pe(2).isWorkerPaused = true;
    var _ = job.pe(2).driver.create(WHOLE);
    job.runUntilIdle();
    job.kill(2);
    job.create(0, WHOLE);
  }

  @Test
  void aFullFolderOrJournalOnAnyPeRefusesAndChangesNothing() {
    FakeJob job = FakeJob.withStore("aab");
    job.create(0, array("a"));
    for (FakePe pe : job.pes) {
      pe.isFolderFull = true;
      assertThat(job.await(job.pe(0).driver.create(array("b"))).status())
          .isEqualTo(Status.FOLDER_FULL);
      pe.isFolderFull = false;
      pe.isJournalFull = true;
      assertThat(job.await(job.pe(0).driver.create(array("b"))).message())
          .contains("cannot record");
      assertThat(job.await(job.pe(0).driver.remove("a")).message()).contains("cannot record");
      pe.isJournalFull = false;
    }
    assertThat(job.pes).allSatisfy(pe -> assertThat(pe.journal).hasSize(1));
    assertThat(job.pes).allSatisfy(pe -> assertThat(pe.retired).isEmpty());
    assertNothingLeaks(job);
  }

  @Test
  void aJournalThatFailsAfterItsTrialShowsNothingRefusesAForceAndCatchesUp() {
    FakeJob job = FakeJob.withStore("aa");
    job.pe(1).failsAfterTrial = true;
    var creation = job.pe(1).driver.create(array("a"));
    job.pass(LONG);
    var force = job.pe(0).driver.force();
    job.pass(LONG);
    assertThat(job.await(creation).status()).isEqualTo(Status.BEHIND);
    assertThat(job.await(force).message()).contains("PE 1 cannot record");
    assertThat(job.pe(1).shown).isEmpty();
    job.pe(1).failsAfterTrial = false;
    job.pass(LONG);
    assertThat(job.await(job.pe(0).driver.force()).status()).isEqualTo(Status.DONE);
    assertThat(job.pes).extracting(pe -> pe.forcedVersion).containsOnly(job.table.version());
  }

  @Test
  void aRemovalWaitsForEveryMemberAndHoldsUpNoOtherName() {
    FakeJob job = FakeJob.withoutStore("aaa");
    Entry array = job.create(0, array("a"));
    job.pe(2).isPaused = true;
    var removal = job.pe(0).driver.remove("a");
    job.pass(LONG);
    assertThat(removal).isNotDone();
    assertThat(job.create(1, array("b")).offset()).isNotEqualTo(array.offset());
    job.pe(2).isPaused = false;
    assertThat(job.await(removal).status()).isEqualTo(Status.DONE);
    assertThat(job.await(job.pe(1).driver.remove("a")).status()).isEqualTo(Status.NOTHING);
    assertNothingLeaks(job);
  }

  @Test
  void aRemovalThatOneMemberRefusesLetsEveryHandleWorkAgain() {
    FakeJob job = FakeJob.withoutStore("abc");
    job.create(0, lock("l"));
    job.pe(2).inUse.add("l");
    assertThat(job.await(job.pe(0).driver.remove("l")).status()).isEqualTo(Status.IN_USE);
    assertThat(job.pes).allSatisfy(pe -> assertThat(pe.retired).isEmpty());
    assertThat(job.pes).allSatisfy(pe -> assertThat(pe.shown).containsOnlyKeys("l"));
  }

  @Test
  void namesStayWhileAPeRejoinsAndItZeroesItsPartOfWhatWasUnderWay() {
    FakeJob job = FakeJob.withoutStore("aaa");
    job.create(0, array("old"));
    job.kill(2);
    job.invite(2);
    var creation = job.pe(0).driver.create(array("new"));
    var removal = job.pe(1).driver.remove("old");
    assertThat(job.await(job.pe(0).driver.reserveTokens(FakeJob.WALL_CLOCK)).value()).isPositive();
    assertThat(job.table.entries()).extracting(Entry::name).containsExactly("old");
    job.admit(2, RecoveredState.withoutStore(true));
    assertThat(List.of(job.await(creation), job.await(removal)))
        .extracting(Outcome::status)
        .containsOnly(Status.DONE);
    assertThat(job.pe(2).shown).containsOnlyKeys("new");
    assertThat(job.pe(2).partOf(job.table.entries().getFirst())).containsOnly(0);
  }

  @Test
  void aPeThatBringsNothingHasLostWhatItHadUntilThatIsReset() {
    FakeJob job = FakeJob.withoutStore("abc");
    Entry had = job.create(0, array("had"));
    job.kill(1);
    Entry missed = job.create(0, array("missed"));
    job.invite(1);
    job.admit(1, RecoveredState.withoutStore(false));
    assertThat(job.pes).allMatch(pe -> pe.table.isLost(had.serial(), 1));
    assertThat(job.pes).noneMatch(pe -> pe.table.isLost(missed.serial(), 1));
    job.pe(0).fill(had, 7);
    var _ = job.await(job.pe(2).driver.reset("had"));
    assertThat(job.pes).noneMatch(pe -> pe.table.isLost(had.serial(), 1));
    assertThat(job.pe(1).partOf(had)).containsOnly(0);
    assertThat(job.pe(0).partOf(had)).containsOnly(7);
  }

  @Test
  void aLockMovesOnceItsHomeIsFencedAndLeavesTheHostOfOneThatMayStillRun() {
    FakeJob job = FakeJob.withoutStore("aabc");
    List<Entry> locks = IntStream.range(0, 12).mapToObj(n -> job.create(1, lock("l" + n))).toList();
    job.expel(0);
    job.runUntilIdle();
    assertThat(job.pe(1).homes).containsEntry(locks.getFirst().serial(), new Home(job.pe(0).id, 0));
    job.fence();
    assertThat(job.pe(1).homes).isEqualTo(job.pe(2).homes).isEqualTo(job.table.homes());
    assertThat(job.table.homes().values().stream().filter(home -> home.epoch() == 1))
        .hasSize(3)
        .allMatch(home -> home.member().pe() >= 2);
    assertThat(job.table.homes().values()).noneMatch(home -> home.member().pe() == 0);
  }

  @Test
  void aLockAvoidsTheHostOfAnExpelledPeThatWasNotItsHome() {
    FakeJob job = FakeJob.withoutStore("aabcd");
    IntStream.range(0, 15).forEach(n -> job.create(1, lock("l" + n)));
    job.expel(0);
    job.fence();
    job.kill(4);
    job.fence();
    assertThat(job.table.homes().values().stream().filter(home -> home.epoch() > 0))
        .hasSize(6)
        .allMatch(home -> List.of(2, 3).contains(home.member().pe()));
  }

  @Test
  void aLockMovesWithinItsHostIfThereIsNoOther() {
    FakeJob job = FakeJob.withoutStore("aaa");
    job.create(1, lock("l"));
    // On one host, silence expels nobody; a broken link does.
    job.pe(1).submit(new Command.Suspect(List.of(), List.of(job.pe(0).id)));
    job.pe(0).submit(new Command.Arbitrate(job.pe(1).id));
    assertThat(job.state.memberTable().get(0).status()).isEqualTo(Member.Status.EXPELLED);
    job.fence();
    assertThat(job.pe(1).homes.values()).singleElement().matches(home -> home.member().pe() > 0);
  }

  @Test
  void tokensRiseAcrossARestartWhoseClockIsBehind() {
    FakeJob job = FakeJob.withStore("ab");
    long first = job.await(job.pe(0).driver.reserveTokens(0)).value();
    long second = job.await(job.pe(1).driver.reserveTokens(0)).value();
    assertThat(first).isGreaterThan(FakeJob.WALL_CLOCK);
    assertThat(second - first).isGreaterThanOrEqualTo(1 << 24);
    FakeJob next = FakeJob.fromStore("ab", List.of(), job.pe(1).forcedVersion, 0);
    assertThat(next.await(next.pe(0).driver.reserveTokens(0)).value() - second)
        .isGreaterThanOrEqualTo(1 << 24);
  }

  @Test
  void survivorsOutrankWhatOnlyAFailedPeHad() {
    FakeJob lost = FakeJob.withStore("ab");
    FakeJob survivors = FakeJob.withStore("ab");
    Stream.of(lost, survivors).forEach(job -> job.create(0, array("a")));
    var _ = lost.await(lost.pe(1).driver.reserveTokens(FakeJob.WALL_CLOCK));
    lost.create(1, array("b"));
    survivors.kill(1);
    survivors.runUntilIdle();
    assertThat(survivors.pe(0).version).isGreaterThan(lost.pe(1).version);
  }

  @Test
  void aStoresArraysKeepTheirPlacesAndItsLocksGetNewOnes() {
    List<Entry> stored = new ArrayList<>(List.of(lock("l").placed(1, 0)));
    IntStream.range(0, 900)
        .forEach(n -> stored.add(Entry.wanted("a" + n, EntryType.INT, 1).placed(n + 2, 64L * n)));
    FakeJob job = FakeJob.fromStore("ab", stored, 1000, 0);
    assertThat(job.table.entries().subList(1, 901)).isEqualTo(stored.subList(1, 901));
    assertThat(job.table.entries().getFirst().offset()).isEqualTo(64L * 900);
    assertThat(job.create(1, array("next")).serial()).isEqualTo(1001);
    FakeJob full = FakeJob.fromStore("ab", List.of(stored.getFirst(), WHOLE.placed(2, 0)), 2, 0);
    assertThat(full.table.viewForStart(0).unplaced()).contains(stored.getFirst());
  }

  @Test
  void underAnyScheduleANewArrayIsZeroAndNothingWrittenIsLost() {
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      FakeJob job = seed % 2 == 0 ? FakeJob.withStore("aaab") : FakeJob.withoutStore("aaab");
      Set<Entry> written = new HashSet<>();
      List<CompletableFuture<Outcome>> calls = new ArrayList<>();
      for (int step = 0; step < 600; step++) {
        FakePe pe = job.pe(random.nextInt(4));
        String name = "n" + random.nextInt(5);
        switch (random.nextInt(40)) {
          case 0, 1 ->
              calls.add(
                  pe.driver.create(Entry.wanted(name, EntryType.BYTE, random.nextInt(30_000))));
          case 2 -> calls.add(pe.driver.remove(name));
          case 3 -> pe.isPaused = random.nextInt(3) == 0;
          case 4 -> pe.isWorkerPaused = random.nextInt(3) == 0;
          case 5 -> pe.isFolderFull = random.nextInt(5) == 0;
          case 6 -> job.pass(Duration.ofMillis(random.nextInt(1500)));
          default -> job.step(pe.id.pe());
        }
        for (Entry array : job.table.entries()) {
          long expected = written.add(array) ? 0 : array.serial();
          for (FakePe any : job.pes) {
            assertThat(Arrays.stream(any.partOf(array)).allMatch(value -> value == expected))
                .as("seed %d", seed)
                .isTrue();
            any.fill(array, array.serial());
          }
        }
      }
      for (FakePe pe : job.pes) {
        pe.isPaused = false;
        pe.isWorkerPaused = false;
        pe.isFolderFull = false;
      }
      job.pass(LONG);
      assertThat(calls).as("seed %d", seed).allMatch(CompletableFuture::isDone);
      assertThat(job.pes).allSatisfy(pe -> assertThat(pe.journal).isEqualTo(job.pe(0).journal));
      assertThat(job.pes)
          .allSatisfy(pe -> assertThat(pe.snapshot()).isEqualTo(job.state.snapshot()));
      assertNothingLeaks(job);
    }
  }

  private static void assertNothingLeaks(FakeJob job) {
    job.table.entries().forEach(entry -> job.await(job.pe(0).driver.remove(entry.name())));
    job.create(0, WHOLE);
    assertThat(job.table.isWaiting()).isFalse();
  }

  private static Entry array(String name) {
    return Entry.wanted(name, EntryType.LONG, 100);
  }

  private static Entry lock(String name) {
    return Entry.wanted(name, EntryType.LOCK, 0);
  }
}
