package io.jshmem.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.StartupException;
import io.jshmem.WaitInterruptedException;
import io.jshmem.internal.Host;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Settings;
import io.jshmem.runtime.util.Threads;
import io.jshmem.spi.Job;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(20)
final class JoinThreadTest {
  @AfterEach
  void clearInterrupt() {
    Thread.interrupted();
  }

  @Test
  void joinsOnAThreadOfItsOwn() {
    assertThat(JoinThread.<String>run(_ -> Thread.currentThread().getName()))
        .isEqualTo("jshmem-init");
  }

  @Test
  void aFailureIsThrownWithTheCallersStack() {
    assertThatThrownBy(
            () ->
                JoinThread.run(
                    _ -> {
                      throw new StartupException("no room");
                    }))
        .isInstanceOf(StartupException.class)
        .hasMessage("no room")
        .hasStackTraceContaining("JoinThread.await");
  }

  @Test
  void anInterruptedCallerDoesNotStartToJoin() {
    AtomicBoolean hasStarted = new AtomicBoolean();
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> JoinThread.run(_ -> hasStarted.getAndSet(true)))
        .isInstanceOf(WaitInterruptedException.class);
    assertThat(hasStarted).isFalse();
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void anInterruptEndsAStepThatCanWithdrawAndSaysWhomItAwaited() {
    Thread caller = Thread.currentThread();
    Job job = new ConfiguredJob(new Settings(List.of()), new Host() {});
    assertThatThrownBy(
            () ->
                JoinThread.run(
                    join -> {
                      join.waitsFor(job, () -> Optional.of("PEs [1]"));
                      return join.interruptibly(
                          () -> {
                            caller.interrupt();
                            awaitInterrupt();
                            throw new StartupException("withdrawn");
                          });
                    }))
        .isInstanceOf(WaitInterruptedException.class)
        .hasMessage("interrupted while waiting for PEs [1]");
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void anInterruptReachesOnlyTheNextStepThatCanWithdrawAndTheJoinMayStillSucceed() {
    Thread caller = Thread.currentThread();
    List<Boolean> interrupted =
        JoinThread.run(
            join -> {
              caller.interrupt();
              awaitCancellation(caller);
              return List.of(
                  Thread.currentThread().isInterrupted(),
                  join.interruptibly(() -> Thread.currentThread().isInterrupted()),
                  Thread.currentThread().isInterrupted());
            });
    assertThat(Thread.interrupted()).isTrue();
    assertThat(interrupted).containsExactly(false, true, false);
  }

  private static void awaitInterrupt() {
    while (!Thread.currentThread().isInterrupted()) {
      LockSupport.park();
    }
  }

  /** Waits until the caller has handled its interrupt, and waits for the join's thread to end. */
  private static void awaitCancellation(Thread caller) {
    while (Stream.of(caller.getStackTrace())
        .noneMatch(frame -> frame.getClassName().equals(Threads.class.getName()))) {
      LockSupport.parkNanos(1_000_000);
    }
  }
}
