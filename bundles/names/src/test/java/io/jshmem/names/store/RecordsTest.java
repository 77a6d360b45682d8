package io.jshmem.names.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.names.AbsentPes;
import io.jshmem.names.Entry;
import io.jshmem.names.EntryType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What a crash leaves of a journal is told from damage. */
final class RecordsTest {
  private static final List<Entry> ENTRIES =
      LongStream.rangeClosed(1, 30).mapToObj(n -> array("array " + n, n, 64 * n)).toList();
  private static final byte[] JOURNAL = Records.of(ENTRIES, Set.of(), "", AbsentPes.UNKNOWN);

  @Test
  void noFlippedBitPassesForACrashAndASalvageLosesOneName() {
    for (int bit = 0; bit < JOURNAL.length * 8; bit++) {
      byte[] bytes = JOURNAL.clone();
      bytes[bit / 8] ^= (byte) (1 << (bit % 8));
      assertThat(isTorn(bytes)).as("bit %d", bit).isFalse();
      assertThat(Records.salvage(bytes, 0).entries()).hasSize(29);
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
            .put(Records.of(Records.CREATED, array("removed", 1, 0)))
            .put(new byte[] {1, 2, 3})
            .put(Records.of(Records.CREATED, later))
            .array();
    assertThat(Records.salvage(bytes, 0).entries()).containsExactly(later);
  }

  private static boolean isTorn(byte[] bytes) {
    return Records.isTorn(bytes, Records.replay(bytes, 0).end());
  }

  private static Entry array(String name, long serial, long offset) {
    return new Entry(name, EntryType.LONG, 1, serial, offset);
  }
}
