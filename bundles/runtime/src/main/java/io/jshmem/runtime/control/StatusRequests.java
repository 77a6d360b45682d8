package io.jshmem.runtime.control;

import io.jshmem.runtime.monitor.PeStatus;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.wait.SerialWorker;
import io.jshmem.runtime.wait.Waiting;
import io.jshmem.spi.ControlChannel;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Asks other PEs for their status, and answers them. For the control thread. */
final class StatusRequests {
  private static final Duration LONGEST_DESCRIPTION = Duration.ofSeconds(1);

  private static final class Outgoing {
    final int pe;
    final boolean json;
    final CompletableFuture<String> answer = new CompletableFuture<>();
    @Nullable Future<?> delivery;

    Outgoing(int pe, boolean json) {
      this.pe = pe;
      this.json = json;
    }
  }

  /** Another PE's request, and how long it waits to have this PE's waits described. */
  private record Incoming(int from, long number, boolean json, Deadline deadline) {}

  private final LocalPe pe;
  private final RegionChannel channel;
  private final Function<List<Waiting.Vigil>, PeStatus> status;
  private final AtomicLong numbers = new AtomicLong();
  private final Map<Long, Outgoing> outgoing = new ConcurrentHashMap<>();
  private final Queue<Incoming> incoming = new ArrayDeque<>();

  /** Describing a wait may read other PEs' memory, and so block while one of them is paused. */
  private final SerialWorker describer;

  private CompletableFuture<List<Waiting.Vigil>> waits =
      CompletableFuture.completedFuture(List.of());

  StatusRequests(
      LocalPe pe, RegionChannel channel, Function<List<Waiting.Vigil>, PeStatus> status) {
    this.pe = pe;
    this.channel = channel;
    this.status = status;
    this.describer = new SerialWorker("jshmem-status" + pe.job().pe());
  }

  /** The caller completes the result when it gives up. Thread-safe. */
  CompletableFuture<String> ask(int other, boolean json) {
    long number = numbers.incrementAndGet();
    Outgoing request = new Outgoing(other, json);
    outgoing.put(number, request);
    var _ = request.answer.whenComplete((_, _) -> outgoing.remove(number));
    return request.answer;
  }

  void advance() {
    outgoing.forEach(this::advance);
    channel.drain(RegionChannel.Topic.STATUS_REQUEST).forEach(this::onRequest);
    while (!incoming.isEmpty() && (waits.isDone() || incoming.element().deadline.hasExpired())) {
      answer(incoming.remove());
    }
    for (ControlChannel.Received received : channel.drain(RegionChannel.Topic.STATUS)) {
      Decoder in = new Decoder(received.message());
      Optional.ofNullable(outgoing.get(in.getLong()))
          .ifPresent(request -> request.answer.complete(in.getText()));
    }
  }

  /** Thread-safe. The routes must have been given up, which ends a description that is blocked. */
  void close() {
    describer.close(LONGEST_DESCRIPTION);
  }

  private void onRequest(ControlChannel.Received request) {
    if (waits.isDone()) {
      waits = describer.submit(() -> pe.waits().vigils());
    }
    Decoder in = new Decoder(request.message());
    incoming.add(
        new Incoming(
            request.from(), in.getLong(), in.getBoolean(), Deadline.after(LONGEST_DESCRIPTION)));
  }

  private void answer(Incoming request) {
    PeStatus present =
        status.apply(
            waits.state() == Future.State.SUCCESS
                ? waits.resultNow()
                : pe.waits().vigils("something that involves a PE which does not answer"));
    String text = request.json ? present.json() : present.text();
    // Who asked has a time-out of its own.
    var _ =
        channel.send(
            request.from,
            RegionChannel.Topic.STATUS,
            new Encoder().putLong(request.number).putText(text).toBytes());
  }

  private void advance(long number, Outgoing request) {
    boolean isCutOff = pe.window(request.pe).junction().controlEndpoint().isEmpty();
    // Or the requests to a paused PE would pile up for as long as top runs.
    if (request.delivery == null && !isCutOff && !channel.hasBacklog(request.pe)) {
      request.delivery =
          channel.send(
              request.pe,
              RegionChannel.Topic.STATUS_REQUEST,
              new Encoder().putLong(number).putBoolean(request.json).toBytes());
    }
    if (isCutOff || (request.delivery != null && request.delivery.state() == Future.State.FAILED)) {
      request.answer.complete(PeStatus.silent(request.pe, "cannot be reached", request.json));
    }
  }
}
