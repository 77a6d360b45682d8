package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Shmem;
import io.jshmem.itests.programs.Stores;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Named objects outlast their job, and a store that cannot be used is refused unharmed. */
final class StoreIT {
  /** What "visit" has made, in the first release, on two PEs with a named part of 64 KiB. */
  private static final Path FORMAT_1 = Path.of(Cluster.resource("stores/format-1"));

  @TempDir Path parent;

  private Path folder() {
    return parent.resolve("it's a store");
  }

  @Test
  void theNextRunFindsTheContentsAndFreeLocksUnderAnyComponents() throws IOException {
    Command.Result first = run("-n 3", "visit");
    assertThat(first.succeeded()).isEqualTo("[1, 1, 1]\n");
    assertThat(first.err()).hasLineCount(1).contains("creates a new store in " + folder());
    assertThat(
            run(
                    "-n 3 --threads -p spml=tcp -p lock=ticket -p memheap=buddy -p memheap.size=1m -p memheap.named-size=1g",
                    "visit")
                .good())
        .isEqualTo("[2, 2, 2]\n");
    try (Stream<Path> files = Files.list(folder())) {
      assertThat(files)
          .hasSize(6)
          .allSatisfy(
              file ->
                  assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                      .isEqualTo("rw-------"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"format-1", "format-2"})
  void aStoreOfEachFormatOpensWholeAndAgain(String format) throws IOException {
    copy(Path.of(Cluster.resource("stores/" + format)));
    for (int run = 0; run < 2; run++) {
      Shmem.runThreads(
          2,
          Map.of("memheap.path", folder().toString()),
          shmem -> {
            assertThat(shmem.heap().names()).hasSize(3);
            assertThat(shmem.heap().longs("visits", 2).at(1).get(1)).isOne();
            assertThat(shmem.heap().doubles("größe \uD83D\uDE00", 1).at(1).get(0)).isEqualTo(1.5);
          });
    }
  }

  @Test
  void manyNamesWorkAndComeBack() {
    String count = Command.THOROUGH ? "100000" : "5000";
    assertThat(run("-n 2 --threads", "many", count).succeeded()).isEqualTo(count + "\n");
    assertThat(run("-n 2", "many", "1000").good()).isEqualTo(count + "\n");
  }

  @Test
  void aNameIsMadeAfterTheOtherPesHaveClosed() {
    assertThat(Command.job("-n 3", Stores.class, "late").finish().good()).isEqualTo("0\n");
    assertThat(run("-n 2 --threads", "late").succeeded()).isEqualTo("0\n");
    assertThat(run("-n 2 --threads", "late").good()).isEqualTo("1\n");
  }

  @Test
  void aPausedPeHoldsUpNoCreationAndAfterAKillHasWhatWasWrittenToIt() {
    assertThat(run("-n 2", "overtake").out()).isEmpty();
    assertThat(run("-n 2 --threads", "overtake").good()).isEqualTo("[new, pids] 42\n");
  }

  @Test
  void aFullDiskRefusesTheCreationAndTheJobGoesOn() {
    assertThat(onSmallDisk("exec \"$@\"", "fill").succeeded())
        .contains("is full on PE", "memheap.path")
        .endsWith("\n[small]\n");
  }

  @Test
  void whatAFullDiskCannotRecordIsRefusedAndHolesCrashNothing() {
    String script =
        """
        "$@" && "$@" || exit 9
        fallocate --dig-holes "$0/pe-1.data"
        cat /dev/zero >"$0/filler" 2>/dev/null
        "$@"
        """;
    Command.Result result = onSmallDisk(script, "squeeze", parent.resolve("filler").toString());
    assertThat(result.failed(1)).contains("PE 1 cannot start: no room for the array");
    assertThat(result.out()).isEqualTo("7\n7\n");
  }

  @Test
  void aStoreInUseIsRefused() throws IOException {
    copyFixture();
    try (Command holder = job("-n 2 --threads", "stay").start()) {
      holder.awaitLines(2);
      assertThatThrownBy(this::openWithTwoPes).hasMessageContaining("is in use by another job");
    }
  }

  @Test
  void aStoreOfAnotherJobSizeOrWithFilesMissingIsRefused() throws IOException {
    copyFixture();
    assertRefused(3, "is from a job of 2 PEs, and this one has 3");
    Files.delete(folder().resolve("pe-1.names"));
    Files.delete(folder().resolve("pe-1.data"));
    assertRefused(2, "the files of PE 1 in memheap.path are missing");
  }

  private void openWithTwoPes() {
    Shmem.runThreads(2, Map.of("memheap.path", folder().toString()), _ -> {});
  }

  private Command.Result onSmallDisk(String script, String... arguments) {
    Command.requireTool(
        "a mount namespace (unshare)", "unshare", "--map-root-user", "--mount", "true");
    return Command.job("-n 2 --threads", Stores.class, arguments)
        .env("JSHMEM_MEMHEAP_PATH", parent.toString())
        .within(
            "unshare",
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            "mount -t tmpfs -o size=8m disk \"$0\" || exit\n" + script,
            parent.toString())
        .finish();
  }

  private void copyFixture() throws IOException {
    copy(FORMAT_1);
  }

  private void copy(Path fixture) throws IOException {
    Files.createDirectories(folder());
    for (File file : fixture.toFile().listFiles()) {
      Files.copy(file.toPath(), folder().resolve(file.getName()));
    }
  }

  private void assertRefused(int pes, String cause) throws IOException {
    Map<String, Integer> before = checksums();
    assertThatThrownBy(
            () -> Shmem.runThreads(pes, Map.of("memheap.path", folder().toString()), _ -> {}))
        .hasMessageContaining(cause);
    assertThat(checksums()).isEqualTo(before);
  }

  private Map<String, Integer> checksums() throws IOException {
    Map<String, Integer> sums = new TreeMap<>();
    for (File file : folder().toFile().listFiles()) {
      sums.put(file.getName(), Arrays.hashCode(Files.readAllBytes(file.toPath())));
    }
    return sums;
  }

  private Command.Result run(String options, String... arguments) {
    return job(options, arguments).finish();
  }

  private Command job(String options, String... arguments) {
    return Command.job(options, Stores.class, arguments)
        .env("JSHMEM_MEMHEAP_PATH", folder().toString());
  }
}
