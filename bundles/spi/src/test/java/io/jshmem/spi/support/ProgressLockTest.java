package io.jshmem.spi.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class ProgressLockTest {
  private final ProgressLock lock = new ProgressLock(false);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anInterruptedWaiterSleepsUntilItIsSignalledAndKeepsItsInterrupt(boolean virtual)
      throws Exception {
    ProgressLock.WaitSet changed = lock.newWaitSet();
    AtomicBoolean signalled = new AtomicBoolean();
    AtomicInteger waits = new AtomicInteger();
    FutureTask<Boolean> waiter =
        new FutureTask<>(
            () -> {
              Thread.currentThread().interrupt();
              lock.lock();
              try {
                while (!signalled.get()) {
                  waits.incrementAndGet();
                  changed.await();
                }
              } finally {
                lock.unlock();
              }
              return Thread.interrupted();
            });
    Thread thread = (virtual ? Thread.ofVirtual() : Thread.ofPlatform().daemon()).start(waiter);
    Thread.State parked = virtual ? Thread.State.TIMED_WAITING : Thread.State.WAITING;
    while (thread.getState() != parked && waits.get() < 100) {
      Thread.yield();
    }
    lock.lock();
    try {
      signalled.set(true);
      changed.signalAll();
    } finally {
      lock.unlock();
    }
    assertThat(waiter.get()).isTrue();
    assertThat(waits.get()).isLessThan(3);
  }
}
