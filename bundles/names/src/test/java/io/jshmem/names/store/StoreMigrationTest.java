package io.jshmem.names.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.names.Entry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A migration that is cut off loses nothing. Each PE writes its trailer, then its journal's header,
 * then the job's name if it has one, and once all PEs have done that its trailer again.
 */
final class StoreMigrationTest {
  private static final Path FIXTURES = Path.of("../../itests/jobs/src/test/resources/stores");
  private static final int NAMED_BYTES = (int) FakeEnvironment.NAMED_BYTES;
  private static final Optional<String> NAME = Optional.of("visits");

  @TempDir Path folder;
  private final List<Entry> entries = new ArrayList<>();
  private Map<String, ByteBuffer> old;
  private Map<String, ByteBuffer> admitted;
  private Map<String, ByteBuffer> started;

  @ParameterizedTest
  @CsvSource({"format-1, 1", "format-1, 2", "format-2, 1"})
  void eitherPeMayStopAfterAnyWrite(String format, long growth) throws IOException {
    migrate(format, growth * NAMED_BYTES);
    for (Map<String, ByteBuffer> first : stepsBeforeTheStart(0)) {
      for (Map<String, ByteBuffer> second : stepsBeforeTheStart(1)) {
        assertNothingIsLost(first, second);
      }
    }
    assertNothingIsLost(filesOf(0, started, started), filesOf(1, admitted, admitted));
    assertNothingIsLost(filesOf(0, admitted, admitted), filesOf(1, started, started));
    assertNothingIsLost(started, started);
  }

  /** Format 1 has no trailer, so the first write lengthens the file, which a crash can tear. */
  @Test
  void theFirstTrailerMayBeCutShortOrLeftAsZeros() throws IOException {
    migrate("format-1", NAMED_BYTES);
    byte[] whole = admitted.get("pe-1.data").array();
    for (int written : new int[] {1, 8, Trailer.BYTES / 2, Trailer.BYTES - 1}) {
      byte[] torn = Arrays.copyOf(whole, NAMED_BYTES + written);
      assertNothingIsLost(old, Map.of("pe-1.data", ByteBuffer.wrap(torn)));
    }
    byte[] zeros = Arrays.copyOf(old.get("pe-1.data").array(), whole.length);
    assertNothingIsLost(old, Map.of("pe-1.data", ByteBuffer.wrap(zeros)));
  }

  private void migrate(String format, long namedBytes) throws IOException {
    old = TestStores.read(FIXTURES.resolve(format));
    TestStores.restore(folder, old);
    TestStores.run(
        folder,
        NAME,
        namedBytes,
        (stores, recovered) -> {
          entries.addAll(recovered.getFirst().entries());
          admitted = TestStores.read(folder);
          TestStores.start(stores);
          started = TestStores.read(folder);
        });
    assertThat(entries).hasSize(3);
  }

  private List<Map<String, ByteBuffer>> stepsBeforeTheStart(int pe) throws IOException {
    String name = "pe-" + pe + ".names";
    byte[] before = old.get(name).array();
    byte[] after = admitted.get(name).array();
    List<Map<String, ByteBuffer>> steps = new ArrayList<>();
    steps.add(filesOf(pe, old, old));
    steps.add(filesOf(pe, admitted, old));
    // The new header, with none or half of the name's record. It is not yet marked as forced.
    for (int length : new int[] {before.length, (before.length + after.length) / 2}) {
      ByteBuffer journal = ByteBuffer.wrap(Arrays.copyOf(after, length));
      journal.put(
          0,
          headerOf(after)
              .forced(headerOf(before).forcedBytes(), headerOf(before).baseVersion())
              .encode());
      steps.add(filesOf(pe, admitted, Map.of(name, journal)));
    }
    steps.add(filesOf(pe, admitted, admitted));
    return steps.stream().distinct().toList();
  }

  private void assertNothingIsLost(Map<String, ByteBuffer> first, Map<String, ByteBuffer> second)
      throws IOException {
    TestStores.restore(folder, first);
    TestStores.restore(folder, second);
    TestStores.run(
        folder,
        NAME,
        NAMED_BYTES,
        (stores, recovered) -> {
          for (int pe = 0; pe < 2; pe++) {
            assertThat(recovered.get(pe).entries())
                .isEqualTo(entries)
                .allMatch(recovered.get(pe)::holds);
            assertThat(ByteBuffer.wrap(stores.get(pe).data().read(0, NAMED_BYTES)))
                .isEqualTo(old.get("pe-" + pe + ".data").slice(0, NAMED_BYTES));
          }
        });
    assertThat(headerOf(Files.readAllBytes(folder.resolve("pe-1.names"))).format())
        .isEqualTo(JournalHeader.FORMAT);
  }

  private static Map<String, ByteBuffer> filesOf(
      int pe, Map<String, ByteBuffer> data, Map<String, ByteBuffer> journal) {
    String prefix = "pe-" + pe;
    return Map.of(
        prefix + ".data",
        data.get(prefix + ".data"),
        prefix + ".names",
        journal.get(prefix + ".names"));
  }

  private static JournalHeader headerOf(byte[] journal) throws IOException {
    try {
      return JournalHeader.read(journal);
    } catch (CorruptFileException e) {
      throw new IOException(e);
    }
  }
}
