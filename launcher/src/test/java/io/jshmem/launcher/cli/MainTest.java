package io.jshmem.launcher.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands that end before they start a process. */
final class MainTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          run -n 2 Missing.java          | 1 | there is no file Missing.java
          run -n 0 A                     | 1 | from 1 to 1024
          run -n 100000 A                | 1 | from 1 to 1024
          run -n 1 -p spml A             | 1 | -p takes NAME=VALUE
          run -n 2 --debug 2 A           | 1 | there is no PE 2
          run -n 2 --debug 1:65536 A     | 1 | with a port up to 65535
          run -n 2 --record=-1 A         | 1 | there is no PE -1
          run -n 129 --threads A         | 1 | at most 128 PEs
          run --hosts a --threads A      | 1 | cannot go with --hosts
          run --hosts a:2 -n 3 A         | 1 | leave -n out
          run A                          | 2 | Missing required option
          run -n two A                   | 2 | jshmem run --help
          rnu                            | 2 | jshmem --help
          bench -n 1                     | 1 | from 2 to 64
          salvage --keep --zero . 1      | 1 | not both
          salvage . 1 --keep --zero      | 1 | not both
          salvage no-such-folder 1       | 1 | there is no folder
          """)
  void aMistakeGetsOneMessageAndItsStatus(String arguments, int status, String message) {
    assertThat(execute(arguments.split(" ", -1))).isEqualTo(status);
    assertThat(err.toString())
        .startsWith("jshmem: ")
        .containsOnlyOnce(message)
        .doesNotContain("\tat ");
  }

  @Test
  void everyCommandHasHelpWithAnExample() {
    assertThat(Main.parserFor(new String[0]).getSubcommands())
        .containsKeys("run", "doctor", "completion")
        .allSatisfy(
            (name, command) -> {
              if (!command.getCommandSpec().usageMessage().hidden()) {
                out.getBuffer().setLength(0);
                assertThat(execute(name, "--help")).isZero();
                assertThat(out.toString()).containsPattern("(?s)Examples?:.*jshmem " + name);
              }
            });
  }

  @Test
  void aJobsStartReadsTheOptionsOfNoOtherCommand() {
    assertThat(Main.parserFor(new String[] {"run"}).getSubcommands()).containsOnlyKeys("run");
  }

  @Test
  void whatFollowsTheProgramIsTheProgramsUntouched() {
    String[] args = {"run", "-n", "1", "A", "-n", "", "@pom.xml", "--help"};
    List<String> arguments =
        Main.parserFor(args).parseArgs(args).subcommand().matchedPositionalValue(1, List.of());
    assertThat(arguments).containsExactly("-n", "", "@pom.xml", "--help");
  }

  private int execute(String... args) {
    return Main.parserFor(args)
        .setOut(new PrintWriter(out))
        .setErr(new PrintWriter(err))
        .execute(args);
  }
}
