package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the manual's programs and commands as they are printed. */
final class SnippetsIT {
  private static final Path TUTORIAL = Command.CHECKOUT.resolve("docs/tutorial.md");

  /**
   * The lines that are not run from here. Maven would rebuild what is under test, and has made all
   * that those lines make. KarafIT and RateLimitIT start the examples' servers, ExecIT has Slurm
   * with one host, and the benchmarks take an hour.
   */
  private static final Pattern LEFT_OUT =
      Pattern.compile(
          "(mvn|srun|curl|benchmarks/\\w+|features/prepare-karaf|examples/\\S+/run)( .*)?");

  @TempDir Path folder;

  @Test
  void theTutorialPrintsWhatItShows() throws IOException {
    List<Snippet> steps = Snippet.of(TUTORIAL);
    for (Snippet program : only("java", steps).toList()) {
      Files.writeString(folder.resolve(program.text().split("\\s", 3)[1]), program.text());
    }
    assertThat(shell(joined(only("sh", steps))).good())
        .isEqualTo(joined(only("text", steps)))
        .isNotEmpty();
  }

  @Test
  void aRecordTravelsAsJson() throws Exception {
    List<Snippet> page = Snippet.of(Command.CHECKOUT.resolve("docs/messages.md"));
    Snippet program =
        only("java", page).filter(java -> java.text().contains("Gson")).findFirst().orElseThrow();
    Path source = Files.writeString(folder.resolve("Words.java"), program.text());
    Path gson = Path.of(Gson.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    assertThat(
            Command.jshmem("run", "-n", "2", "-cp", gson.toString(), source.toString())
                .finish()
                .good())
        .isEqualTo("Word[text=PE 1, count=1]\n");
  }

  @Tag("thorough")
  @ParameterizedTest
  @MethodSource("commands")
  void commandsSucceed(Snippet commands) throws IOException {
    for (String name : List.of("bin", "dist", "examples", "LICENSE")) {
      Files.createSymbolicLink(folder.resolve(name), Command.CHECKOUT.resolve(name));
    }
    shell(runnable(commands).replace("app.jar", "examples/Hello.java")).succeeded();
  }

  @Tag("thorough")
  @ParameterizedTest
  @MethodSource("statements")
  void statementsRunInAProgram(Snippet statements) throws IOException {
    String program =
        """
        import io.jshmem.*;
        void assertEquals(long expected, long found) { if (found != expected) throw new AssertionError(found); }
        void main() throws InterruptedException { try (Shmem %s = Shmem.init()) { %s } }
        """
            .formatted(statements.text().contains("shmem ->") ? "_" : "shmem", statements.text());
    Path source = Files.writeString(folder.resolve("Snippet.java"), program);
    assertThat(Command.jshmem("run", "-n", "1", source.toString()).finish().good()).isEmpty();
  }

  @Tag("thorough")
  @ParameterizedTest
  @MethodSource("settings")
  void settingsAreValid(Snippet settings) throws IOException {
    Path file = Files.writeString(folder.resolve("job.cfg"), settings.text());
    assertThat(Command.jshmem("info", "--config", file.toString()).finish().good())
        .contains(file.toString());
  }

  static Stream<Snippet> commands() {
    return Snippet.all("sh")
        .filter(snippet -> !snippet.page().equals(TUTORIAL) && !runnable(snippet).isBlank());
  }

  /**
   * DocsIT holds the README's program against its example, and the tests of containers have the
   * beans.
   */
  static Stream<Snippet> statements() {
    return Snippet.all("java")
        .filter(snippet -> !snippet.text().matches("(?s).*(void main|@Inject|@Bean).*"));
  }

  static Stream<Snippet> settings() {
    return Snippet.all("properties");
  }

  private Command.Result shell(String script) {
    if (script.contains("mpirun")) {
      Command.requireTool("Open MPI", "mpirun", "--version");
    }
    return Cluster.beside(
            "node1 node2",
            Command.of("bash", "-euo", "pipefail", "-c", "cd \"$0\"\n" + script, folder.toString()))
        .env("PATH", Command.CHECKOUT.resolve("bin") + File.pathSeparator + System.getenv("PATH"))
        // The manual's hosts have more cores than these.
        .env("OMPI_MCA_rmaps_base_oversubscribe", "1")
        .env("OMPI_MCA_hwloc_base_binding_policy", "none")
        .finish();
  }

  private static String runnable(Snippet commands) {
    return commands
        .text()
        .lines()
        .filter(LEFT_OUT.asMatchPredicate().negate())
        .collect(Collectors.joining("\n"));
  }

  private static Stream<Snippet> only(String language, List<Snippet> snippets) {
    return snippets.stream().filter(snippet -> snippet.language().equals(language));
  }

  private static String joined(Stream<Snippet> snippets) {
    return snippets.map(Snippet::text).collect(Collectors.joining());
  }
}
