package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.HeapExhaustedException;
import io.jshmem.Shmem;
import io.jshmem.StartupException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The refusals of docs/limits.md that no other class meets. All run in this JVM, to be quick. */
@Timeout(60)
final class LimitsIT {
  private static final String CONFIG = "io.jshmem.config";

  @TempDir Path folder;

  @Test
  void tooManyThreadsAreRefusedBeforeAnyStarts() {
    assertThatThrownBy(() -> Shmem.runThreads(129, _ -> {}))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("1 to 128 PEs, not 129", "jshmem run");
  }

  @Test
  void whatIsEscapedOrJustFitsIsAccepted() throws IOException {
    Path heaps = Files.createDirectory(folder.resolve("a#1 #2 'b'"));
    String text =
        """
        job.secret = \\"hunter2\\"
        job.name = %s
        memheap.size = 1t
        memheap.directory = %s
        """
            .formatted("x".repeat(1000), heaps.toString().replace(" #", " \\#"));
    // The heap can be created only if the folder's name was read as it is meant.
    runWith(text);
  }

  @Test
  void heapsPastTheAddressSpaceAreRefused() {
    // 100 mappings of 3 TiB, where a process has 128 or 256 TiB.
    Map<String, String> largest =
        Map.of("memheap.size", "1t", "memheap.named-size", "1t", "memheap.private-size", "1t");
    assertThatThrownBy(() -> Shmem.runThreads(10, largest, _ -> {}))
        .isInstanceOf(StartupException.class)
        .hasMessageContainingAll("(3.0t) for every PE", "lower memheap.size");
  }

  @Test
  void aLongSettingIsRefusedByARunningJob() {
    Shmem.runThreads(
        1,
        shmem ->
            assertThatThrownBy(() -> shmem.components().set("spml", "x".repeat(4093)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("4096 characters together, not 4097"));
  }

  @Test
  void aPeerWithNoRoomForItsRingFailsBothSides() {
    Shmem.runThreads(
        2,
        Map.of("memheap.private-size", "1m"),
        shmem -> {
          assertThatThrownBy(
                  () -> {
                    if (shmem.myPe() == 0) {
                      shmem.messages().sendSynchronous(1, 0, MemorySegment.NULL);
                    } else {
                      shmem.messages().receive(0, 0, MemorySegment.NULL);
                    }
                  })
              .isInstanceOf(HeapExhaustedException.class)
              .hasMessageContaining("raise memheap.private-size");
          assertThat(shmem.world().collectUneven(new int[] {shmem.myPe()})).containsExactly(0, 1);
        });
  }

  @Test
  void aResultPastAJavaArrayIsRefused() {
    // Shared by the PEs, so that 2 GiB in all cost an eighth of that.
    byte[] part = new byte[1 << 28];
    assertThatThrownBy(() -> Shmem.runThreads(8, shmem -> shmem.world().collectUneven(part)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("2147483648 bytes", "at most 2147483639", "segment");
  }

  private void runWith(String text) throws IOException {
    System.setProperty(CONFIG, Files.writeString(folder.resolve("job.cfg"), text).toString());
    try {
      Shmem.runThreads(1, _ -> {});
    } finally {
      System.clearProperty(CONFIG);
    }
  }
}
