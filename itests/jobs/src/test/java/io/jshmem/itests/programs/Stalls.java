package io.jshmem.itests.programs;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.jshmem.Messages;
import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.Status;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import io.jshmem.WaitInterruptedException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Programs in which a thread or a PE stands still, and the others must not. */
@SuppressWarnings("LockNotBeforeTry") // A failure ends the job.
public final class Stalls {
  private static final int LARGE = 100_000;

  private Stalls() {}

  /** Arguments: "carrier", and then a transport to swap to if any; or "pause". */
  public static void main(String[] args) throws Exception {
    Thread.ofPlatform().daemon().start(Stalls::printThreadsIfHung);
    try (Shmem shmem = Shmem.init()) {
      if (args[0].equals("carrier")) {
        withoutACarrier(shmem, List.of(args).subList(1, args.length));
      } else {
        besidePausedPes(shmem);
      }
    }
  }

  /** A hang here is rare, and only the stacks of the virtual threads can name its cause. */
  private static void printThreadsIfHung() {
    try {
      Thread.sleep(Duration.ofSeconds(90));
      Path dump =
          Path.of(System.getProperty("java.io.tmpdir"), "threads-" + ProcessHandle.current().pid());
      ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
          .dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
      System.err.println(Files.readString(dump));
      Files.delete(dump);
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * For two PEs with one carrier each, which is taken from virtual threads in the midst of calls.
   */
  private static void withoutACarrier(Shmem shmem, List<String> transports) throws Exception {
    Messages messages = shmem.messages();
    int other = 1 - shmem.myPe();
    SymmetricLongs counter = shmem.heap().longs(1);
    AtomicBoolean stop = new AtomicBoolean();
    AtomicLong calls = new AtomicLong();
    AtomicLong added = new AtomicLong();
    List<Thread> threads = new ArrayList<>();
    for (Runnable call :
        List.<Runnable>of(
            () -> messages.send(other, 1, new byte[LARGE * 3], 0, LARGE * 3),
            () -> messages.receive(other, 1, new byte[LARGE * 3], 0, LARGE * 3),
            () -> messages.probe(other, 99),
            () -> {
              counter.at(other).fetchAdd(0, 1);
              added.incrementAndGet();
            })) {
      threads.add(Thread.startVirtualThread(() -> repeat(call, stop, calls)));
    }
    for (int round = 0; round < 6; round++) {
      for (long before = calls.get(); calls.get() < before + 20; Thread.sleep(1)) {
        threads.forEach(Thread::interrupt);
      }
      AtomicBoolean busy = takeTheCarrier();
      for (int i = 0; i < 10; i++) {
        messages.sendReceive(other, 2, bytes(), other, 2, bytes());
        counter.at(other).fetchAdd(0, 1);
        added.incrementAndGet();
      }
      CompletableFuture<Status> future = messages.startReceive(other, 3, bytes()).toFuture();
      messages.send(other, 3, bytes());
      assertThat(future.join().bytes()).isEqualTo(LARGE);
      if (shmem.myPe() == 0 && round >= 4 && !transports.isEmpty()) {
        shmem.components().set("spml", transports.get(round - 4));
      }
      shmem.barrierAll();
      busy.set(false);
    }
    stop.set(true);
    for (Thread thread : threads) {
      do {
        thread.interrupt();
      } while (!thread.join(Duration.ofMillis(10)));
    }
    long total = shmem.world().reduce(Reduction.SUM, added.get());
    assertThat(shmem.world().reduce(Reduction.SUM, counter.local().get(0))).isEqualTo(total);
  }

  private static void repeat(Runnable call, AtomicBoolean stop, AtomicLong calls) {
    for (int count = 1; !stop.get(); count++) {
      try {
        call.run();
        calls.incrementAndGet();
      } catch (WaitInterruptedException _) {
        Thread.interrupted();
      }
      // The JDK's scheduler may run a thread that only yields for ever, and no other.
      if (count % 8 == 0) {
        Thread.interrupted();
        LockSupport.parkNanos(100_000);
      }
    }
  }

  /** Returns the flag to lower in order to give it back. */
  private static AtomicBoolean takeTheCarrier() throws InterruptedException {
    AtomicBoolean busy = new AtomicBoolean(true);
    CountDownLatch mounted = new CountDownLatch(1);
    Thread.startVirtualThread(
        () -> {
          mounted.countDown();
          while (busy.get()) {
            Thread.onSpinWait();
          }
        });
    mounted.await();
    return busy;
  }

  private static MemorySegment bytes() {
    return MemorySegment.ofArray(new byte[LARGE]);
  }

  /** For three PEs. PE 2 pauses the lock's home, and then the PE ahead of it in the line. */
  private static void besidePausedPes(Shmem shmem) throws Exception {
    long[] pids = shmem.world().collect(ProcessHandle.current().pid());
    SymmetricLock lock = shmem.heap().lock();
    assertThat(lock.home()).isZero();
    for (int paused = 0; paused < 2; paused++) {
      if (shmem.myPe() == 1) {
        lock.lock();
      }
      shmem.barrierAll();
      if (shmem.myPe() == 2) {
        signal("STOP", pids[paused]);
        try {
          awaitStop(pids[paused]);
          assertThat(lock.tryLock(20, MILLISECONDS)).isFalse();
          assertThat(lock.tryLock(20, MILLISECONDS)).isFalse();
          assertThat(lock.tryLock(0, MILLISECONDS)).isFalse();
          // What is left of the attempt holds no other wait up.
          assertThat(shmem.messages().probe(2, 0, Duration.ofMillis(200))).isEmpty();
        } finally {
          signal("CONT", pids[paused]);
        }
      }
      shmem.barrierAll();
      if (shmem.myPe() == 1) {
        lock.unlock();
      }
      lock.lock();
      lock.unlock();
      shmem.barrierAll();
    }
    lock.free();
  }

  private static void signal(String name, long pid) throws Exception {
    assertThat(new ProcessBuilder("sh", "-c", "kill -s " + name + " " + pid).start().waitFor())
        .isZero();
  }

  private static void awaitStop(long pid) throws Exception {
    while (!Files.readString(Path.of("/proc/" + pid + "/stat")).contains(") T ")) {
      Thread.yield();
    }
  }
}
