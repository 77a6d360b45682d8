package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Has Spin try every interleaving of three PEs, and shows that it notices when an ordering is taken
 * out.
 */
final class ModelsIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "queue-lock, NOTHING, errors: 0",
    "queue-lock, QUIET_BEFORE_RELEASE, assertion violated",
    "queue-lock, RESET_BEFORE_LINK, invalid end state",
    "queue-lock, COUNT_BEFORE_ATTEMPT, invalid end state",
    "basic-atomics, NOTHING, errors: 0",
    "basic-atomics, QUIET_AFTER_ACTIVE, assertion violated",
    "basic-atomics, QUIET_AFTER_UPDATE, assertion violated"
  })
  void theModelHoldsOnlyWithAllItsOrderings(String model, String without, String verdict) {
    Command.requireTool("spin and a C compiler", "sh", "-c", "spin -V && cc --version");
    String script =
        "cd \"$1\" && spin -DWITHOUT_$2 -a \"$3\" && cc -O1 -w -DSAFETY -o pan pan.c && ./pan -m1000000 -w24";
    String report =
        Command.of(
                "sh",
                "-c",
                script,
                "-",
                folder.toString(),
                without,
                Command.CHECKOUT.resolve("itests/models/" + model + ".pml").toString())
            .finish()
            .good();
    assertThat(report).contains(verdict).doesNotContain("depth too small", "out of memory");
  }
}
