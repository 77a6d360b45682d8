package io.jshmem.consensus.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.Consensus;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The log in real files, with writers that are processes. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class SegmentFilesTest {
  private static final int PES = 3;

  @TempDir Path folder;
  private final List<Process> appenders = new ArrayList<>();

  @AfterEach
  void endAppenders() {
    appenders.forEach(process -> process.destroyForcibly().onExit().join());
  }

  @Test
  void writersThatAreStoppedOrKilledHoldNobodyUpAndAllAgree() throws Exception {
    try (Consensus end = new HostComponent().create(new TestContext(0, PES, folder))) {
      DigestMachine machine = new DigestMachine(0, List.of(end.address()));
      end.start(machine);
      Process killed = startAppender(1, end);
      Process survivor = startAppender(2, end);
      for (int round = 0; round < 10; round++) {
        signal("-STOP", end, killed, survivor);
        // More than a segment holds.
        for (int i = 0; i < 4; i++) {
          appendAlone(end, machine);
        }
        if (round % 5 == 0) {
          emptyFolder();
        }
        assertThat(files()).hasSizeLessThanOrEqualTo(2 * Retention.LEAST_SEGMENTS);
        signal("-CONT", end, killed, survivor);
      }
      killed.destroyForcibly().waitFor();
      PrintStream input = new PrintStream(survivor.getOutputStream(), true, UTF_8);
      input.println();
      String state;
      do {
        input.println();
        state = nextLine(survivor, end);
        while (end.poll()) {}
      } while (!state.startsWith(machine.index + " "));
      assertThat(state).isEqualTo(machine.index + " " + machine.digest);
      input.close();
      assertThat(survivor.waitFor()).isZero();
    }
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aSegmentIsPrivateAndOneThatOthersCouldWriteIsIgnored() throws IOException {
    SegmentFiles store = new SegmentFiles(new TestContext(0, PES, folder).job());
    SegmentName name = new SegmentName(1, 2, 3);
    try (Arena arena = Arena.ofConfined()) {
      store.create(name, 4096, arena);
      Path file = files().getFirst();
      assertThat(Files.getPosixFilePermissions(file))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));
      assertThat(store.open(name, arena)).isPresent();
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-rw-rw-"));
      assertThat(store.open(name, arena)).isEmpty();
    }
  }

  private static void appendAlone(Consensus end, DigestMachine machine) {
    while (end.poll()) {}
    long before = machine.index;
    long losses = -1;
    while (machine.index == before) {
      if (losses != end.leaderChanges()) {
        losses = end.leaderChanges();
        end.propose(new byte[(int) HostConsensus.SEGMENT_ROOM / 2]);
      }
      end.poll();
    }
  }

  private Process startAppender(int pe, Consensus contact) throws Exception {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+PerfDisableSharedMem",
                "-cp",
                System.getProperty("java.class.path"),
                Appender.class.getName(),
                folder.toString(),
                Integer.toString(pe),
                Integer.toString(PES),
                contact.address())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    appenders.add(process);
    assertThat(nextLine(process, contact)).isEqualTo("appending");
    return process;
  }

  private static String nextLine(Process process, Consensus end) throws Exception {
    return pollUntil(
        end,
        CompletableFuture.supplyAsync(
            () -> process.inputReader(UTF_8).lines().findFirst().orElse("")));
  }

  private static void signal(String signal, Consensus end, Process first, Process second)
      throws Exception {
    String command = "kill " + signal + " " + first.pid() + " " + second.pid();
    assertThat(pollUntil(end, new ProcessBuilder("sh", "-c", command).start().onExit()).exitValue())
        .isZero();
  }

  private static <T> T pollUntil(Consensus end, Future<T> result) throws Exception {
    while (!result.isDone()) {
      if (!end.poll()) {
        Thread.sleep(1);
      }
    }
    return result.get();
  }

  private void emptyFolder() throws IOException {
    for (Path file : files()) {
      Files.deleteIfExists(file);
    }
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }
}
