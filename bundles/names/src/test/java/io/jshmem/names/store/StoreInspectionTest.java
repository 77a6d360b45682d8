package io.jshmem.names.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.names.AbsentPes;
import io.jshmem.names.Entry;
import io.jshmem.names.EntryType;
import io.jshmem.names.RecoveredState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A journal that lacks the last creation which its data file knows of. */
final class StoreInspectionTest {
  private static final long BOOT = 7;
  private static final JournalHeader HEADER = JournalHeader.blank(0, 2).with(99, 4096);
  private static final Entry FORCED = new Entry("forced", EntryType.LONG, 1, 1, 0);

  @TempDir Path folder;

  @BeforeEach
  void writeFiles() throws IOException {
    try (Journal journal =
        new Journal(folder.resolve("names"), HEADER, JournalRecords.replay(new byte[0], 0))) {
      journal.rewrite(JournalRecords.of(List.of(FORCED), Set.of(), "", AbsentPes.UNKNOWN), 1, 1);
    }
    try (TrailerWriter stamp =
        new TrailerWriter(folder.resolve("data"), HEADER.dataBytes(), new Trailer())) {
      stamp.write(
          trailer -> {
            trailer.id = HEADER.id();
            trailer.boot = BOOT;
            trailer.lowVersion = 2;
            trailer.highVersion = 2;
          });
    }
  }

  @Test
  void isDamagedIfTheHostHasRunAllTheWhile() throws IOException {
    assertThat(inspect(BOOT).journalDamage).contains("truncated");
  }

  @Test
  void isWhatAPowerCutLeavesAndTheContentsStay() throws IOException {
    StoreInspection found = inspect(BOOT + 1);
    assertThat(found.journalDamage).isNull();
    RecoveredState recovered = found.recovered(Optional.empty(), false, true, 3);
    assertThat(recovered.isComplete()).isTrue();
    assertThat(recovered.holds(FORCED)).isTrue();
    assertThat(recovered.holds(FORCED.placed(2, 64))).isTrue();
    assertThat(recovered.holds(FORCED.placed(3, 128))).isFalse();
  }

  @Test
  void isStillDamagedAfterAPowerCutIfItLacksWhatWasForced() throws IOException {
    Files.write(folder.resolve("names"), HEADER.forced(200, 1).encode());
    assertThat(inspect(BOOT + 1).journalDamage).contains("truncated");
  }

  private StoreInspection inspect(long boot) throws IOException {
    try (DataFile data =
        DataFile.open(folder.resolve("data"), new FakeEnvironment()).orElseThrow()) {
      return new StoreInspection(folder.resolve("names"), data, JournalHeader.blank(0, 2), boot);
    }
  }
}
