package io.jshmem.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.Rendezvous;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The lease of an open job's founder, whose heartbeats all get into its log. */
class LeaseTest {
  private final Timeouts timeouts = new Timeouts(Duration.ofSeconds(6), Duration.ofSeconds(30));
  private Optional<Rendezvous.HostClaim> claim = Optional.of(new Rendezvous.HostClaim(0, 0));
  private long now;
  private final Lease lease = new Lease(() -> now, timeouts, true, () -> claim);

  @Test
  void startsOnlyOnceThoseOfTheHostsLastProcessHaveExpired() {
    JobState state = found(1);
    run(state, 6);
    assertThat(lease.isValid()).isFalse();
    run(state, 3);
    assertThat(lease.isValid()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4})
  void needsMoreThanHalfOfTheListedHosts(int listed) {
    run(found(listed), 30);
    assertThat(lease.isValid()).isFalse();
    assertThat(lease.isLost()).isTrue();
    assertThat(lease.isCutOff()).isFalse();
  }

  @Test
  void aHostThatIsNotListedCountsForNothing() {
    claim = Optional.empty();
    run(found(1), 30);
    assertThat(lease.isValid()).isFalse();
  }

  private static JobState found(int listedHosts) {
    return JobState.open(
        new TestJob.Counter(), new NoObjects(), Member.initial(0, "a", "first"), 4, listedHosts);
  }

  private void run(JobState state, int seconds) {
    for (long until = now + Duration.ofSeconds(seconds).toNanos();
        now < until;
        now += Timeouts.TICK_NANOS) {
      lease
          .tick(state.index())
          .map(heartbeat -> LogEntry.unnumbered(new MemberId(0, 0), heartbeat))
          .ifPresent(entry -> state.apply(state.index() + 1, entry.encode()));
      lease.onMembers(state);
      lease.renew(state, 0);
    }
  }
}
