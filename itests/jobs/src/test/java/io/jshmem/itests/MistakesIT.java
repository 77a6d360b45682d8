package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.programs.Mistakes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The help that a user gets when a parallel program is wrong. */
final class MistakesIT {
  @Test
  void aCycleOfReceivesEndsTheJobWithEachCallAndTheMessagesThatNearlyFit() {
    assertThat(Command.job("-n 3 -p spml=tcp", Mistakes.class, "receives").finish().failed(1))
        .containsOnlyOnce("deadlock")
        .containsPattern(
            "PE 0 waits for a message from PE 1 with tag 7 .* unmatched: 8 bytes from PE 1 with tag 5\\), in receive at Mistakes.java:\\d+\n")
        .contains("PE 1 waits for a message from PE 0")
        .doesNotContain("PE 2", "\tat ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-n 2 --threads", "-n 2 -p job.on-failure=continue"})
  void aCycleOfLocksEndsTheJobThoughOtherThreadsRun(String options) {
    assertThat(Command.job(options, Mistakes.class, "locks").finish().failed(1))
        .containsPattern("PE 0 waits for .*second.*, which PE 1 holds, in lock at Mistakes.java:")
        .containsPattern("PE 1 waits for the lock of allocation 1, which PE 0 holds");
  }

  @Test
  void noDeadlockIsClaimedWhileAVirtualThreadOrATimerMayStillHelp() {
    assertThat(Command.job("-n 4", Mistakes.class, "late-help").finish().good()).isEmpty();
  }

  @Test
  void badArgumentsOfOneMemberAreShownAndNotTheOthersMismatch() {
    assertThat(Command.job("-n 2", Mistakes.class, "bad-arguments").finish().failed(1))
        .contains("PE 1 failed", "reduce needs a destination of 2 longs, but it has 3");
  }

  @Test
  void strictShowsAMissingQuietOrFence() {
    assertThat(Command.job("-n 2 --threads --strict", Mistakes.class, "no-quiet").finish().good())
        .isEqualTo("0011");
  }

  @Test
  void aJobThatIsStoppedSaysWhoWaitsForWhat() {
    try (Command job = Command.job("-n 2", Mistakes.class, "sleeper").start()) {
      job.awaitLines(2);
      job.signal("TERM");
      assertThat(job.finish().failed(143))
          .contains(
              "PE 0 waits for barrier on the world team; missing: PE 1, in barrierAll at Mistakes.java:",
              "PE 1 is in no wait");
    }
  }
}
