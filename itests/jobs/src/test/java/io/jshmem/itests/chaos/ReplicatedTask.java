package io.jshmem.itests.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Codec;
import io.jshmem.Counter;
import io.jshmem.PeerFailedException;
import io.jshmem.Replicated;
import io.jshmem.Shmem;
import io.jshmem.testkit.CallHistory;
import io.jshmem.testkit.CallHistory.Operation;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.function.Supplier;

/** Calls a replicated counter, map and queue, and tells the driver of each call's start and end. */
final class ReplicatedTask {
  private final Shmem shmem;
  private boolean isInDoubt = true;

  ReplicatedTask(Shmem shmem) {
    this.shmem = shmem;
  }

  void call(Random random) {
    Replicated objects = shmem.replicated();
    if (isInDoubt) {
      // The log keeps a PE's calls in order. After this one, none that threw can still take effect.
      objects.counter("settled").addAndGet(1);
      IO.println("settled " + System.nanoTime());
      isInDoubt = false;
    }
    long value = random.nextLong(1, 1_000_000);
    Counter counter = objects.counter("counter");
    Map<Long, Long> map = objects.map("map", Codec.LONG, Codec.LONG);
    Queue<Long> queue = objects.queue("queue", Codec.LONG, CallHistory.CAPACITY);
    switch (random.nextInt(6)) {
      case 0 -> record("counter", Operation.ADD, value, () -> counter.addAndGet(value));
      case 1 -> record("counter", Operation.GET, 0, counter::get);
      case 2 -> record("map", Operation.SWAP, value, () -> map.put(0L, value));
      case 3 -> record("map", Operation.GET, 0, () -> map.get(0L));
      case 4 -> record("queue", Operation.OFFER, value, () -> queue.offer(value) ? 1L : 0L);
      default -> record("queue", Operation.POLL, 0, queue::poll);
    }
  }

  private void record(String object, Operation operation, long argument, Supplier<Long> call) {
    isInDoubt = true;
    IO.println("call " + System.nanoTime() + " " + object + " " + operation + " " + argument);
    long result;
    try {
      result = Objects.requireNonNullElse(call.get(), 0L);
    } catch (PeerFailedException e) {
      assertThat(e.pe())
          .as("the PE whose failure a replicated call reports")
          .isEqualTo(shmem.myPe());
      throw e;
    }
    IO.println("result " + System.nanoTime() + " " + result);
    isInDoubt = false;
  }
}
