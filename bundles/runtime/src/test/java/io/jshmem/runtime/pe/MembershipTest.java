package io.jshmem.runtime.pe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.MembershipListener;
import io.jshmem.NoMajorityException;
import io.jshmem.runtime.TestPe;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The {@link MembershipView} and the routes, as the {@link MembershipUpdater} changes them. */
@Timeout(20)
final class MembershipTest {
  private final TestPe pe = new TestPe().mapAll();
  private final MembershipView view = pe.members;
  private final MembershipUpdater updater = pe.updater;

  @AfterEach
  void stopListeners() {
    updater.stopReporting();
  }

  @Test
  void aFailureMakesEvenMappedCallsThrowAndIsLoggedOnce() {
    assertThat(view.changes()).isZero();
    updater.fail(1, 0, "has died");
    updater.fail(1, 0, "has died");
    assertThat(view.changes()).isOne();
    assertThatThrownBy(() -> pe.routes.to(1).load(0)).hasMessage("PE 1 has failed");
    assertThat(pe.log).containsExactly("PE 0: PE 1 has died; the job goes on without it");
  }

  @Test
  void aPeThatRejoinsIsReachableButHasLostItsCollectiveArrays() {
    updater.fail(1, 0, "has died");
    assertThat(admit(1, 1)).isTrue();
    assertThat(pe.routes.to(1).mapped()).isNotNull();
    assertThatThrownBy(() -> view.requireFirstIncarnation(1, "an array"))
        .hasMessageContaining("has lost its part of an array");
  }

  @Test
  void failuresAndRejoinsInAnyOrderLeaveTheNewestIncarnation() {
    Random random = new Random(5);
    int newest = 0;
    boolean failed = false;
    for (int step = 0; step < 500; step++) {
      int incarnation = Math.max(0, newest - 1 + random.nextInt(3));
      if (random.nextBoolean()) {
        updater.fail(1, incarnation, "has died");
        failed |= incarnation >= newest;
        newest = Math.max(newest, incarnation);
      } else if (failed) {
        assertThat(admit(1, incarnation)).isEqualTo(incarnation > newest);
        failed = incarnation <= newest;
        newest = Math.max(newest, incarnation);
      }
      assertThat(view.of(1)).isEqualTo(new Incarnation(newest, failed));
      assertThat(pe.routes.to(1).switcher().isLost()).isEqualTo(failed);
      assertThat(updater.failed()).isEqualTo(failed ? Set.of(1) : Set.of());
    }
  }

  @Test
  void listenersHearOfChangesInOrderEvenIfTheyThrow() throws InterruptedException {
    BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    updater
        .listeners()
        .add(
            new MembershipListener() {
              @Override
              public void onFailure(int other) {
                heard.add("failed " + other);
                throw new IllegalStateException("a bug");
              }

              @Override
              public void onReturn(int other) {
                heard.add("rejoined " + other);
              }
            });
    updater.fail(2, 0, "has died");
    admit(2, 1);
    assertThat(List.of(heard.take(), heard.take())).containsExactly("failed 2", "rejoined 2");
    assertThat(pe.log).anyMatch(line -> line.contains("a bug"));
  }

  @Test
  void aPeIsDisconnectedUntilTheLogExpelsIt() {
    updater.disconnect(1, "is silent");
    updater.setMajority("1 of 3 voters");
    assertThat(view.hasDisconnected()).isTrue();
    assertThat(view.failure(1)).hasMessage("PE 1 cannot be reached; 1 of 3 voters");
    updater.fail(1, 0, "was expelled");
    assertThat(view.hasDisconnected()).isFalse();
  }

  @Test
  void withoutAMajorityViewsAreUnboundAndWritesRefused() {
    AtomicBoolean unbound = new AtomicBoolean();
    pe.routes.unbindViewsBy(() -> unbound.set(true));
    updater.setMajority("1 of 3 voters");
    assertThat(unbound).isTrue();
    assertThatThrownBy(view::requireMajority).isInstanceOf(NoMajorityException.class);
    updater.setMajority(null);
    assertThat(updater.isInMajority()).isTrue();
  }

  @Test
  void anExpelledPeBlamesItselfAndAdmitsNobody() {
    AtomicInteger told = new AtomicInteger();
    updater.whenExpelled(told::incrementAndGet);
    updater.expel("was paused");
    updater.expel("is slow");
    assertThat(told).hasValue(1);
    assertThatThrownBy(() -> pe.routes.to(2).load(0))
        .hasMessage("PE 0 was paused, and is out of the job");
    assertThat(view.failure(1).pe()).isZero();
    assertThat(admit(1, 1)).isFalse();
  }

  @Test
  void nothingIsLoggedOnceTheProgramHasClosed() {
    updater.stopReporting();
    updater.fail(1, 0, "has died");
    assertThat(view.hasFailed(1)).isTrue();
    assertThat(pe.log).isEmpty();
  }

  @Test
  void aPeStaysPinnedUntilTheLastUnpin() {
    view.pin(1);
    view.pin(1);
    view.unpin(1);
    assertThat(view.isPinned(1)).isTrue();
    view.unpin(1);
    assertThat(view.isPinned(1)).isFalse();
  }

  private boolean admit(int other, int incarnation) {
    return updater.admit(other, incarnation, Optional.empty(), pe.mapping(other));
  }
}
