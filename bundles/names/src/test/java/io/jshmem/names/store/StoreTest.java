package io.jshmem.names.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.names.AbsentPes;
import io.jshmem.names.Changes;
import io.jshmem.names.Entry;
import io.jshmem.names.EntryType;
import io.jshmem.names.RecoveredState;
import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The files of a job of two PEs, as a kill leaves them. */
final class StoreTest {
  private static final Path FIXTURES = Path.of("../../itests/jobs/src/test/resources/stores");
  private static final long NAMED_BYTES = FakeEnvironment.NAMED_BYTES;

  /** The writes of a start, in their order. */
  private enum Written {
    NOTHING,
    TRAILER,
    HEADER,
    START
  }

  private record OnePe(int pe) implements Job {
    @Override
    public String name() {
      return "job";
    }

    @Override
    public int size() {
      return 2;
    }

    @Override
    public Duration joinTimeout() {
      return Duration.ZERO;
    }

    @Override
    public <T> T get(Parameter<T> parameter) {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean hasSecret() {
      return false;
    }

    @Override
    public byte[] deriveKey(String purpose) {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean asksFor(String framework, String component) {
      return false;
    }

    @Override
    public void log(System.Logger.Level level, String message) {}

    @Override
    public void temporary(Path file) {}
  }

  private interface Run {
    void with(List<Store> stores, List<RecoveredState> holdings) throws IOException;
  }

  @TempDir Path parent;

  @ParameterizedTest
  @ValueSource(strings = {"format-1", "format-2"})
  void aMigrationThatIsCutShortAfterAnyWriteLosesNothing(String format) throws IOException {
    Path old = FIXTURES.resolve(format);
    Path folder = copy(old, "migrated");
    List<Entry> entries = new ArrayList<>();
    run(
        folder,
        (stores, holdings) -> {
          entries.addAll(holdings.getFirst().entries());
          copy(folder, "admitted");
          start(stores);
          copy(folder, "started");
        });
    assertThat(entries).hasSize(3);

    for (Written first : Written.values()) {
      for (Written second : Written.values()) {
        // No PE starts before all are admitted.
        Set<Written> both = new TreeSet<>(List.of(first, second));
        if (both.contains(Written.START)
            && !Set.of(Written.HEADER, Written.START).containsAll(both)) {
          continue;
        }
        Path cut = Files.createDirectory(parent.resolve(first + "-" + second));
        copyFiles(0, first, old, cut);
        copyFiles(1, second, old, cut);
        run(
            cut,
            (stores, holdings) -> {
              for (int pe = 0; pe < 2; pe++) {
                assertThat(holdings.get(pe).entries())
                    .isEqualTo(entries)
                    .allMatch(holdings.get(pe)::holds);
                assertThat(stores.get(pe).data().read(0, (int) NAMED_BYTES))
                    .isEqualTo(
                        Arrays.copyOf(
                            Files.readAllBytes(old.resolve(data(pe))), (int) NAMED_BYTES));
              }
            });
        assertThat(Header.formatOf(Files.readAllBytes(cut.resolve(journal(1)))))
            .isEqualTo(Header.FORMAT);
      }
    }
  }

  @Test
  void aJournalSaysWhoWasAbsentAlsoOnceItIsWrittenAnew() throws IOException {
    AbsentPes absences = new AbsentPes(true, new TreeMap<>(Map.of(1, 2L)));
    Entry array = new Entry("a", EntryType.LONG, 1, 1, 0);
    run(
        parent,
        (stores, _) -> {
          start(stores);
          stores.getFirst().tryRecord(array);
          stores.getFirst().record(new Changes.Change(array, false, 1), absences);
        });
    for (int run = 0; run < 2; run++) {
      run(
          parent,
          (stores, holdings) -> {
            assertThat(holdings)
                .map(RecoveredState::absences)
                .containsExactly(absences, AbsentPes.UNKNOWN);
            assertThat(holdings).map(RecoveredState::version).containsExactly(1L, 0L);
            assertThat(holdings).allMatch(RecoveredState::isComplete);
            start(stores);
            stores.getFirst().compact(List.of(array));
          });
    }
  }

  private static void run(Path folder, Run run) throws IOException {
    try (Store first = Store.open(new OnePe(0), folder, Optional.empty(), new FakeEnvironment());
        Store second = Store.open(new OnePe(1), folder, Optional.empty(), new FakeEnvironment())) {
      StoreComparison all = new StoreComparison(List.of(first.card(), second.card()), 2);
      long token = UUID.randomUUID().getMostSignificantBits();
      run.with(
          List.of(first, second),
          List.of(first.admit(all, token, NAMED_BYTES), second.admit(all, token, NAMED_BYTES)));
    }
  }

  private static void start(List<Store> stores) throws IOException {
    for (Store store : stores) {
      store.start();
    }
  }

  private void copyFiles(int pe, Written written, Path old, Path to) throws IOException {
    Path last = parent.resolve(written == Written.START ? "started" : "admitted");
    Files.copy((written == Written.NOTHING ? old : last).resolve(data(pe)), to.resolve(data(pe)));
    Files.copy(
        (written.compareTo(Written.HEADER) < 0 ? old : last).resolve(journal(pe)),
        to.resolve(journal(pe)));
  }

  private Path copy(Path from, String name) throws IOException {
    Path to = Files.createDirectory(parent.resolve(name));
    for (String file : List.of(data(0), data(1), journal(0), journal(1))) {
      Files.copy(from.resolve(file), to.resolve(file));
    }
    return to;
  }

  private static String data(int pe) {
    return "pe-" + pe + ".data";
  }

  private static String journal(int pe) {
    return "pe-" + pe + ".names";
  }
}
