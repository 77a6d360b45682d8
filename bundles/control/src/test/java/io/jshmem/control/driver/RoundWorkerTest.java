package io.jshmem.control.driver;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.ShmemException;
import io.jshmem.control.Cause;
import io.jshmem.control.Command;
import io.jshmem.control.Fakes;
import io.jshmem.control.Round;
import io.jshmem.runtime.pe.FailurePolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(20)
final class RoundWorkerTest {
  private final List<String> events = new ArrayList<>();
  private final List<Command.StepDone> reports = new ArrayList<>();
  private final List<Object> fatal = new ArrayList<>();
  private final AtomicBoolean isJobOver = new AtomicBoolean();
  private final AtomicBoolean stepsFail = new AtomicBoolean();
  private final RoundWorker worker =
      new RoundWorker(
          Fakes.job(Map.of()),
          isJobOver::get,
          Fakes.stub(FailurePolicy.class, Map.of("onThreadFailure", Fakes.recordInto(fatal, 0))),
          new RoundWorker.Steps() {
            @Override
            public Map<String, String> perform(Round round) {
              if (stepsFail.get()) {
                throw new ShmemException("no device");
              }
              events.add(round.stage().name());
              return Map.of("key", "value");
            }

            @Override
            public void finish() {
              events.add("finish");
            }
          });

  @AfterEach
  void close() {
    worker.close();
  }

  @Test
  void reportsTheResultOfAStep() {
    perform(Round.Stage.PREPARE);
    assertThat(reports).containsExactly(new Command.StepDone(7, Map.of("key", "value"), ""));
  }

  @Test
  void aFailedStepIsReportedAndOnlyAFailedCommitIsFatal() {
    stepsFail.set(true);
    perform(Round.Stage.CONNECT);
    assertThat(reports).containsExactly(new Command.StepDone(7, Map.of(), "on PE 0, no device"));
    assertThat(fatal).isEmpty();
    perform(Round.Stage.COMMIT);
    assertThat(fatal).hasSize(1);
  }

  @Test
  void otherTasksWaitForTheEndOfTheRoundAndComeBeforeTheNext() {
    worker.betweenRounds(() -> events.add("before"));
    perform(Round.Stage.PREPARE);
    worker.betweenRounds(() -> events.add("deferred"));
    perform(Round.Stage.COMMIT);
    worker.finishRound();
    perform(Round.Stage.RESPOND);
    assertThat(events)
        .containsExactly("before", "PREPARE", "COMMIT", "finish", "deferred", "RESPOND");
  }

  @Test
  void anIdleTaskRunsOutsideARoundAndIsDroppedInsideOne() {
    worker.ifIdle(() -> events.add("idle"));
    perform(Round.Stage.PREPARE);
    worker.ifIdle(() -> events.add("dropped"));
    worker.finishRound();
    drain();
    assertThat(events).containsExactly("idle", "PREPARE", "finish");
  }

  @Test
  void doesNoStepOnceTheJobIsOverOrItHasRetired() {
    isJobOver.set(true);
    perform(Round.Stage.PREPARE);
    isJobOver.set(false);
    worker.retire();
    perform(Round.Stage.PREPARE);
    assertThat(reports).isEmpty();
  }

  @Test
  void closingUndoesAnOpenRoundAndRunsWhatWasDeferred() {
    perform(Round.Stage.PREPARE);
    worker.betweenRounds(() -> events.add("deferred"));
    worker.close();
    assertThat(events).containsExactly("PREPARE", "finish", "deferred");
  }

  private void perform(Round.Stage stage) {
    worker.perform(
        new Round(1, new Command.Reconfigure(Cause.SET, Map.of()), stage, 7, new TreeMap<>()),
        reports::add);
    drain();
  }

  private void drain() {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    worker.execute(() -> done.complete(true));
    done.join();
  }
}
