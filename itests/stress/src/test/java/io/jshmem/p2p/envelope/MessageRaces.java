package io.jshmem.p2p.envelope;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.jshmem.Request;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Wait;
import io.jshmem.spi.Waits;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The races of the message engine. They are in its package because it has no public parts. */
public final class MessageRaces {
  private MessageRaces() {}

  /** Parks until it is woken, and records a wait that was over but whose thread nobody woke. */
  private static final class ParkingDriver implements Waits, TransferDriver {
    private static final long LOST_NANOS = 5_000_000_000L;
    private final EngineLock lock = new EngineLock();
    volatile boolean lost;

    @Override
    public Waits waits() {
      return this;
    }

    @Override
    public EngineLock engineLock() {
      return lock;
    }

    @Override
    public void poll() {}

    @Override
    public void failLostBuffers() {}

    @Override
    public boolean await(Wait wait, Deadline deadline) {
      while (!wait.isOver()) {
        long start = System.nanoTime();
        LockSupport.parkNanos(LOST_NANOS);
        if (System.nanoTime() - start >= LOST_NANOS && wait.isOver()) {
          lost = true;
        }
      }
      return true;
    }

    @Override
    public boolean pause(int attempt, Deadline deadline) {
      return false;
    }

    @Override
    public boolean maySpin() {
      return false;
    }
  }

  /** A transfer that the test finishes itself. */
  private static final class ManualTransfer extends Transfer {
    ManualTransfer(TransferDriver driver) {
      super(driver);
    }

    void deliver(int tag) {
      driver.engineLock().run(() -> complete(0, tag, 0));
    }

    void reuse() {
      driver.engineLock().run(this::reset);
    }

    @Override
    IntStream peers() {
      return IntStream.empty();
    }

    @Override
    void detach(RuntimeException cause) {}

    @Override
    public boolean cancel() {
      return false;
    }

    @Override
    public String describe() {
      return "a transfer";
    }
  }

  @JCStressTest
  @Outcome(id = "true, false", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The wait ended early, or its wake-up was lost.")
  @State
  public static class TheLastCompletionWakesTheWaiter {
    private final ParkingDriver driver = new ParkingDriver();
    private final ManualTransfer first = new ManualTransfer(driver);
    private final ManualTransfer second = new ManualTransfer(driver);

    @Actor
    public void signaller() {
      second.deliver(0);
      first.deliver(0);
    }

    @Actor
    public void waiter(ZZ_Result result) {
      Request.awaitAll(first, second);
      result.r1 = first.isOver() && second.isOver();
      result.r2 = driver.lost;
    }
  }

  @JCStressTest
  @Outcome(id = "1, 2", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "A signal of the first wait reached the second, or was lost.")
  @State
  public static class AReusedRequestIsSafeFromItsLastSignaller {
    private final ParkingDriver driver = new ParkingDriver();
    private final ManualTransfer transfer = new ManualTransfer(driver);
    private volatile boolean reused;

    @Actor
    public void signaller() {
      transfer.deliver(1);
      while (!reused) {
        Thread.yield();
      }
      transfer.deliver(2);
    }

    @Actor
    public void waiter(JJ_Result result) {
      result.r1 = transfer.await().tag();
      transfer.reuse();
      reused = true;
      result.r2 = transfer.await().tag() + (driver.lost ? 100L : 0L);
    }
  }

  @JCStressTest
  @Outcome(
      id = {"0, 7", "1, 7"},
      expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The receiver read a buffer that the sender had taken back.")
  @State
  public static class ASenderReusesItsBufferOnlyIfItWonTheRace {
    private final long[] buffer = {7};
    private final BorrowedBuffer lent = new BorrowedBuffer(MemorySegment.ofArray(buffer));

    @Actor
    public void sender(JJ_Result result) {
      if (lent.replaceWithCopy()) {
        buffer[0] = 9;
        result.r1 = 1;
      }
    }

    @Actor
    public void receiver(JJ_Result result) {
      long[] into = new long[1];
      lent.read(0, MemorySegment.ofArray(into), Long.BYTES);
      result.r2 = into[0];
    }
  }
}
