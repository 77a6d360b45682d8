package io.jshmem.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.control.Round.Stage;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RoundsTest {
  private static final Map<String, String> CHANGES = Map.of("spml", "tcp");
  private static final Map<String, String> CAUGHT_UP = Map.of("address", "somewhere");

  private final TestJob job = new TestJob("abc");

  @Test
  void swapIsAnsweredOnceAllHaveCommitted() {
    long set = set();
    assertThat(job.stepUntil(Stage.COMMIT, Map.of())).containsExactly(Stage.PREPARE, Stage.CONNECT);
    job.report(0, "");
    job.report(1, "");
    assertThat(job.reply(0, set)).isNull();

    job.report(2, "");
    assertThat(job.reply(0, set)).isEmpty();
    assertThat(job.state.settings()).isEqualTo(CHANGES);
  }

  @Test
  void swapOfAtomicsHoldsThemFirst() {
    set();

    assertThat(job.stepUntil(Stage.COMMIT, Map.of(Round.NEW_ATOMIC, "basic")))
        .containsExactly(Stage.PREPARE, Stage.CONNECT, Stage.HOLD);
  }

  @Test
  void errorBeforeTheCommitChangesNothingAndOpensTheNextRound() {
    long first = set();
    set();
    job.stepUntil(Stage.CONNECT, Map.of());
    job.report(1, "no route");

    assertThat(new String(job.reply(0, first), UTF_8)).isEqualTo("no route");
    assertThat(job.state.settings()).isEmpty();
    assertThat(job.round().stage()).isEqualTo(Stage.PREPARE);
  }

  @Test
  void timeOutNamesTheLate() {
    long set = set();
    job.report(0, "");
    job.send(0, new Command.StepTimedOut(job.round().step()));

    assertThat(new String(job.reply(0, set), UTF_8)).startsWith("PEs [1, 2] did not answer");
  }

  @Test
  void commitHoldsThroughAnErrorATimeOutAndADeath() {
    long set = set();
    job.stepUntil(Stage.COMMIT, Map.of());
    job.report(0, "");
    job.report(1, "out of memory");
    job.send(0, new Command.StepTimedOut(job.round().step()));
    job.end(2);

    assertThat(job.reply(0, set)).isEmpty();
    assertThat(job.state.settings()).isEqualTo(CHANGES);
  }

  @Test
  void peRejoinsOnlyOnceItsLastIncarnationIsFenced() {
    job.sendFromOutside(join(Map.of()));
    job.end(2);
    job.sendFromOutside(join(Map.of()));
    assertThat(job.state.round()).isEmpty();

    job.fenceAll();
    invite();
    job.sendFromOutside(join(CAUGHT_UP));
    job.report(0, "");
    job.report(1, "");
    assertThat(job.state.round()).isEmpty();
    assertThat(job.id(2)).isEqualTo(new MemberId(2, 1));
    assertThat(job.state.isFenced()).isTrue();
    assertThat(job.state.memberTable().unfencedBy(2)).isEmpty();
  }

  @Test
  void failureDismissesAnAttemptForGood() {
    job.end(2);
    job.fenceAll();
    invite();
    job.end(1);
    job.fenceAll();
    job.sendFromOutside(join(Map.of()));
    job.sendFromOutside(join(CAUGHT_UP));

    assertThat(job.state.round()).isEmpty();
    assertThat(job.living()).containsExactly(0);
  }

  @Test
  void peThatAMemberCannotConnectToIsExpelledAgain() {
    job.end(2);
    job.fenceAll();
    invite();
    job.sendFromOutside(join(CAUGHT_UP));
    job.report(0, "no route");

    assertThat(job.state.memberTable().get(2).cause()).isEqualTo("could not rejoin: no route");
    assertThat(job.living()).containsExactly(0, 1);
  }

  private long set() {
    return job.send(0, new Command.Reconfigure(Cause.SET, CHANGES));
  }

  private void invite() {
    job.sendFromOutside(join(Map.of()));
    assertThat(job.stepUntil(Stage.CATCH_UP, Map.of())).containsExactly(Stage.RESPOND);
  }

  private static Command join(Map<String, String> report) {
    return new Command.Join(2, "attemptId", "c", "second2", report);
  }
}
