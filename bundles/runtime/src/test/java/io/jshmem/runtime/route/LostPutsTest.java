package io.jshmem.runtime.route;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

final class LostPutsTest {
  private final LostPuts lost = new LostPuts();

  @Test
  void theCallerIsToldOnce() {
    lost.add(1, Thread.currentThread());
    assertThatThrownBy(this::report)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContainingAll("PE 1", "arena");
    assertThatCode(this::report).doesNotThrowAnyException();
  }

  @Test
  void theFirstOtherThreadIsToldAndThenStillTheCaller() {
    lost.add(1, Thread.currentThread());
    assertThatThrownBy(this::reportInAnotherThread).hasCauseInstanceOf(IllegalStateException.class);
    assertThatCode(this::reportInAnotherThread).doesNotThrowAnyException();
    assertThatThrownBy(this::report).isInstanceOf(IllegalStateException.class);
    assertThatCode(this::report).doesNotThrowAnyException();
  }

  @Test
  void theLossOfAThreadThatHasEndedIsNotForgotten() throws InterruptedException {
    Thread.ofPlatform().name("worker").start(() -> lost.add(1, Thread.currentThread())).join();
    lost.report(pe -> pe == 2);
    assertThatThrownBy(this::report).hasMessageContaining("worker");
    assertThatCode(this::report).doesNotThrowAnyException();
  }

  private void report() {
    lost.report(_ -> true);
  }

  private void reportInAnotherThread() {
    CompletableFuture.runAsync(this::report, Thread.ofPlatform()::start).join();
  }
}
