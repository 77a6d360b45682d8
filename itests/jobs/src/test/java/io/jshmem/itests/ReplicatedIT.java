package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.programs.ReplicatedCalls;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replicated objects in jobs of the launcher, where PE 0 or the host orders the log. */
final class ReplicatedIT {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "-n 1",
        "-n 3",
        "-n 3 --threads",
        "-n 2 -p spml=tcp",
        "-n 3 -p job.on-failure=continue"
      })
  void callsFromAllPesAndThreadsTakeEffectOnce(String options) {
    assertThat(Command.job(options, ReplicatedCalls.class).finish().good()).isEqualTo("right\n");
  }
}
