package io.jshmem.runtime.pe;

import static io.jshmem.runtime.TestPe.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.TestPe;
import io.jshmem.runtime.memory.RegionLayout;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Rendezvous;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(20)
final class FailurePolicyTest {
  private final class DeadPes implements Rendezvous {
    @Override
    public boolean isAlive(int other) {
      return !dead.contains(other);
    }

    @Override
    public List<Map<String, String>> exchange(Map<String, String> info) {
      return List.of();
    }

    @Override
    public void announce(Map<String, String> notice) {}

    @Override
    public List<Map<String, String>> notices() {
      return List.of();
    }

    @Override
    public void close() {}
  }

  private final List<Integer> dead = new CopyOnWriteArrayList<>();
  private final TestPe pe = new TestPe().mapAll();
  private final FailurePolicy aborts =
      new AbortPolicy(
          pe.job,
          pe.routes,
          pe.waits,
          new DepartureFlags(0, pe.routes, pe.layout, false),
          new DeadPes());
  private final FailurePolicy continues = new ContinuePolicy(pe.members, pe.updater);

  @Test
  void abortEndsTheJobWhenARouteToADeadPeBreaks() {
    pe.connect(1);
    dead.add(1);
    aborts.onBrokenRoute(1, Endpoint.Health.BROKEN, false);
    assertThat(aborts.isOver()).isTrue();
    assertThatThrownBy(() -> pe.routes.to(1).load(0))
        .hasMessage("PE 1 has ended without closing its Shmem, which ends the job");
  }

  @Test
  void abortWaitsForALivingPeUntilTheTimeoutAndThenTellsTheOthers() {
    aborts.onBrokenRoute(1, Endpoint.Health.DEAD, false);
    assertThat(aborts.isOver()).isFalse();
    aborts.onBrokenRoute(1, Endpoint.Health.BROKEN, true);
    assertThat(aborts.isLost(1)).isTrue();
    until(() -> pe.word(2, RegionLayout.FIRST_LOSS) == 2);
  }

  @Test
  void abortAdoptsALossThatAnotherPeReports() {
    pe.routes.to(0).store(RegionLayout.FIRST_LOSS, 3);
    aborts.watchDeaths();
    assertThat(aborts.isOver()).isTrue();
    assertThat(aborts.isLost(2)).isTrue();
    assertThat(aborts.isLost(1)).isFalse();
  }

  @Test
  void aPeThatHasLeftDoesNotAbortTheJob() {
    pe.connect(1);
    pe.routes.to(0).store(pe.layout.departureFlags() + Long.BYTES, 1);
    aborts.onBrokenRoute(1, Endpoint.Health.DEAD, false);
    assertThat(aborts.isOver()).isFalse();
    assertThatThrownBy(() -> pe.routes.to(1).load(0)).hasMessageContaining("has left the job");
  }

  @ParameterizedTest
  @CsvSource({"BROKEN, true, false", "DEAD, false, false", "DEAD, true, true"})
  void continueGivesUpOnlyAPeThatRefusesConnectionsForTheWholeTimeout(
      Endpoint.Health health, boolean isOverdue, boolean isLost) {
    continues.onBrokenRoute(1, health, isOverdue);
    assertThat(continues.isLost(1)).isEqualTo(isLost);
    assertThat(continues.isOver()).isFalse();
  }

  @Test
  void continueExpelsThisPeWhenOneOfItsThreadsDies() {
    continues.onThreadFailure(new OutOfMemoryError());
    assertThat(continues.isOver()).isTrue();
    assertThatThrownBy(pe.members::requireMember).hasMessageContaining("OutOfMemoryError");
  }

  @Test
  void onlyContinueToleratesAFailure() {
    PeerFailedException failure = new PeerFailedException(1, "gone");
    continues.tolerate(failure);
    assertThatThrownBy(() -> aborts.tolerate(failure)).isSameAs(failure);
  }
}
