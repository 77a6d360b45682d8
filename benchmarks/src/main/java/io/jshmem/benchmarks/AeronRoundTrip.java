package io.jshmem.benchmarks;

import io.aeron.Aeron;
import io.aeron.CommonContext;
import io.aeron.Image;
import io.aeron.Publication;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.FragmentHandler;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.IntStream;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The loop of the row message_8b over Aeron IPC, between two spinning threads with exclusive
 * publications. The driver sleeps when idle, so that it takes no core from them.
 */
public final class AeronRoundTrip {
  private static final int COUNT = 100_000;
  private static final int UNTIMED = 20;
  private static final int TIMED = 9;

  private final Publication out;
  private final Image in;
  private final UnsafeBuffer buffer = new UnsafeBuffer(ByteBuffer.allocateDirect(Long.BYTES));
  private final FragmentHandler copy =
      (source, offset, length, _) -> buffer.putBytes(0, source, offset, length);

  private AeronRoundTrip(Publication out, Subscription subscription) {
    while (subscription.hasNoImages()) {
      Thread.yield();
    }
    this.out = out;
    this.in = subscription.imageAtIndex(0);
  }

  public static void main(String[] args) throws InterruptedException {
    MediaDriver.Context settings =
        new MediaDriver.Context()
            .threadingMode(ThreadingMode.SHARED)
            .sharedIdleStrategy(new SleepingMillisIdleStrategy(1))
            .ipcTermBufferLength(4 << 20)
            .dirDeleteOnShutdown(true);
    try (MediaDriver driver = MediaDriver.launchEmbedded(settings);
        Aeron aeron =
            Aeron.connect(new Aeron.Context().aeronDirectoryName(driver.aeronDirectoryName()))) {
      Publication pings = aeron.addExclusivePublication(CommonContext.IPC_CHANNEL, 1);
      Publication pongs = aeron.addExclusivePublication(CommonContext.IPC_CHANNEL, 2);
      AeronRoundTrip caller =
          new AeronRoundTrip(pings, aeron.addSubscription(CommonContext.IPC_CHANNEL, 2));
      AeronRoundTrip echo =
          new AeronRoundTrip(pongs, aeron.addSubscription(CommonContext.IPC_CHANNEL, 1));
      Thread echoing =
          Thread.ofPlatform()
              .start(() -> IntStream.range(0, UNTIMED + TIMED).forEach(_ -> echo.round(false)));
      double[] nanos =
          IntStream.range(0, UNTIMED + TIMED).mapToDouble(_ -> caller.round(true)).toArray();
      echoing.join();
      System.out.printf(
          Locale.ROOT,
          "aeron_ipc_8b %.2f%n",
          Arrays.stream(nanos, UNTIMED, nanos.length).sorted().toArray()[TIMED / 2]);
    }
  }

  private double round(boolean calls) {
    long start = System.nanoTime();
    for (int i = 0; i < COUNT; i++) {
      if (!calls) {
        receive();
      }
      while (out.offer(buffer) < 0) {
        Thread.onSpinWait();
      }
      if (calls) {
        receive();
      }
    }
    return (double) (System.nanoTime() - start) / COUNT;
  }

  private void receive() {
    while (in.poll(copy, 1) == 0) {
      Thread.onSpinWait();
    }
  }
}
