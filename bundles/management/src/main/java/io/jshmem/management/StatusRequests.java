package io.jshmem.management;

import io.jshmem.control.driver.RegionChannel;
import io.jshmem.control.driver.SerialWorker;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.wait.WaitEngine;
import io.jshmem.spi.ControlChannel;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Job;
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
import org.jspecify.annotations.Nullable;

/** Asks other PEs for their status, and answers them. For the control thread. */
final class StatusRequests {
  private static final Duration LONGEST_DESCRIPTION = Duration.ofSeconds(1);

  private static final class Outgoing {
    final int pe;
    final CompletableFuture<StatusReply> answer = new CompletableFuture<>();
    @Nullable Future<?> delivery;

    Outgoing(int pe) {
      this.pe = pe;
    }
  }

  /**
   * Another PE's request. At the deadline it is answered without the descriptions of this PE's
   * waits.
   */
  private record Incoming(int from, long number, Deadline deadline) {}

  private final Routes routes;
  private final WaitEngine waits;
  private final Runnable wake;
  private final RegionChannel channel;
  private final StatusSource status;
  private final AtomicLong numbers = new AtomicLong();
  private final Map<Long, Outgoing> outgoing = new ConcurrentHashMap<>();
  private final Queue<Incoming> incoming = new ArrayDeque<>();

  /** Describing a wait may read other PEs' memory, and so block while one of them is paused. */
  private final SerialWorker describer;

  private CompletableFuture<List<WaitEngine.WaitInfo>> described =
      CompletableFuture.completedFuture(List.of());

  /** The last argument wakes the control thread. */
  StatusRequests(
      Job job,
      Routes routes,
      WaitEngine waits,
      RegionChannel channel,
      StatusSource status,
      Runnable wake) {
    this.routes = routes;
    this.waits = waits;
    this.wake = wake;
    this.channel = channel;
    this.status = status;
    this.describer = new SerialWorker("jshmem-status" + job.pe());
  }

  /**
   * Asks a PE for its status. A caller that gives up must complete the result itself. Thread-safe.
   */
  CompletableFuture<StatusReply> ask(int other) {
    long number = numbers.incrementAndGet();
    Outgoing request = new Outgoing(other);
    outgoing.put(number, request);
    var _ = request.answer.whenComplete((_, _) -> outgoing.remove(number));
    wake.run();
    return request.answer;
  }

  void advance() {
    outgoing.forEach(this::advance);
    channel.drain(RegionChannel.Topic.STATUS_REQUEST).forEach(this::onRequest);
    while (!incoming.isEmpty()
        && (described.isDone() || incoming.element().deadline.hasExpired())) {
      answer(incoming.remove());
    }
    for (ControlChannel.Received received : channel.drain(RegionChannel.Topic.STATUS)) {
      Decoder in = new Decoder(received.message());
      Optional.ofNullable(outgoing.get(in.getLong()))
          .ifPresent(request -> request.answer.complete(PeStatus.read(in)));
    }
  }

  /** Give up the routes first, which ends a description that is blocked. Thread-safe. */
  void close() {
    describer.close(LONGEST_DESCRIPTION);
  }

  private void onRequest(ControlChannel.Received request) {
    if (described.isDone()) {
      described = describer.submit(() -> waits.describeWaits());
    }
    Decoder in = new Decoder(request.message());
    incoming.add(new Incoming(request.from(), in.getLong(), Deadline.after(LONGEST_DESCRIPTION)));
  }

  private void answer(Incoming request) {
    PeStatus present =
        status.read(
            described.state() == Future.State.SUCCESS
                ? described.resultNow()
                : waits.describeWaits("something that involves a PE which does not answer"));

    // A failure can be ignored, because the PE that asked has its own time-out.
    var _ =
        channel.send(
            request.from,
            RegionChannel.Topic.STATUS,
            present.write(new Encoder().putLong(request.number)).toBytes());
  }

  private void advance(long number, Outgoing request) {
    boolean isUnreachable = routes.to(request.pe).switcher().controlEndpoint().isEmpty();
    // Do not send behind a backlog, or the requests to a paused PE would pile up for as long as top
    // runs.
    if (request.delivery == null && !isUnreachable && !channel.hasBacklog(request.pe)) {
      request.delivery =
          channel.send(
              request.pe,
              RegionChannel.Topic.STATUS_REQUEST,
              new Encoder().putLong(number).toBytes());
    }
    if (isUnreachable
        || (request.delivery != null && request.delivery.state() == Future.State.FAILED)) {
      request.answer.complete(new StatusReply.Unavailable(request.pe, "cannot be reached"));
    }
  }
}
