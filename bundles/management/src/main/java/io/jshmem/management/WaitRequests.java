package io.jshmem.management;

import io.jshmem.control.driver.RegionChannel;
import io.jshmem.control.driver.SerialWorker;
import io.jshmem.runtime.pe.Presence;
import io.jshmem.spi.ControlChannel;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Asks other PEs what they wait for, and answers them. */
final class WaitRequests {
  private static final Duration LONGEST_ANSWER = Duration.ofSeconds(2);
  private static final long POLL_NANOS = 10_000_000;

  private final RegionChannel channel;
  private final Presence presence;
  private final Supplier<PeWaits> own;
  private final Runnable wake;
  private final SerialWorker responder;

  /** The number of each PE's latest request that has no answer yet. For the control thread. */
  private final Map<Integer, Long> incoming = new HashMap<>();

  private final Map<Integer, PeWaits> answers = new ConcurrentHashMap<>();
  private final Set<Integer> undelivered = ConcurrentHashMap.newKeySet();
  private volatile long number;
  private volatile boolean closed;

  /** The last argument wakes the control thread. */
  WaitRequests(
      int me, RegionChannel channel, Presence presence, Supplier<PeWaits> own, Runnable wake) {
    this.channel = channel;
    this.presence = presence;
    this.own = own;
    this.wake = wake;
    this.responder = new SerialWorker("jshmem-waits" + me);
  }

  /** Blocks, and returns the answers that come in time. For one thread at a time. */
  Map<Integer, PeWaits> ask(Collection<Integer> pes) {
    long request = number + 1;
    synchronized (answers) {
      number = request;
      answers.clear();
    }
    // Requests to a paused PE must not pile up.
    List<Integer> asked =
        pes.stream()
            .filter(
                pe ->
                    !presence.hasLeft(pe) && presence.isListening(pe) && !undelivered.contains(pe))
            .toList();
    for (int pe : asked) {
      undelivered.add(pe);
      var _ =
          channel
              .send(pe, RegionChannel.Topic.WAITS_REQUEST, new Encoder().putLong(request).toBytes())
              .whenComplete((_, _) -> undelivered.remove(pe));
    }
    long start = System.nanoTime();
    for (Deadline deadline = Deadline.after(LONGEST_ANSWER);
        answers.size() < asked.size() && !deadline.hasExpired() && !closed; ) {
      wake.run();
      LockSupport.parkNanos(Math.max(POLL_NANOS, (System.nanoTime() - start) / 2));
    }
    return Map.copyOf(answers);
  }

  /** For the control thread. */
  void advance() {
    for (ControlChannel.Received request : channel.drain(RegionChannel.Topic.WAITS_REQUEST)) {
      incoming.put(request.from(), new Decoder(request.message()).getLong());
    }
    if (!incoming.isEmpty() && responder.isIdle()) {
      Map<Integer, Long> requests = Map.copyOf(incoming);
      incoming.clear();
      var _ = responder.execute(() -> answer(requests));
    }
    for (ControlChannel.Received answer : channel.drain(RegionChannel.Topic.WAITS)) {
      Decoder in = new Decoder(answer.message());
      synchronized (answers) {
        if (in.getLong() == number) {
          answers.put(answer.from(), PeWaits.read(in));
        }
      }
    }
  }

  void close() {
    closed = true;
    responder.close(LONGEST_ANSWER);
  }

  private void answer(Map<Integer, Long> requests) {
    PeWaits waits = own.get();
    // A failure can be ignored, because a PE that does not answer is in no deadlock.
    requests.forEach(
        (pe, request) -> {
          var _ =
              channel.send(
                  pe,
                  RegionChannel.Topic.WAITS,
                  waits.write(new Encoder().putLong(request)).toBytes());
        });
  }
}
