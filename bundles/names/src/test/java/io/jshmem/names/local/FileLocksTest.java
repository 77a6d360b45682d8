package io.jshmem.names.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The lock for file systems without flock. */
final class FileLocksTest {
  @TempDir Path folder;

  @Test
  void aFileHasOneOwnerAtATime() throws IOException {
    Path file = folder.resolve("pe-1.data");
    try (var _ = FileLocks.tryOwn(file).orElseThrow();
        var _ = FileLocks.tryOwn(folder.resolve("pe-10.data")).orElseThrow()) {
      assertThat(FileLocks.tryOwn(file)).isEmpty();
    }
    FileLocks.tryOwn(file).orElseThrow().close();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void anOwnerThatIsOutOfSightIsNotTakenForDead() throws IOException {
    Path other = Files.createFile(folder.resolve("pe-1.data.owner-elsewhere-1-2-3-4"));
    assertThatThrownBy(() -> FileLocks.tryOwn(folder.resolve("pe-1.data")))
        .hasMessageContaining("delete " + other);
    assertThat(folder.toFile().list()).hasSize(1);
  }
}
