package io.jshmem.launcher.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class CompiledSourcesTest {
  @TempDir Path sources;
  @TempDir Path classes;
  @TempDir Path restored;
  @TempDir Path folder;
  private Path program;
  private Path helper;
  private CompiledSources cache;
  private SourceCompiler.Compilation compiled;

  @BeforeEach
  void compile() throws IOException {
    program = Files.writeString(sources.resolve("Main.java"), "class Main { int n = Helper.N; }");
    helper =
        Files.writeString(sources.resolve("Helper.java"), "class Helper { static int N = 1; }");
    cache = new CompiledSources(folder);
    compiled = SourceCompiler.compile(program, "", classes, List.of());
    cache.keep(program, compiled, classes, Instant.now().plusSeconds(1));
  }

  @Test
  void unchangedSourcesGiveTheSameClasses() {
    assertThat(restore()).contains(List.of("Main"));
    for (String name : List.of("Main.class", "Helper.class")) {
      assertThat(restored.resolve(name)).hasSameBinaryContentAs(classes.resolve(name));
    }
  }

  @Test
  void aChangeThatKeepsSizeAndDateIsAMiss() throws IOException {
    FileTime date = Files.getLastModifiedTime(helper);
    Files.writeString(helper, Files.readString(helper).replace('1', '2'));
    Files.setLastModifiedTime(helper, date);
    assertThat(restore()).isEmpty();
  }

  @Test
  void aNewFileThatCouldHideAClassIsAMiss() throws IOException {
    Files.writeString(sources.resolve("String.java"), "class String {}");
    assertThat(restore()).isEmpty();
  }

  @Test
  void aSourceThatChangedDuringItsCompilationIsNotKept() throws IOException {
    Instant began = Instant.now();
    Files.writeString(helper, "class Helper { static int N = 3; }");
    cache.keep(program, compiled, classes, began);
    assertThat(restore()).isEmpty();
  }

  @Test
  void aFileThatWasCutShortIsAMissAndWritesNothing() throws IOException {
    Path file;
    try (Stream<Path> files = Files.list(folder)) {
      file = files.findFirst().orElseThrow();
    }
    byte[] whole = Files.readAllBytes(file);
    for (int length = 0; length < whole.length / 2; length += 7) {
      Files.write(file, Arrays.copyOf(whole, length));
      assertThat(restore()).isEmpty();
    }
    assertThat(restored).isEmptyDirectory();
  }

  @Test
  void aFolderThatCannotBeMadeKeepsNothing() {
    cache = new CompiledSources(program.resolve("below a file"));
    cache.keep(program, compiled, classes, Instant.now().plusSeconds(1));
    assertThat(restore()).isEmpty();
  }

  private Optional<List<String>> restore() {
    return cache.restore(program, restored);
  }
}
