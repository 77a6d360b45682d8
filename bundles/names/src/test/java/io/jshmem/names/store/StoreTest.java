package io.jshmem.names.store;

import static io.jshmem.names.store.TestStores.run;
import static io.jshmem.names.store.TestStores.start;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.names.AbsentPes;
import io.jshmem.names.Changes;
import io.jshmem.names.Entry;
import io.jshmem.names.EntryType;
import io.jshmem.names.RecoveredState;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the files of a job of two PEs keep from one run to the next. */
final class StoreTest {
  private static final Entry A = new Entry("a", EntryType.LONG, 1, 1, 0);

  @TempDir Path folder;

  @Test
  void aJournalSaysWhoWasAbsentAlsoOnceItIsWrittenAnew() throws IOException {
    AbsentPes absences = new AbsentPes(true, new TreeMap<>(Map.of(1, 2L)));
    Entry array = new Entry("a", EntryType.LONG, 1, 1, 0);
    run(
        folder,
        (stores, _) -> {
          start(stores);
          stores.getFirst().tryRecord(array);
          stores.getFirst().record(new Changes.Change(array, false, 1), absences);
        });
    for (int run = 0; run < 2; run++) {
      run(
          folder,
          (stores, recovered) -> {
            assertThat(recovered)
                .map(RecoveredState::absences)
                .containsExactly(absences, AbsentPes.UNKNOWN);
            assertThat(recovered).map(RecoveredState::version).containsExactly(1L, 0L);
            assertThat(recovered).allMatch(RecoveredState::isComplete);
            start(stores);
            stores.getFirst().compact(List.of(array));
          });
    }
  }

  @Test
  void aCreationAndARemovalAreThereInTheNextRun() throws IOException {
    Entry b = new Entry("b", EntryType.LOCK, 0, 2, 0);
    run(
        folder,
        (stores, _) -> {
          start(stores);
          for (Changes.Change change :
              List.of(
                  new Changes.Change(A, false, 1),
                  new Changes.Change(b, false, 2),
                  new Changes.Change(A, true, 3),
                  new Changes.Change(A, false, 1))) {
            stores.getFirst().record(change, AbsentPes.UNKNOWN);
          }
          stores.getFirst().advanceTo(9);
        });
    run(
        folder,
        (_, recovered) -> {
          assertThat(recovered.getFirst().entries()).containsExactly(b);
          assertThat(recovered.getFirst().version()).isEqualTo(9);
        });
  }

  @Test
  void aLostPartStaysLostThroughACompactionUntilItIsReset() throws IOException {
    run(
        folder,
        (stores, _) -> {
          start(stores);
          stores.getFirst().rewrite(List.of(A), Set.of(A.serial()), AbsentPes.UNKNOWN, 1);
          stores.getFirst().compact(List.of(A));
        });
    Map<String, ByteBuffer> killed = new HashMap<>();
    run(
        folder,
        (stores, recovered) -> {
          assertThat(recovered.getFirst().lost()).containsExactly(A.serial());
          start(stores);
          stores.getFirst().recordReset(A);
          killed.putAll(TestStores.read(folder));
        });
    TestStores.restore(folder, killed);
    run(folder, (_, recovered) -> assertThat(recovered.getFirst().lost()).isEmpty());
  }

  @Test
  void aJournalIsDueForCompactionOnlyOnceMostOfManyRecordsAreObsolete() throws IOException {
    run(
        folder,
        (stores, _) -> {
          start(stores);
          Store store = stores.getFirst();
          for (int version = 1; version <= 1002; version++) {
            assertThat(store.isWasteful(1)).isFalse();
            store.record(new Changes.Change(A, version % 2 == 0, version), AbsentPes.UNKNOWN);
          }
          assertThat(store.isWasteful(1)).isTrue();
          assertThat(store.isWasteful(600)).isFalse();
          store.compact(List.of());
          assertThat(store.isWasteful(0)).isFalse();
        });
  }

  @Test
  void aDataFileThatIsReplacedUnderTheJobTakesNoMoreChanges() throws IOException {
    run(
        folder,
        (stores, _) -> {
          start(stores);
          Path data = folder.resolve("pe-0.data");
          Path moved = Files.move(data, folder.resolve("moved"));
          Files.copy(moved, data);
          assertThatThrownBy(() -> stores.getFirst().tryRecord(A))
              .hasMessageContaining("removed or replaced");
          assertThatThrownBy(() -> stores.getFirst().recordReset(A))
              .hasMessageContaining("removed or replaced");
          Files.move(moved, data, StandardCopyOption.REPLACE_EXISTING);
        });
  }

  @Test
  void aJobThatNeverStartsLeavesNoFile() throws IOException {
    TestStores.open(folder, 0, 2, Optional.empty()).close();
    assertThat(folder).isEmptyDirectory();
  }
}
