package io.jshmem.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.ShmemException;
import io.jshmem.lock.queue.QueueComponent;
import io.jshmem.lock.ticket.TicketComponent;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.LockAlgorithm;
import io.jshmem.spi.LockComponent;
import io.jshmem.spi.LockSite;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Wait;
import io.jshmem.spi.Window;
import io.jshmem.testkit.Delivery;
import io.jshmem.testkit.InMemoryJob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract of the lock framework, on each component and in many seeded interleavings. */
@ParameterizedClass
@MethodSource("components")
final class LockContractTest {
  private static final int PES = 4;
  private static final int SEEDS = 40;

  private final LockComponent component;
  private InMemoryJob job;
  private List<LockAlgorithm> locks;
  private long counter;
  private int holders;

  LockContractTest(LockComponent component) {
    this.component = component;
    newJob(0);
  }

  static Stream<LockComponent> components() {
    return Stream.of(new QueueComponent(), new TicketComponent());
  }

  @Test
  void tryAcquireSucceedsOnlyIfTheLockIsFree() {
    assertThat(locks.get(0).tryAcquire()).isTrue();
    assertThat(locks.get(1).tryAcquire()).isFalse();
    locks.get(0).release();
    assertThat(locks.get(1).tryAcquire()).isTrue();
  }

  @Test
  void aFreeLockIsTakenEvenAfterTheDeadline() {
    assertThat(locks.get(2).acquire(Deadline.after(Duration.ZERO))).isTrue();
  }

  @Test
  void twoLocksAreIndependent() {
    assertThat(locks.get(0).tryAcquire()).isTrue();
    assertThat(newLock(1).get(1).tryAcquire()).isTrue();
  }

  @Test
  void holdersExcludeEachOtherAndLoseNoUpdate() {
    for (int seed = 0; seed < SEEDS; seed++) {
      newJob(seed);
      job.run(
          pe -> {
            for (int round = 0; round < 5; round++) {
              if (round % 2 == 0 || !locks.get(pe).tryAcquire()) {
                assertThat(locks.get(pe).acquire(Deadline.NEVER)).isTrue();
              }
              incrementAndRelease(pe);
            }
          });
      assertThat(job.pe(0).window(0).load(counter)).as("seed %d", seed).isEqualTo(5 * PES);
    }
  }

  @Test
  void waitersAreServedInTheOrderInWhichTheyAsked() {
    for (int seed = 0; seed < SEEDS; seed++) {
      assertThat(serveInTurn(seed, -1)).as("seed %d", seed).containsExactly(3, 2, 1);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 2, 1})
  void aWaiterThatGivesUpAnywhereInTheQueueLeavesTheOthersInOrder(int quitter) {
    List<Integer> others = Stream.of(3, 2, 1).filter(pe -> pe != quitter).toList();
    for (int seed = 0; seed < SEEDS / 4; seed++) {
      assertThat(serveInTurn(seed, quitter)).as("seed %d", seed).isEqualTo(others);
    }
  }

  @Test
  void waitersThatGiveUpAtAnyMomentLeaveTheLockSound() {
    int gaveUp = 0;
    for (int seed = 0; seed < 3 * SEEDS; seed++) {
      newJob(seed);
      SplittableRandom random = new SplittableRandom(seed);
      AtomicInteger acquired = new AtomicInteger();
      job.run(
          pe -> {
            for (int round = 0; round < 6; round++) {
              job.pe(pe).giveUpAfter(random.nextInt(6));
              if (locks.get(pe).acquire(pe == 0 ? Deadline.NEVER : Deadline.ON_INTERRUPT)) {
                acquired.incrementAndGet();
                incrementAndRelease(pe);
              }
            }
          });
      assertThat(job.pe(0).window(0).load(counter)).as("seed %d", seed).isEqualTo(acquired.get());
      assertThat(locks.get(1).tryAcquire()).as("seed %d", seed).isTrue();
      gaveUp += 6 * PES - acquired.get();
    }
    assertThat(gaveUp).isGreaterThan(SEEDS);
  }

  @Test
  void neighboursInTheQueueGiveUpAtOnceWithoutWaitingForTheHolder() {
    for (int seed = 0; seed < SEEDS; seed++) {
      newJob(seed);
      SplittableRandom random = new SplittableRandom(seed);
      assertThat(locks.get(0).tryAcquire()).isTrue();
      job.run(
          pe -> {
            for (int round = 0; pe > 0 && round < 6; round++) {
              job.pe(pe).giveUpAfter(random.nextInt(6));
              assertThat(locks.get(pe).acquire(Deadline.ON_INTERRUPT)).isFalse();
            }
          });
    }
  }

  @Test
  void givingUpAgainAndAgainStaysWithinTheLocksBytes() {
    long guard = job.reserveOnAll(1024);
    assertThat(locks.get(0).tryAcquire()).isTrue();
    for (int attempt = 0; attempt < 200; attempt++) {
      assertThat(locks.get(1 + attempt % 3).acquire(Deadline.after(Duration.ZERO))).isFalse();
    }
    locks.get(0).release();
    assertThat(locks.get(3).tryAcquire()).isTrue();
    for (long offset = guard; offset < guard + 1024; offset += Long.BYTES) {
      assertThat(job.pe(0).window(0).load(offset)).isZero();
    }
  }

  @Test
  void aWaitThatThrowsLeavesTheQueue() {
    LockSite site = job.lock(component.bytes(PES), 0).get(1);
    LockAlgorithm holder = component.open(new Site(job.pe(0), site.offset(), 0, () -> {}));
    Runnable fail =
        () -> {
          throw new ShmemException("the job has failed");
        };
    LockAlgorithm waiter = component.open(new Site(job.pe(1), site.offset(), 0, fail));
    assertThat(holder.tryAcquire()).isTrue();
    assertThatThrownBy(() -> waiter.acquire(Deadline.NEVER)).hasMessage("the job has failed");
    holder.release();
    assertThat(holder.tryAcquire()).isTrue();
  }

  /**
   * A site that runs an action in each check of a long wait, and so once its PE is in the queue.
   */
  private record Site(Pe pe, long offset, int home, Runnable onCheck) implements LockSite {
    @Override
    public Wait waitFor(BooleanSupplier condition) {
      return new Wait() {
        @Override
        public boolean isOver() {
          return condition.getAsBoolean();
        }

        @Override
        public String describe() {
          return "the lock";
        }

        @Override
        public void check() {
          onCheck.run();
        }
      };
    }
  }

  /**
   * PE 0 holds the lock while PEs 3, 2 and 1 queue up and one may give up. Returns who then got it.
   */
  private List<Integer> serveInTurn(int seed, int quitter) {
    newJob(seed);
    long offset = job.reserveOnAll(component.bytes(PES));
    Set<Integer> queued = new HashSet<>();
    List<Site> sites =
        IntStream.range(0, PES)
            .mapToObj(pe -> new Site(job.pe(pe), offset, seed % PES, () -> queued.add(pe)))
            .toList();
    locks = sites.stream().map(component::open).toList();
    assertThat(locks.get(0).tryAcquire()).isTrue();
    List<Integer> served = new ArrayList<>();
    AtomicBoolean hasQuit = new AtomicBoolean(quitter < 0);
    job.run(
        pe -> {
          Wait turn =
              new Site(job.pe(pe), 0, 0, () -> {}).waitFor(() -> queued.size() >= PES - 1 - pe);
          job.pe(pe).waits().await(turn, Deadline.NEVER);
          if (pe == 0) {
            IntStream.of(quitter).filter(q -> q > 0).forEach(q -> job.pe(q).giveUpAfter(0));
            job.pe(0).waits().await(sites.get(0).waitFor(hasQuit::get), Deadline.NEVER);
          } else if (locks.get(pe).acquire(Deadline.ON_INTERRUPT)) {
            served.add(pe);
          } else {
            hasQuit.set(true);
            return;
          }
          locks.get(pe).release();
        });
    return served;
  }

  private void incrementAndRelease(int pe) {
    assertThat(++holders).as("holders").isOne();
    Window window = job.pe(pe).window(0);
    window.store(counter, window.load(counter) + 1);
    window.quiet();
    holders--;
    locks.get(pe).release();
  }

  private void newJob(int seed) {
    job = new InMemoryJob(PES, 8192, seed % 4 == 3 ? Delivery.MAPPED : Delivery.DELAYED, seed);
    counter = job.reserveOnAll(Long.BYTES);
    locks = newLock(seed % PES);
  }

  private List<LockAlgorithm> newLock(int home) {
    return job.lock(component.bytes(PES), home).stream().map(component::open).toList();
  }
}
