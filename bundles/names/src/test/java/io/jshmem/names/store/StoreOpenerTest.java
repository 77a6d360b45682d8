package io.jshmem.names.store;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.StartupException;
import io.jshmem.internal.Salvage;
import io.jshmem.names.AbsentPes;
import io.jshmem.names.Entry;
import io.jshmem.names.EntryType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A store that cannot be used is refused unharmed, and can be salvaged. */
final class StoreOpenerTest {
  private static final List<Entry> ENTRIES =
      List.of(new Entry("a", EntryType.LONG, 1, 1, 0), new Entry("b", EntryType.LONG, 1, 2, 64));

  @TempDir Path folder;

  @BeforeEach
  void createAndClose() throws IOException {
    create(folder);
  }

  @ParameterizedTest
  @CsvSource({
    "pe-1.names, 0, pe-1.names is truncated",
    "pe-1.names, 30, pe-1.names is truncated",
    "pe-0.names, 100, pe-0.names is truncated: it has 100 bytes",
    "pe-1.data, 4096, pe-1.data is truncated: it has 4096 bytes of at least 65536",
    "pe-1.data, 65600, pe-1.data is damaged or truncated at its end"
  })
  void aTruncatedFileIsRefused(String file, int length, String cause) throws IOException {
    Files.write(
        folder.resolve(file), Arrays.copyOf(Files.readAllBytes(folder.resolve(file)), length));
    assertRefused(cause);
  }

  @ParameterizedTest
  @CsvSource({
    "pe-0.names, 0, is not a file of a jshmem store",
    "pe-0.names, 8, has a damaged header",
    "pe-0.names, 20, has a damaged header",
    "pe-0.names, 70, is damaged at byte 56",
    "pe-1.data, 64, pe-1.data has changed since the job closed it",
    "pe-1.data, 65600, pe-1.data is damaged or truncated at its end"
  })
  void aChangedByteIsRefused(String file, int position, String cause) throws IOException {
    increment(file, position);
    assertRefused(cause);
  }

  @Test
  void aNewerFormatIsRefused() throws IOException {
    Files.write(folder.resolve("pe-0.names"), "jshmemNS\4\0\0\0".getBytes(US_ASCII));
    assertRefused("has the format 4, and this release reads up to format 3");
  }

  @Test
  void aJobOfAnotherSizeIsRefusedAndAddsNoFile() {
    assertThatThrownBy(() -> TestStores.open(folder, 0, 1, Optional.empty()))
        .hasMessageContaining("is from a job of 2 PEs, and this one has 1");
    assertThatThrownBy(() -> TestStores.open(folder, 2, 3, Optional.empty()))
        .hasMessageContaining("is from a job of 2 PEs, and this one has 3");
    assertThat(folder.toFile().list()).hasSize(4);
  }

  @Test
  void missingFilesAreRefused() throws IOException {
    Files.delete(folder.resolve("pe-1.names"));
    assertRefused("pe-1.names is missing");
    Files.delete(folder.resolve("pe-1.data"));
    assertRefused("the files of PE 1 in memheap.path are missing");
  }

  @Test
  void theFilesOfAnotherStoreOrPeAreRefused(@TempDir Path other) throws IOException {
    create(other);
    Map<String, ByteBuffer> theirs = TestStores.read(other);
    TestStores.restore(folder, Map.of("pe-1.data", theirs.get("pe-1.data")));
    assertRefused("pe-1.data belongs to another PE or store");
    TestStores.restore(folder, Map.of("pe-1.names", theirs.get("pe-1.names")));
    assertRefused("are from different stores");
    TestStores.restore(folder, Map.of("pe-1.names", theirs.get("pe-0.names")));
    assertRefused("pe-1.names belongs to PE 0");
  }

  @Test
  void aCopyFromBeforeTheClockThatAPeerHasSeenIsRefused() throws IOException {
    Map<String, ByteBuffer> copy = new HashMap<>();
    TestStores.run(
        folder,
        (stores, _) -> {
          TestStores.start(stores);
          copy.putAll(TestStores.read(folder));
          long[] seen = new long[Store.WITNESSES];
          seen[0] = stores.getLast().tick(new long[Store.WITNESSES], false);
          var _ = stores.getFirst().tick(seen, false);
        });
    copy.keySet().removeIf(name -> name.startsWith("pe-0"));
    TestStores.restore(folder, copy);
    assertRefused("the files of PE 1 in memheap.path are older than the others'");
  }

  @Test
  void theFirstJobThatHasANameOwnsTheStore() throws IOException {
    TestStores.run(
        folder,
        Optional.of("shop"),
        FakeEnvironment.NAMED_BYTES,
        (stores, _) -> TestStores.start(stores));
    TestStores.run(folder, (stores, _) -> TestStores.start(stores));
    assertThatThrownBy(() -> TestStores.open(folder, 0, 2, Optional.of("Shop")))
        .hasMessageContaining("belongs to the job 'shop', and this one is 'Shop'");
  }

  @Test
  void aRecordThatACrashHasTornIsDropped() throws IOException {
    Path journal = folder.resolve("pe-1.names");
    long length = Files.size(journal);
    Files.write(journal, new byte[] {'+', 0, 9}, StandardOpenOption.APPEND);
    TestStores.run(
        folder, (_, recovered) -> assertThat(recovered.getLast().entries()).isEqualTo(ENTRIES));
    assertThat(journal).hasSize(length);
  }

  @ParameterizedTest
  @CsvSource({"DROP, false, false", "KEEP, true, false", "ZERO, false, true"})
  void aSalvageKeepsChangedContentsOnlyIfAskedToAndLastsUntilTheStart(
      Salvage salvage, boolean keeps, boolean zeroes) throws IOException {
    increment("pe-1.data", 0);
    salvage.request(folder, 1);
    for (boolean starts : new boolean[] {false, true}) {
      TestStores.run(
          folder,
          (stores, recovered) -> {
            assertThat(recovered.getFirst().holds(ENTRIES.getFirst())).isTrue();
            assertThat(recovered.getLast().holds(ENTRIES.getFirst())).isEqualTo(keeps);
            assertThat(recovered.getLast().zeroesLost()).isEqualTo(zeroes);
            if (starts) {
              TestStores.start(stores);
            }
          });
      assertThat(Salvage.pending(folder, 1).isEmpty()).isEqualTo(starts);
    }
  }

  @Test
  void aMutatedJournalIsRefusedOrHasExactlyItsNames() throws IOException {
    Random random = new Random(16);
    Path journal = folder.resolve("pe-0.names");
    byte[] sound = Files.readAllBytes(journal);
    int refused = 0;
    for (int run = 0; run < 600; run++) {
      byte[] bytes =
          random.nextBoolean()
              ? sound.clone()
              : Arrays.copyOf(sound, 1 + random.nextInt(2 * sound.length));
      int from = random.nextInt(bytes.length);
      int length = 1 + random.nextInt(Math.min(50, bytes.length - from));
      switch (random.nextInt(3)) {
        case 0 -> bytes[from] = (byte) random.nextInt(256);
        case 1 -> Arrays.fill(bytes, from, from + length, (byte) -random.nextInt(2));
        default ->
            System.arraycopy(sound, random.nextInt(sound.length - length), bytes, from, length);
      }
      Files.write(journal, bytes);
      try (StoreOpener opener = StoreOpener.open(TestStores.filesOf(folder, 0), Optional.empty())) {
        assertThat(opener.replay().entries()).as("run %d", run).isEqualTo(ENTRIES);
      } catch (StartupException e) {
        assertThat(e).hasMessageContaining("pe-0.names").hasNoCause();
        refused++;
      }
    }
    assertThat(refused).isBetween(200, 595);
  }

  private static void create(Path folder) throws IOException {
    TestStores.run(
        folder,
        (stores, _) -> {
          TestStores.start(stores);
          for (Store store : stores) {
            store.rewrite(ENTRIES, Set.of(), AbsentPes.UNKNOWN, 2);
            store.quiesce();
          }
        });
  }

  private void increment(String file, int position) throws IOException {
    byte[] bytes = Files.readAllBytes(folder.resolve(file));
    bytes[position]++;
    Files.write(folder.resolve(file), bytes);
  }

  private void assertRefused(String cause) throws IOException {
    Map<String, ByteBuffer> before = TestStores.read(folder);
    assertThatThrownBy(() -> TestStores.run(folder, (_, _) -> {}))
        .isInstanceOf(StartupException.class)
        .hasMessageContaining(cause);
    assertThat(TestStores.read(folder)).isEqualTo(before);
  }
}
