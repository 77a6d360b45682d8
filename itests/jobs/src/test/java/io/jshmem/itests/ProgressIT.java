package io.jshmem.itests;

import io.jshmem.itests.programs.Stalls;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls go on, or end in their time, whatever else stands still or has run short. */
final class ProgressIT {
  private static final Duration LIMIT = Duration.ofMinutes(2);

  @ParameterizedTest
  @CsvSource({"-p spml=tcp, carrier shm tcp", "-p atomic=basic, carrier"})
  void noThreadWaitsForAVirtualThreadToGetACarrier(String options, String arguments) {
    Command.job(
            "-n 2 -J -Djdk.virtualThreadScheduler.parallelism=1 " + options,
            Stalls.class,
            arguments.split(" ", -1))
        .finish(LIMIT)
        .succeeded();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-p lock=queue", "-p lock=ticket -p job.on-failure=continue"})
  void aTimedTryLockReturnsWhoeverIsPaused(String options) {
    Command.job("-n 3 -p spml=tcp " + options, Stalls.class, "pause").finish(LIMIT).good();
  }
}
