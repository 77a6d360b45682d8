package io.jshmem.itests.spml;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A virtual thread that has no carrier must not block the other users of an endpoint. */
public final class ThreadChecks extends Checks {
  /** For {@link Checks#main}. */
  public ThreadChecks() {}

  /** Virtual threads are caught at random places of their calls when all carriers get busy. */
  public void aPlatformThreadGetsOnWhileVirtualThreadsHaveNoCarrier() throws Exception {
    Endpoint route = node().to(node());
    AtomicBoolean done = new AtomicBoolean();
    AtomicLong calls = new AtomicLong();
    List<FutureTask<Void>> users = new ArrayList<>();
    List<Thread> threads = new ArrayList<>();
    for (int user = 0; user < 8; user++) {
      users.add(new FutureTask<>(() -> use(route, done, calls), null));
      threads.add(Thread.startVirtualThread(users.getLast()));
    }
    int carriers = Runtime.getRuntime().availableProcessors();
    for (int round = 0; round < 5; round++) {
      long before = calls.get();
      threads.get(round % threads.size()).interrupt();
      Node.await("the virtual threads get on", () -> calls.get() > before + 20);
      AtomicInteger busy = new AtomicInteger();
      AtomicBoolean released = new AtomicBoolean();
      try {
        for (int carrier = 0; carrier < carriers; carrier++) {
          Thread.startVirtualThread(() -> occupy(busy, released));
        }
        Node.await("all carriers are busy", () -> busy.get() == carriers);
        long first = 3L * round;
        FutureTask<Void> adds = new FutureTask<>(() -> add(route, first), null);
        Thread.ofPlatform().daemon().start(adds);
        adds.get(30, TimeUnit.SECONDS);
      } finally {
        released.set(true);
      }
    }
    done.set(true);
    for (FutureTask<Void> user : users) {
      user.get();
    }
  }

  private static void add(Endpoint route, long first) {
    for (long next = first; next < first + 3; next++) {
      assertThat(route.atomic(AtomicOperation.ADD, 0, Long.BYTES, 1, 0)).isEqualTo(next);
    }
  }

  private static void use(Endpoint route, AtomicBoolean done, AtomicLong calls) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment confined = arena.allocate(2000);
      while (!done.get()) {
        route.put(64, confined);
        route.get(64, confined);
        route.quiet();
        calls.incrementAndGet();
      }
    }
  }

  private static void occupy(AtomicInteger busy, AtomicBoolean released) {
    busy.incrementAndGet();
    while (!released.get()) {
      Thread.onSpinWait();
    }
  }
}
