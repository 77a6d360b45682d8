package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.programs.ProcessPrograms;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An error under a resource limit names that limit, whichever process meets it. */
final class ResourceLimitsIT {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -n 8       | (ulimit -n) is 8
          -n 24      | (ulimit -n) is 24
          -f 102400  | (ulimit -f) is 100 MiB
          -v 1048576 | (ulimit -v) is 1024 MiB
          """)
  void aJobThatCannotStartNamesTheLimit(String limit, String message) {
    assertThat(
            Command.job("-n 2", ProcessPrograms.class, "nothing")
                .within("bash", "-c", "ulimit " + limit + " && exec \"$@\"", "-")
                .finish()
                .failed(1))
        .containsOnlyOnce(message);
  }
}
