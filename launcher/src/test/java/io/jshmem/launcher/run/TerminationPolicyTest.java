package io.jshmem.launcher.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.launcher.protocol.LauncherMessage;
import io.jshmem.launcher.protocol.LauncherMessage.Kind;
import io.jshmem.launcher.run.TerminationPolicy.Outcome;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(20)
final class TerminationPolicyTest {
  private final List<String> reported = new ArrayList<>();
  private TerminationPolicy policy = new TerminationPolicy(false, 0, 2);

  @Test
  void aJobSucceedsOnceEveryPeHasEndedWithZero() {
    ended(1, 0);
    assertThat(policy.outcome()).isNotDone();
    ended(0, 0);
    assertOutcome(0, "");
  }

  @Test
  void theFirstFailureGivesTheStatusAndTheMessage() {
    ended(1, 7);
    send(Kind.FAILED, 0, "later");
    assertOutcome(7, "PE 1 ended with status 7");
  }

  @Test
  void aSignalAndTheLimitBehindItAreNamed() {
    send(Kind.LIMITS, 0, "the limit is 1");
    ended(0, 137);
    assertOutcome(
        137, "PE 0 ended with status 137 (SIGKILL, as when memory runs out); the limit is 1");
  }

  @Test
  void aGlobalExitGivesItsStatusAndNoMessage() {
    send(Kind.GLOBAL_EXIT, 3, "");
    ended(0, 3);
    assertOutcome(3, "");
  }

  @Test
  void aLostHostFailsTheJob() {
    send(Kind.HOST_LOST, 1, "on b: lost");
    assertOutcome(1, "on b: lost");
  }

  @Test
  void thePeThatDiedIsBlamedAndNotTheOneThatNoticedFirst() {
    send(Kind.PEER_FAILED, 0, "PE 1 is gone");
    ended(0, 1);
    ended(1, 9);
    assertOutcome(9, "PE 1 ended with status 9");
  }

  @Test
  void thePeThatNoticedIsQuotedIfNoCauseFollows() {
    send(Kind.PEER_FAILED, 0, "PE 1 is gone");
    assertThat(policy.outcome().join()).isEqualTo(new Outcome(1, "PE 1 is gone"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPeThatSkipsInitFailsTheJobWhetherItEndsBeforeOrAfterTheOthersWait(boolean endsFirst) {
    if (endsFirst) {
      ended(1, 0);
    }
    send(Kind.JOINING, 0, "");
    if (!endsFirst) {
      ended(1, 0);
    }
    assertOutcome(1, "PE 1 ended without calling Shmem.init(), where the others wait for it");
  }

  @Test
  void aPeThatSkipsTheSecondInitFailsTheJobToo() {
    send(Kind.JOINING, 0, "");
    send(Kind.JOINING, 1, "");
    ended(1, 0);
    assertThat(policy.outcome()).isNotDone();
    send(Kind.JOINING, 0, "");
    assertThat(policy.outcome()).isCompletedWithValueMatching(outcome -> outcome.status() == 1);
  }

  @Test
  void aFaultTolerantJobReportsEachFailureOnceAndSucceedsIfAnyPeDoes() {
    send(Kind.FAULT_TOLERANT, 0, "");
    send(Kind.FAILED, 1, "PE 1 threw");
    ended(1, 1);
    assertThat(policy.outcome()).isNotDone();
    ended(0, 0);
    assertOutcome(0, "");
    assertThat(reported).containsExactly("PE 1 threw");
  }

  @Test
  void aFaultTolerantJobWhosePesAllFailHasTheFirstStatus() {
    send(Kind.FAULT_TOLERANT, 0, "");
    ended(1, 5);
    send(Kind.HOST_LOST, 0, "on a: lost");
    assertOutcome(5, "");
    assertThat(reported).containsExactly("PE 1 ended with status 5", "on a: lost");
  }

  @Test
  void threadsFailTogetherEvenInAFaultTolerantJobAndTheStatusIsOneByte() {
    policy = new TerminationPolicy(true, 0, 3);
    send(Kind.FAULT_TOLERANT, 0, "");
    send(Kind.THREAD_ENDED, 0, "0");
    send(Kind.THREAD_ENDED, 2, "261");
    assertOutcome(5, "PE 2 ended with status 5");
  }

  @Test
  void aJobOfThreadsEndsWithItsProcess() {
    policy = new TerminationPolicy(true, 0, 3);
    ended(0, 143);
    assertOutcome(143, "the PEs' process ended with status 143 (SIGTERM)");
  }

  @Test
  void underAnotherLauncherOnlyTheOwnPeIsWaitedFor() {
    policy = new TerminationPolicy(false, 5, 1);
    send(Kind.JOINING, 5, "");
    ended(5, 0);
    assertOutcome(0, "");
  }

  private void ended(int pe, int status) {
    send(Kind.PROCESS_ENDED, pe, Integer.toString(status));
  }

  private void send(Kind kind, int number, String text) {
    policy.onMessage(new LauncherMessage(kind, number, text), reported::add);
  }

  private void assertOutcome(int status, String message) {
    assertThat(policy.outcome()).isCompletedWithValue(new Outcome(status, message));
  }
}
