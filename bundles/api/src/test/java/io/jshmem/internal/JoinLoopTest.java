package io.jshmem.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Shmem;
import io.jshmem.StartupException;
import io.jshmem.WaitInterruptedException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(20)
final class JoinLoopTest {
  private final JoinLoop loop = new JoinLoop();
  private final BlockingQueue<Supplier<Shmem>> attempts = new LinkedBlockingQueue<>();
  private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
  private final List<String> logged = new CopyOnWriteArrayList<>();

  /** Gives whether the loop has left its thread interrupted. */
  private final FutureTask<Boolean> run = new FutureTask<>(this::runLoop);

  @BeforeEach
  void start() {
    Thread.ofPlatform().daemon().start(run);
  }

  @AfterEach
  void stop() throws Exception {
    loop.stop();
    assertThat(run.get()).isFalse();
  }

  @Test
  void theOutcomeIsOpenUntilTheFirstAttemptEnds() throws InterruptedException {
    expect("join");
    assertThat(loop.outcome()).isNotDone();
    Shmem shmem = succeed();
    assertThat(loop.await()).isSameAs(shmem);
    expect("joined");
  }

  @Test
  void keepsTryingAndLogsTheSameFaultOnce() throws InterruptedException {
    for (int attempt = 0; attempt < 2; attempt++) {
      attempts.add(
          () -> {
            throw new StartupException("no room");
          });
    }
    assertThatThrownBy(loop::await).isInstanceOf(StartupException.class).hasMessage("no room");
    Shmem shmem = succeed();
    expect("join", "join", "join", "joined");
    assertThat(loop.await()).isSameAs(shmem);
    assertThat(logged).containsExactly("cannot join the job, and keeps trying: no room");
  }

  @Test
  void anExpelledPeFailsItsCallersUntilItHasRejoined() throws InterruptedException {
    succeed();
    expect("join", "joined");
    loop.expelled();
    expect("expelled", "join");
    assertThatThrownBy(loop::await).hasMessageContaining("is rejoining the job");
    Shmem second = succeed();
    expect("rejoined");
    assertThat(loop.await()).isSameAs(second);
  }

  @Test
  void aStopInterruptsAnAttemptAndLogsNothing() throws Exception {
    expect("join");
    stop();
    assertThatThrownBy(loop::await).hasMessageContaining("stopped before it had joined");
    assertThat(logged).isEmpty();
  }

  @Test
  void anAttemptThatSucceedsAfterAStopIsNotAnnounced() throws Exception {
    attempts.add(
        () -> {
          loop.stop();
          return shmem();
        });
    assertThat(run.get()).isFalse();
    assertThat(events).containsExactly("join");
    assertThat(loop.outcome()).isNotDone();
  }

  @Test
  void anInterruptEndsOnlyTheCallersWait() {
    Thread.currentThread().interrupt();
    assertThatThrownBy(loop::await).isInstanceOf(WaitInterruptedException.class);
    assertThat(Thread.interrupted()).isTrue();
    Shmem shmem = succeed();
    assertThat(loop.await()).isSameAs(shmem);
  }

  private boolean runLoop() throws InterruptedException {
    loop.run(
        new Host() {
          @Override
          public void log(System.Logger.Level level, String message) {
            logged.add(message);
          }
        },
        new JoinLoop.Server() {
          @Override
          public Shmem join() throws InterruptedException {
            events.add("join");
            return attempts.take().get();
          }

          @Override
          public void onJoined(Shmem shmem, boolean isRejoin) {
            events.add(isRejoin ? "rejoined" : "joined");
          }

          @Override
          public void onExpelled() {
            events.add("expelled");
          }
        });
    return Thread.interrupted();
  }

  private Shmem succeed() {
    Shmem shmem = shmem();
    attempts.add(() -> shmem);
    return shmem;
  }

  private void expect(String... next) throws InterruptedException {
    for (String event : next) {
      assertThat(events.take()).isEqualTo(event);
    }
  }

  private static Shmem shmem() {
    return (Shmem)
        Proxy.newProxyInstance(
            Shmem.class.getClassLoader(), new Class<?>[] {Shmem.class}, (_, _, _) -> "a PE");
  }
}
