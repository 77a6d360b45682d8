package io.jshmem.runtime.route;

import static io.jshmem.runtime.TestPe.inThread;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.FakeEndpoint;
import io.jshmem.runtime.TestPe;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What a quiet says after a PE has failed. */
@Timeout(20)
final class UnconfirmedWritesTest {
  private final TestPe pe = new TestPe().mapAll();

  @BeforeEach
  void writeToPe1() {
    pe.connect(1);
    pe.routes.to(1).store(2048, 1);
    pe.routes.to(1).noteUnconfirmedWrite();
  }

  @Test
  void theWritersNextQuietThrowsOnce() {
    pe.updater.fail(1, 0, "has died");
    assertThatThrownBy(pe.routes::quiet).hasMessageContaining("may or may not have taken effect");
    pe.routes.quiet();
  }

  @Test
  void otherThreadsAreNotDisturbed() {
    pe.updater.fail(1, 0, "has died");
    inThread(pe.routes::quiet).join();
    assertThatThrownBy(pe.routes::quiet).isInstanceOf(PeerFailedException.class);
  }

  @Test
  void aWriteThatAnotherThreadsQuietCompletedIsNotLost() {
    inThread(pe.routes::quiet).join();
    pe.updater.fail(1, 0, "has died");
    assertThatCode(pe.routes::quiet).doesNotThrowAnyException();
  }

  @Test
  void aQuietOfOtherPesKeepsTheLossForLater() {
    pe.updater.fail(1, 0, "has died");
    pe.routes.reportLostWrites(other -> other == 2);
    assertThatThrownBy(pe.routes::quiet).isInstanceOf(PeerFailedException.class);
  }

  @Test
  void aRejoinDoesNotHideTheLoss() {
    pe.updater.fail(1, 0, "has died");
    pe.updater.admit(1, 1, Optional.empty(), TestPe.epoch(new FakeEndpoint(pe.regions.get(1))));
    assertThatThrownBy(pe.routes::quiet).isInstanceOf(PeerFailedException.class);
  }
}
