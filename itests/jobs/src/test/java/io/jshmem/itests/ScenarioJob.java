package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.scenarios.AccessScenarios;
import io.jshmem.itests.scenarios.BytesScenarios;
import io.jshmem.itests.scenarios.DoublesScenarios;
import io.jshmem.itests.scenarios.FloatsScenarios;
import io.jshmem.itests.scenarios.FlowControlScenarios;
import io.jshmem.itests.scenarios.HeapScenarios;
import io.jshmem.itests.scenarios.IntsScenarios;
import io.jshmem.itests.scenarios.LifetimeScenarios;
import io.jshmem.itests.scenarios.LockScenarios;
import io.jshmem.itests.scenarios.LongsScenarios;
import io.jshmem.itests.scenarios.MessageScenarios;
import io.jshmem.itests.scenarios.NamedScenarios;
import io.jshmem.itests.scenarios.Scenarios;
import io.jshmem.itests.scenarios.ShortsScenarios;
import io.jshmem.itests.scenarios.TeamScenarios;
import io.jshmem.itests.scenarios.ValueScenarios;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;

/** Runs every scenario in one job, and reports each as a test. */
final class ScenarioJob {
  static final List<Class<?>> SUITES =
      List.of(
          HeapScenarios.class,
          BytesScenarios.class,
          ShortsScenarios.class,
          IntsScenarios.class,
          LongsScenarios.class,
          FloatsScenarios.class,
          DoublesScenarios.class,
          AccessScenarios.class,
          LockScenarios.class,
          NamedScenarios.class,
          TeamScenarios.class,
          ValueScenarios.class,
          MessageScenarios.class,
          FlowControlScenarios.class,
          LifetimeScenarios.class);

  private ScenarioJob() {}

  static DynamicNode run(int pes, String options) {
    return run(pes, options, command -> command);
  }

  /** Lets the caller change the command first, such as its environment. */
  static DynamicNode run(int pes, String options, UnaryOperator<Command> adjust) {
    String all =
        ("-n "
                + pes
                + " -p memheap.size=24.5m -p memheap.private-size=16m -p memheap.named-size=4m -p component.path=itests/delayed/target "
                + options)
            .strip();
    Command.Result result =
        adjust
            .apply(
                Command.job(
                    all,
                    Scenarios.class,
                    SUITES.stream().map(Class::getName).toArray(String[]::new)))
            .finish();
    Stream<DynamicTest> scenarios =
        SUITES.stream()
            .flatMap(suite -> Scenarios.of(suite, pes).stream())
            .map(
                scenario ->
                    DynamicTest.dynamicTest(
                        scenario.getDeclaringClass().getSimpleName() + "." + scenario.getName(),
                        () ->
                            assertThat(result.out().contains(Scenarios.passed(scenario)))
                                .as("passed; the job said:%n%s", result.err())
                                .isTrue()));
    return DynamicContainer.dynamicContainer(
        "-n " + pes + " " + options,
        Stream.concat(scenarios, Stream.of(DynamicTest.dynamicTest("endsSilently", result::good))));
  }
}
