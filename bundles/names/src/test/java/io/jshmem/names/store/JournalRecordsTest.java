package io.jshmem.names.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.names.AbsentPes;
import io.jshmem.names.Entry;
import io.jshmem.names.EntryType;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What a crash leaves of a journal is told from damage. */
final class JournalRecordsTest {
  private static final List<Entry> ENTRIES =
      LongStream.rangeClosed(1, 30).mapToObj(n -> array("array " + n, n, 64 * n)).toList();
  private static final byte[] JOURNAL = JournalRecords.of(ENTRIES, Set.of(), "", AbsentPes.UNKNOWN);

  @Test
  void noFlippedBitPassesForACrashAndASalvageLosesOneName() {
    for (int bit = 0; bit < JOURNAL.length * 8; bit++) {
      byte[] bytes = JOURNAL.clone();
      bytes[bit / 8] ^= (byte) (1 << (bit % 8));
      assertThat(isTorn(bytes)).as("bit %d", bit).isFalse();
      assertThat(JournalRecords.salvage(bytes, 0).entries()).hasSize(29);
    }
  }

  @Test
  void aJournalThatEndsAnywhereIsTorn() {
    for (int length = 0; length <= JOURNAL.length; length++) {
      assertThat(isTorn(Arrays.copyOf(JOURNAL, length))).as("%d bytes", length).isTrue();
    }
  }

  @Test
  void soIsOneWithASectorThatAPowerCutKeptFromTheDisk() {
    byte[] bytes = JOURNAL.clone();
    Arrays.fill(bytes, 512, 1024, (byte) 0);
    assertThat(isTorn(bytes)).isTrue();
    assertThat(isTorn(Arrays.copyOf(JOURNAL, JOURNAL.length + 100))).isTrue();
  }

  @Test
  void anArrayWhoseRemovalIsLostGivesWayToTheOneInItsPlace() {
    Entry later = array("later", 3, 0);
    byte[] bytes =
        ByteBuffer.allocate(200)
            .put(JournalRecords.of(JournalRecords.CREATED, array("removed", 1, 0)))
            .put(new byte[] {1, 2, 3})
            .put(JournalRecords.of(JournalRecords.CREATED, later))
            .array();
    assertThat(JournalRecords.salvage(bytes, 0).entries()).containsExactly(later);
  }

  /** Found by fuzzing: both made the replay throw, so not even a salvage could open the store. */
  @Test
  void aRecordWithTheRightChecksumAndImpossibleContentsIsDamage() {
    byte[] unknownType = JournalRecords.of(JournalRecords.CREATED, array("a", 1, 0));
    unknownType[2 * Short.BYTES] = 'X';
    byte[] badAbsences = JournalRecords.of(JournalRecords.ABSENCES, Entry.named("1:2 3"));
    for (byte[] record : List.of(withChecksum(unknownType), badAbsences)) {
      assertThat(JournalRecords.replay(record, 0).end()).isZero();
      assertThat(isTorn(record)).isFalse();
      assertThat(JournalRecords.salvage(record, 0).entries()).isEmpty();
    }
  }

  @Test
  void aMutatedRecordWithTheRightChecksumIsReadOrSkippedAndHidesNoOther() {
    Random random = new Random(16);
    List<byte[]> seeds =
        List.of(
            JournalRecords.of(JournalRecords.CREATED, array("a", 1, 0)),
            JournalRecords.of(new AbsentPes(true, new TreeMap<>(Map.of(1, 20L, 2, 30L)))));
    Entry last = new Entry("last", EntryType.LOCK, 0, 9, 0);
    for (int run = 0; run < 5000; run++) {
      byte[] record = seeds.get(random.nextInt(2)).clone();
      record[random.nextInt(record.length)] = (byte) random.nextInt(256);
      byte[] next = JournalRecords.of(JournalRecords.CREATED, last);
      byte[] bytes =
          ByteBuffer.allocate(record.length + next.length)
              .put(withChecksum(record))
              .put(next)
              .array();
      assertThat(JournalRecords.salvage(bytes, 0).entries()).as("run %d", run).contains(last);
    }
  }

  @Test
  void randomHistoriesReplayLikeAMapAndACutLosesOnlyTheirEnd() {
    Random random = new Random(17);
    for (int run = 0; run < 100; run++) {
      ByteArrayOutputStream journal = new ByteArrayOutputStream();
      Map<String, Entry> model = new LinkedHashMap<>();
      TreeMap<Integer, List<Entry>> byLength = new TreeMap<>(Map.of(0, List.of()));
      for (int version = 1; version <= 30; version++) {
        Entry entry = array("\u00e9".repeat(1 + random.nextInt(6)), version, 64L * version);
        boolean isRemoval = model.remove(entry.name()) != null;
        if (!isRemoval) {
          model.put(entry.name(), entry);
        }
        journal.writeBytes(
            JournalRecords.of(isRemoval ? JournalRecords.REMOVED : JournalRecords.CREATED, entry));
        byLength.put(journal.size(), List.copyOf(model.values()));
      }
      for (int length : new int[] {journal.size(), random.nextInt(journal.size())}) {
        JournalRecords.Replay replay =
            JournalRecords.replay(Arrays.copyOf(journal.toByteArray(), length), 0);
        assertThat(Map.entry(replay.end(), replay.entries()))
            .isEqualTo(byLength.floorEntry(length));
      }
    }
  }

  private static byte[] withChecksum(byte[] record) {
    int sum = record.length - Integer.BYTES;
    return ByteBuffer.wrap(record)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(sum, JournalRecords.checksum(record, 0, sum))
        .array();
  }

  private static boolean isTorn(byte[] bytes) {
    return JournalRecords.isTorn(bytes, JournalRecords.replay(bytes, 0).end());
  }

  private static Entry array(String name, long serial, long offset) {
    return new Entry(name, EntryType.LONG, 1, serial, offset);
  }
}
