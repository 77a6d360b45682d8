package io.jshmem.replicated;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Codec;
import io.jshmem.control.Command;
import io.jshmem.control.LogEntries;
import org.junit.jupiter.api.Test;

/** Whose files a job starts from, and when a change is on enough disks. */
final class StoreAgreementTest {
  private static final long STORE = 77;
  private static final Stamp FRESH = new Stamp(5, 1000, 0, 0, 0);

  @Test
  void aJobOfAFixedSizeWaitsForEveryPeAndTakesTheLatestGeneration() {
    TestTable job = TestTable.fixed(3, true);
    offer(job, 0, stamp(1, 900));
    offer(job, 1, stamp(2, 10));
    assertThat(job.objects.stores().loader()).isEqualTo(-1);
    offer(job, 2, stamp(2, 9));
    assertThat(job.objects.stores().loader()).isOne();

    job.apply(1, new ObjectCommand.Loaded(""));
    assertThat(job.objects.stores().isLoaded()).isTrue();
    assertThat(job.objects.stamp()).isEqualTo(stamp(FRESH.generation(), 10));
  }

  @Test
  void theGenerationRisesThoughTheClockHasFallen() {
    TestTable job = TestTable.fixed(1, true);
    offer(job, 0, stamp(5000, 1));
    job.apply(new ObjectCommand.Loaded(""));
    assertThat(job.objects.stamp().generation()).isEqualTo(5001);
  }

  @Test
  void filesOfTwoStoresFailTheStart() {
    TestTable job = TestTable.fixed(2, true);
    offer(job, 0, stamp(1, 1));
    assertThat(offer(job, 1, new Stamp(STORE + 1, 1, 1, 0, 0))).contains("different stores");
    assertThat(job.objects.stores().failure()).isNotEmpty();
  }

  @Test
  void anOpenJobAcrossHostsWaitsForAMajorityOfThoseListed() {
    TestTable job = TestTable.open(3);
    represent(job, 0, 0, 0);
    offer(job, 0, stamp(1, 1));
    LogEntries.admit(job.state, 1, "unlisted");
    offer(job, 1, Stamp.NONE);
    LogEntries.admit(job.state, 2, "host2");
    represent(job, 2, 2, -1);
    offer(job, 2, stamp(1, 2));
    assertThat(job.objects.stores().loader()).isEqualTo(-1);

    represent(job, 2, 2, 3);
    assertThat(job.objects.stores().loader()).isEqualTo(2);
  }

  @Test
  void whatAFailedLoaderHasSentIsDropped() {
    TestTable source = TestTable.fixed(1, false);
    source.create("counter", ObjectKind.COUNTER, 0);
    TestTable job = TestTable.open(0);
    offer(job, 0, stamp(1, 2));
    LogEntries.admit(job.state, 1, "host1");
    offer(job, 1, stamp(1, 1));
    job.apply(0, new ObjectCommand.Load(source.objects.copy().nextPart()));

    job.fail(0, 1);
    assertThat(job.objects.byName()).isEmpty();
    assertThat(job.objects.stores().loader()).isOne();
  }

  @Test
  void aRunningJobRefusesAPeWhoseFilesItWouldOverwriteUnread() {
    TestTable job = TestTable.open(0);
    offer(job, 0, Stamp.NONE);
    LogEntries.admit(job.state, 1, "host1");

    assertThat(offer(job, 1, stamp(1, 1))).contains("did not start from");
    assertThat(offer(job, 1, new Stamp(FRESH.store(), FRESH.generation() + 1, 1, 0, 0)))
        .contains("did not start from");
    assertThat(offer(job, 1, new Stamp(FRESH.store(), FRESH.generation(), 1, 0, 0))).isEmpty();
  }

  @Test
  void theMembersOfOneHostMustShareAFolder() {
    TestTable job = TestTable.open(0);
    offer(job, 0, Stamp.NONE);
    LogEntries.admit(job.state, 1, "host0");
    assertThat(offer(job, 1, Stamp.NONE)).contains("another folder");
  }

  @Test
  void aChangeIsStableOnceAMajorityHasWrittenItAndOneFullDiskIsNoProblem() {
    TestTable job = TestTable.fixed(3, true);
    job.apply(0, new ObjectCommand.Written(9, ""));
    assertThat(job.objects.stores().stable()).isZero();
    job.apply(1, new ObjectCommand.Written(7, "full"));
    assertThat(job.objects.stores().stable()).isEqualTo(7);
    assertThat(job.objects.stores().problem()).isEmpty();

    job.apply(2, new ObjectCommand.Written(8, "full too"));
    assertThat(job.objects.stores().stable()).isEqualTo(8);
    assertThat(job.objects.stores().problem()).isEqualTo("full; full too");
  }

  @Test
  void theSurvivorsOutrankWhatOnlyAFailedPeHasWritten() {
    TestTable job = TestTable.fixed(2, false);
    job.create("counter", ObjectKind.COUNTER, 0);
    Stamp before = job.objects.stamp();
    job.fail(1, 0);
    assertThat(
            Stamp.BY_AGE.compare(
                job.objects.stamp(), new Stamp(before.store(), before.generation(), 1000, 0, 0)))
        .isPositive();
  }

  private static Stamp stamp(long generation, long version) {
    return new Stamp(STORE, generation, version, 0, 0);
  }

  /** Returns the refusal. */
  private static String offer(TestTable job, int pe, Stamp found) {
    byte[] refusal = job.apply(pe, new ObjectCommand.Offer("folder" + pe, found, FRESH)).value();
    return refusal == null ? "" : Codec.STRING.decode(refusal);
  }

  private static void represent(TestTable job, int pe, int host, long seenIndex) {
    LogEntries.apply(job.state, pe, new Command.Heartbeat(job.state.index(), 1, host, seenIndex));
  }
}
