package io.jshmem.runtime.lock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.runtime.TestPe;
import io.jshmem.runtime.pe.ContinuePolicy;
import io.jshmem.runtime.pe.DepartureFlags;
import io.jshmem.runtime.pe.FencingTable;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.Presence;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.LockAlgorithm;
import io.jshmem.spi.LockComponent;
import io.jshmem.spi.LockSite;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PE 0's side of whole locks, over a component that is one word on the home. */
@Timeout(20)
final class JobLockTest {
  private static final long OFFSET = 2048;

  private record WordLock(LockSite site) implements LockAlgorithm {
    @Override
    public boolean tryAcquire() {
      return site.pe().window(site.home()).compareSwap(site.offset(), 0, 1) == 0;
    }

    @Override
    public boolean acquire(Deadline deadline) {
      return tryAcquire() || site.pe().waits().await(site.waitFor(this::tryAcquire), deadline);
    }

    @Override
    public void release() {
      site.pe().window(site.home()).store(site.offset(), 0);
    }
  }

  private record WordComponent(String name, int priority) implements LockComponent {
    @Override
    public long bytes(int pes) {
      return Long.BYTES;
    }

    @Override
    public LockAlgorithm open(LockSite site) {
      return new WordLock(site);
    }
  }

  private final TestPe pe = new TestPe().mapAll();
  private final FencingTable fencing = new FencingTable(0, pe.routes, pe.members, pe.layout);
  private final Presence presence =
      new Presence(
          pe.job,
          pe.routes,
          pe.waits,
          pe.members,
          new DepartureFlags(0, pe.routes, pe.layout, false),
          new ContinuePolicy(pe.members, pe.updater));
  private final LocalPe local =
      new LocalPe(pe.job, pe.routes, pe.waits, null, pe.members, presence, fencing);
  private final LockComponent component = new WordComponent("word", 0);
  private final AtomicLong ranges = new AtomicLong();
  private final Locks plain =
      new PlainLocks(local, pe.routes, pe.members, component, this::nextRange);
  private final Locks recoverable =
      new RecoverableLocks(
          local, pe.routes, pe.members, component, this::nextRange, fencing, () -> {});

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachHoldHasOneTokenAboveTheLast(boolean recovers) {
    JobLock lock = (recovers ? recoverable : plain).collective("a lock", OFFSET, 1, _ -> {});
    for (int hold = 0; hold < 3; hold++) {
      assertThat(lock.tryLock()).isTrue();
      assertThat(lock.fencingToken())
          .isEqualTo(Locks.TOKEN_RANGE + hold)
          .isEqualTo(lock.fencingToken());
      assertThat(lock.lastHolderDied()).isFalse();
      lock.unlock();
    }
    assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
  }

  @Test
  void onlyTheFirstHolderAfterADeathIsToldAndOnlyOnceTheHomeHasFenced() {
    JobLock lock = recoverable.collective("a lock", OFFSET, 0, _ -> {});
    LockRecoveryState ofPe2 =
        new LockRecoveryState(
            2, pe.routes, pe.members, pe.routes.to(0), OFFSET + LockLayout.HEADER_BYTES);
    ofPe2.arrive();
    pe.routes.to(0).store(ofPe2.base() + LockRecoveryState.bytes(TestPe.PES), 1);
    ofPe2.confirmHold();
    pe.updater.fail(2, 0, "has died");
    assertThat(lock.tryLock()).isFalse();
    fencing.add(2, 0);
    for (boolean told : List.of(true, false)) {
      assertThat(lock.tryLock()).isTrue();
      assertThat(lock.lastHolderDied()).isEqualTo(told);
      lock.unlock();
    }
  }

  @Test
  void aHolderKeepsANamedLockWhileItsHomeMoves() {
    LockHome.Placement[] home = {new LockHome.Placement(1, 0, 0)};
    JobLock lock = recoverable.named("a lock", OFFSET, () -> home[0], _ -> {});
    assertThat(lock.tryLock()).isTrue();
    long before = lock.fencingToken();
    pe.updater.fail(1, 0, "has died");
    fencing.add(1, 0);
    home[0] = new LockHome.Placement(0, 0, 1);
    lock.unlock();
    assertThat(lock.tryLock()).isTrue();
    assertThat(lock.home()).isZero();
    assertThat(lock.lastHolderDied()).isFalse();
    assertThat(lock.fencingToken()).isGreaterThan(before);
  }

  private long nextRange() {
    return ranges.addAndGet(Locks.TOKEN_RANGE);
  }
}
