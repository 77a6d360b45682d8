package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Has Spin try every interleaving of a few PEs, and shows that it notices when an ordering is taken
 * out.
 */
final class ModelsIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "queue-lock, '', errors: 0",
    "queue-lock, WITHOUT_QUIET_BEFORE_RELEASE, assertion violated",
    "queue-lock, WITHOUT_RESET_BEFORE_LINK, invalid end state",
    "queue-lock, WITHOUT_COUNT_BEFORE_ATTEMPT, invalid end state",
    "basic-atomics, DEATH ROUNDS=1, errors: 0",
    "basic-atomics, WITHOUT_QUIET_AFTER_ACTIVE, assertion violated",
    "basic-atomics, WITHOUT_QUIET_AFTER_UPDATE, assertion violated",
    "basic-atomics, DEATH WITHOUT_LOWERING_THE_FLAG, invalid end state",
    "lock-recovery, QUITTER=1, errors: 0",
    "lock-recovery, RECOVERING, errors: 0",
    "lock-recovery, WITHOUT_FENCING_AT_HOME, assertion violated",
    "lock-recovery, TICKET WITHOUT_RECORD_BEFORE_ARRIVAL, invalid end state",
    "lock-move, '', errors: 0",
    "lock-move, WITHOUT_WAITING_FOR_HOLDERS, assertion violated"
  })
  void theModelHoldsOnlyWithAllItsOrderings(String model, String switches, String verdict) {
    check(model, switches, verdict);
  }

  @Tag("thorough")
  @ParameterizedTest
  @CsvSource({
    "basic-atomics, '', errors: 0",
    "basic-atomics, DEATH, errors: 0",
    "lock-recovery, QUITTER=1 TICKET, errors: 0",
    "lock-recovery, QUITTER=2, errors: 0",
    "lock-recovery, QUITTER=2 TICKET, errors: 0",
    "lock-recovery, QUITTER=2 WITHOUT_NEWS_PASSED_ON, assertion violated",
    "lock-recovery, RECOVERING TICKET, errors: 0",
    "lock-recovery, TWICE=1 TICKET, errors: 0",
    "lock-recovery, TWICE=2, errors: 0",
    "lock-recovery, TWICE=2 WITHOUT_OWN_FENCING, errors: 1",
    "lock-move, WITHOUT_EPOCH_BEFORE_ARRIVAL, assertion violated",
    "lock-move, WITHOUT_MAJORITY_AFTER_GRANT, assertion violated",
    "lock-move, WITHOUT_SEVERING_BEFORE_MOVE, assertion violated",
    "lock-move, MOVES=2, errors: 0",
    "lock-move, MOVES=2 WITHOUT_ERASING_THE_NOTE, assertion violated"
  })
  void soDoTheLargerOnes(String model, String switches, String verdict) {
    check(model, switches, verdict);
  }

  private void check(String model, String switches, String verdict) {
    Command.requireTool("spin and a C compiler", "sh", "-c", "spin -V && cc --version");
    String script =
        "cd \"$1\" && spin $2 -a \"$3\" && cc -O1 -w -DSAFETY -o pan pan.c && ./pan -m1000000 -w24";
    String report =
        Command.of(
                "sh",
                "-c",
                script,
                "-",
                folder.toString(),
                switches.replaceAll("\\S+", "-D$0"),
                Command.CHECKOUT.resolve("itests/models/" + model + ".pml").toString())
            .finish()
            .good();
    assertThat(report).contains(verdict).doesNotContain("depth too small", "out of memory");
  }
}
