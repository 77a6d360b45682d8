package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.programs.Programs;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The heap at its limits: very large, and in a folder that is very small. */
final class MemoryIT {
  @TempDir Path folder;

  @Test
  @Tag("thorough")
  void arraysTransfersAndMessagesPassTwoGibibytes() {
    assertThat(
            Command.job(
                    "-n 2 -p memheap.size=2.1g -p memheap=buddy -J -XX:MaxDirectMemorySize=3g",
                    Programs.class,
                    "huge")
                .finish()
                .good())
        .isEqualTo("2147487744 9\n");
  }

  @Test
  void aHeapIsItsOwnersAloneAndHasNoNameOnceTheJobRuns() {
    assertThat(
            Command.job("-n 2 -p memheap.directory=" + folder, Programs.class, "heap-file")
                .finish()
                .good()
                .lines())
        .hasSize(2)
        .allMatch(line -> line.startsWith("rw------- " + folder) && line.endsWith("(deleted)"));
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aSmallSharedMemoryFolderIsPassedOver() {
    assertThat(withSharedMemory("64m", "-n 2").finish().good()).isEqualTo("fits\nfits\n");
  }

  @Test
  void aFolderThatFillsUpGivesAnErrorAndTheJobGoesOn() {
    assertThat(
            withSharedMemory("64m", "-n 2 -p memheap.directory=/dev/shm").finish().good().lines())
        .hasSize(2)
        .allMatch(line -> line.contains("/dev/shm) is full on PE"));
  }

  @Test
  void aFolderTooSmallToStartInGivesAMessage() {
    assertThat(withSharedMemory("100k", "-n 2 -p memheap.directory=/dev/shm").finish().failed(1))
        .contains("/dev/shm", "memheap.directory")
        .hasLineCount(1);
  }

  private static Command withSharedMemory(String size, String options) {
    Command.requireTool(
        "a mount namespace (unshare)", "unshare", "--map-root-user", "--mount", "true");
    return Command.job(options, Programs.class, "fill-folder")
        .within(
            "unshare",
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            "mount -t tmpfs -o size=" + size + " shm /dev/shm && exec \"$@\"",
            "-");
  }
}
