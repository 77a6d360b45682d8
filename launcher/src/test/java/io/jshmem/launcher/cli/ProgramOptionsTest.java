package io.jshmem.launcher.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.launcher.run.PeJvmOption;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

final class ProgramOptionsTest {
  @Test
  void aParametersNameIsNormalisedAndItsValueIsNot() {
    assertThat(parse("-p", " SPML =a=B ", "A").properties()).containsEntry("jshmem.spml", "a=B ");
  }

  @Test
  void theLastValueWinsAndTheNameOptionWinsOverAll() {
    assertThat(
            parse("--name", "shop", "-p", "job.name=x", "-p", "spml=a", "-p", "spml=b", "A")
                .properties())
        .containsEntry("jshmem.job.name", "shop")
        .containsEntry("jshmem.spml", "b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-pjob.secret=hush", "-pJOB.Secret:hush", "-J-Djshmem.job.secret=hush"})
  void theSecretIsRefusedAndNotRepeated(String option) {
    assertThatThrownBy(parse(option, "A")::properties)
        .hasMessageContaining("job.secret is refused")
        .hasMessageNotContaining("hush");
  }

  @Test
  void aDebuggerGivesThePesAnHourToJoinUnlessTheUserSaysOtherwise() {
    assertThat(parse("--debug", "0", "A").properties())
        .containsEntry("jshmem.job.join-timeout", "1h");
    assertThat(parse("--debug", "0", "-p", "job.join-timeout=5s", "A").properties())
        .containsEntry("jshmem.job.join-timeout", "5s");
  }

  @Test
  void theDebuggersPortIs5005UnlessGiven() {
    assertThat(parse("--debug", "1", "A").toSpec(2, false, Map.of()).jvm().perPe())
        .containsExactly(PeJvmOption.debugger(1, 5005));
    assertThat(parse("--debug", "1:0", "A").toSpec(2, false, Map.of()).jvm().perPe())
        .containsExactly(PeJvmOption.debugger(1, 0));
  }

  @Test
  void aGivenValueLosesQuotesAndCommentsButAJobsNameKeepsThem() {
    ProgramOptions options = parse("-p", "job.pe='3' # third", "--name", " it's #1 ", "A");
    assertThat(options.given("job.pe")).contains("3");
    assertThat(options.given("job.name")).contains("it's #1");
  }

  private static ProgramOptions parse(String... args) {
    return CommandLine.populateCommand(new ProgramOptions(), args);
  }
}
