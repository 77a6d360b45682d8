package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Heap;
import io.jshmem.PartLostException;
import io.jshmem.Shmem;
import io.jshmem.StartupException;
import io.jshmem.internal.Salvage;
import io.jshmem.itests.programs.Stores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files that are damaged, old or missing are never read as zeros, and can be salvaged. */
final class StoreDamageIT {
  @TempDir Path store;
  @TempDir Path backup;

  private final Map<String, String> parameters = new HashMap<>(Map.of("memheap.named-size", "1m"));

  @ParameterizedTest
  @CsvSource({
    "pe-1.data pe-1.names, are older than the others', DROP, lost, lost",
    "pe-1.data pe-1.names, are older than the others', KEEP, 5, lost",
    "pe-1.data pe-1.names, are older than the others', ZERO, 0, 0",
    "pe-1.data, pe-1.data is older than its journal, KEEP, 5, lost",
    "pe-1.names, 'pe-1.names is truncated, or older', DROP, 1005, 7"
  })
  void filesFromAnEarlierRunAreRefused(
      String files, String cause, Salvage salvage, String count, String later) throws IOException {
    run(heap -> add(heap, "count", 5));
    copy(files, store, backup);
    run(heap -> add(heap, "count", 1000), heap -> add(heap, "later", 7));
    copy(files, backup, store);
    assertRefused(cause);

    salvage.request(store, 1);
    for (int run = 0; run < 2; run++) {
      assertThat(read("count", "later")).containsExactly("1005", count, "7", later);
    }
  }

  @Test
  void filesOfTwoHistoriesAreRefusedAndNeverMixed(@TempDir Path other) throws IOException {
    String all = "pe-0.data pe-0.names pe-1.data pe-1.names";
    run(heap -> add(heap, "a", 1));
    copy(all, store, backup);
    run(heap -> add(heap, "b", 2));
    copy(all, store, other);
    copy(all, backup, store);
    run(heap -> add(heap, "c", 3));
    copy("pe-1.data pe-1.names", other, store);
    assertRefused("jshmem salvage");
    Salvage.KEEP.request(store, 1);
    assertThat(read("a", "c")).containsExactly("1", "1", "3", "lost");
    assertThat(read("a", "c")).containsExactly("1", "1", "3", "lost");
  }

  @Test
  void filesThatASalvageHasMadeAreNotOld() throws IOException {
    run(heap -> add(heap, "a", 1), Heap::force, Heap::force, Heap::force, Heap::force);
    Files.delete(store.resolve("pe-1.data"));
    Files.delete(store.resolve("pe-1.names"));
    Salvage.ZERO.request(store, 1);
    run(heap -> add(heap, "a", 10));
    assertThat(read("a")).containsExactly("11", "10");
  }

  @Test
  void aSalvageThatFailsCanBeTriedAgain() throws IOException {
    run(heap -> add(heap, "a", 1));
    Files.delete(store.resolve("pe-1.names"));
    Salvage.DROP.request(store, 1);
    Path obstacle = Files.createDirectories(store.resolve("pe-1.names.new/in the way"));
    assertRefused("cannot recover the named objects of the store");
    Files.delete(obstacle);
    assertThat(read("a")).containsExactly("1", "1");
  }

  @Test
  void aJournalFromBeforeALossDoesNotHideIt() throws IOException {
    run(heap -> add(heap, "a", 1));
    copy("pe-1.names", store, backup);
    Files.delete(store.resolve("pe-1.data"));
    Salvage.DROP.request(store, 1);
    assertThat(read("a")).containsExactly("1", "lost");
    copy("pe-1.names", backup, store);
    assertRefused("older than its data file");
    Salvage.KEEP.request(store, 1);
    assertThat(read("a")).containsExactly("1", "lost");
  }

  @Test
  void filesThatAreTakenAwayUnderTheJobTakeNoMoreChanges() {
    run(
        heap -> add(heap, "a", 1),
        _ -> assertThat(store.resolve("pe-1.names").toFile().delete()).isTrue(),
        heap -> assertThatThrownBy(heap::force).hasMessageContaining("removed or replaced"),
        heap -> assertThatThrownBy(() -> heap.lock("b")).hasMessageContaining("cannot record"),
        heap -> assertThat(heap.names()).containsExactly("a"));
  }

  @Test
  void aCopyTakenWhileTheJobRanIsOlder() throws IOException {
    run(
        heap -> add(heap, "count", 5),
        _ -> Command.unchecked(() -> copy("pe-1.data pe-1.names", store, backup)),
        heap -> add(heap, "count", 1000));
    copy("pe-1.data pe-1.names", backup, store);
    assertRefused("the files of PE 1 in memheap.path are older");
  }

  @Test
  void aLostPartStaysLostUntilItIsResetOrRemoved() throws IOException {
    run(heap -> add(heap, "a", 1), heap -> add(heap, "b", 2), heap -> add(heap, "c", 3));
    Files.delete(store.resolve("pe-1.data"));
    assertRefused("pe-1.data is missing");
    Command.jshmem("salvage", store.toString(), "1").finish().good();
    run(heap -> heap.resetLost("a"), heap -> add(heap, "a", 10), heap -> heap.remove("b"));
    assertThat(read("a", "b", "c")).containsExactly("11", "10", "0", "0", "3", "lost");
    Command.jshmem("salvage", "--zero", store.toString(), "1").finish().good();
    assertThat(read("a", "c")).containsExactly("11", "10", "3", "0");
    assertThat(store.toFile().list()).hasSize(4);
  }

  @Test
  void aChangedByteInAClosedStoreIsNoticed() throws IOException {
    run(heap -> add(heap, "count", 4));
    flip("pe-1.data", 0);
    assertRefused("pe-1.data has changed since the job closed it");
    Salvage.KEEP.request(store, 1);
    assertThat(read("count")).containsExactly("4", "5");
    flip("pe-1.data", (int) Files.size(store.resolve("pe-1.data")) - 20);
    assertRefused("pe-1.data is damaged or truncated at its end");
  }

  @Test
  void aJournalThatWasDamagedAfterACrashIsRefusedAndThenRebuilt() throws IOException {
    Command.job("-n 2 --threads -p memheap.named-size=1m", Stores.class, "crash")
        .env("JSHMEM_MEMHEAP_PATH", store.toString())
        .finish();
    byte[] journal = Files.readAllBytes(store.resolve("pe-1.names"));
    for (int position : new int[] {70, journal.length - 1}) {
      flip("pe-1.names", position);
      assertRefused("pe-1.names is damaged at byte");
      flip("pe-1.names", position);
    }
    Files.write(store.resolve("pe-1.names"), Arrays.copyOf(journal, journal.length - 10));
    assertRefused("pe-1.names is truncated");
    Salvage.DROP.request(store, 1);
    assertThat(read("a0", "a4")).containsOnly("42");
  }

  @Test
  void aStoreBelongsToTheFirstJobThatHasAName() {
    run(heap -> add(heap, "count", 1));
    parameters.put("job.name", "shop");
    run(heap -> add(heap, "count", 1));
    parameters.remove("job.name");
    run(heap -> add(heap, "count", 1));
    parameters.put("job.name", "Shop");
    assertRefused("belongs to the job 'shop', and this one is 'Shop'");
    parameters.put("job.name", "shop");
    assertThat(read("count")).containsOnly("3");
  }

  private static void add(Heap heap, String name, long amount) {
    heap.longs(name, 1).at(0).add(0, amount);
    heap.longs(name, 1).at(1).add(0, amount);
  }

  /** Returns both parts of each array. */
  private List<String> read(String... names) {
    List<String> parts = new ArrayList<>();
    run(
        heap -> {
          for (String name : names) {
            for (int pe = 0; pe < 2; pe++) {
              try {
                parts.add(Long.toString(heap.longs(name, 1).at(pe).get(0)));
              } catch (PartLostException e) {
                parts.add("lost");
              }
            }
          }
        });
    return parts;
  }

  @SafeVarargs
  private void run(Consumer<Heap>... steps) {
    parameters.put("memheap.path", store.toString());
    Shmem.runThreads(
        2,
        parameters,
        shmem -> {
          for (int step = 0; step < steps.length && shmem.myPe() == 0; step++) {
            steps[step].accept(shmem.heap());
          }
        });
  }

  private void assertRefused(String cause) {
    assertThatThrownBy(this::run).isInstanceOf(StartupException.class).hasMessageContaining(cause);
  }

  private void flip(String file, int position) throws IOException {
    byte[] bytes = Files.readAllBytes(store.resolve(file));
    bytes[position] ^= 1;
    Files.write(store.resolve(file), bytes);
  }

  private static Path copy(String files, Path from, Path to) throws IOException {
    for (String file : files.split(" ", -1)) {
      Files.copy(from.resolve(file), to.resolve(file), StandardCopyOption.REPLACE_EXISTING);
    }
    return to;
  }
}
