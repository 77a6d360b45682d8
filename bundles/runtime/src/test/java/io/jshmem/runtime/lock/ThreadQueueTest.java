package io.jshmem.runtime.lock;

import static io.jshmem.runtime.TestPe.inThread;
import static io.jshmem.runtime.TestPe.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.ShmemException;
import io.jshmem.runtime.TestPe;
import io.jshmem.runtime.wait.WaitEngine;
import io.jshmem.spi.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(20)
final class ThreadQueueTest {
  private final WaitEngine waits = new TestPe().waits;
  private final ThreadQueue queue = new ThreadQueue(waits, "a lock", () -> "a lock");

  @Test
  void othersGetInOnlyAfterTheOwnersLastUnlock() {
    queue.lock(Deadline.NEVER);
    assertThat(queue.tryLock()).isTrue();
    queue.unlock();
    inThread(() -> assertThat(queue.tryLock()).isFalse()).join();
    queue.unlock();
    inThread(() -> assertThat(queue.tryLock()).isTrue()).join();
  }

  @Test
  void waitersAreServedInOrderOfArrival() {
    List<Integer> order = new ArrayList<>();
    List<CompletableFuture<Void>> threads = new ArrayList<>();
    queue.tryLock();
    for (int number : List.of(1, 2, 3, 4)) {
      threads.add(
          inThread(
              () -> {
                queue.lock(Deadline.after(Duration.ofMinutes(1)));
                order.add(number);
                queue.unlock();
              }));
      until(() -> waits.waiterCount() == number);
    }
    queue.unlock();
    threads.forEach(CompletableFuture::join);
    assertThat(order).containsExactly(1, 2, 3, 4);
  }

  @Test
  void aWaiterThatTimesOutLeavesTheQueue() {
    queue.tryLock();
    inThread(() -> assertThat(queue.lock(Deadline.after(Duration.ofMillis(1)))).isFalse()).join();
    queue.unlock();
    assertThat(queue.tryLock()).isTrue();
  }

  @Test
  void aWaiterThatFailsLeavesTheQueue() {
    queue.tryLock();
    waits.fail(() -> new ShmemException("closed"));
    assertThatThrownBy(inThread(() -> queue.lock(Deadline.after(Duration.ofMinutes(1))))::join)
        .hasRootCauseMessage("closed");
    queue.unlock();
    assertThat(queue.tryLock()).isTrue();
  }

  @Test
  void aDisownedLockStaysTakenUntilItIsPassedOn() {
    queue.tryLock();
    queue.disown();
    assertThat(queue.tryLock()).isFalse();
    queue.passOn();
    assertThat(queue.tryLock()).isTrue();
  }

  @Test
  void threadsExcludeEachOtherWhileSomeGiveUp() {
    int[] count = {0};
    AtomicInteger entries = new AtomicInteger();
    Runnable worker =
        () -> {
          for (int round = 0; round < 100; round++) {
            if (queue.lock(round % 2 == 0 ? Deadline.NEVER : Deadline.after(Duration.ZERO))) {
              int before = count[0];
              LockSupport.parkNanos(1);
              count[0] = before + 1;
              entries.incrementAndGet();
              queue.unlock();
            }
          }
        };
    List.of(inThread(worker), inThread(worker), inThread(worker)).forEach(CompletableFuture::join);
    assertThat(count[0]).isEqualTo(entries.get()).isGreaterThanOrEqualTo(150);
  }
}
