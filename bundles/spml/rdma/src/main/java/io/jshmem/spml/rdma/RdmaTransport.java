package io.jshmem.spml.rdma;

import io.jshmem.ShmemException;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Job;
import io.jshmem.spi.Region;
import io.jshmem.spi.Route;
import io.jshmem.spi.Transport;
import io.jshmem.spi.support.Backoff;
import java.lang.foreign.Arena;
import java.util.Collection;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** Starts and stops UCX on one PE, and makes its routes. */
final class RdmaTransport implements Transport {
  /** Leaves room for the other transports' addresses in what a PE publishes. */
  private static final int LONGEST_ADDRESS = 24_000;

  private static final long LONGEST_CLOSE_NANOS = 2_000_000_000L;

  /** A close ends once the peers have sent no request for this long. */
  private static final long IDLE_NANOS = 10_000_000;

  private static final long CLOSING_PARK_NANOS = 100_000;

  /** The route to this PE itself, which connects only if the card performs the atomics. */
  final Endpoint loopback;

  private final Job job;
  private final Arena arena;
  private final UcpContext context;
  private final RdmaEngine engine;
  private final RdmaProgressThread progress;
  private final String address;
  private final Collection<RdmaTransport> running;
  private final Runnable stopWatching;
  private final AtomicBoolean closed = new AtomicBoolean();

  private RdmaTransport(
      Region region,
      Arena arena,
      UcpContext context,
      UcpWorker worker,
      Collection<RdmaTransport> running) {
    this.running = running;
    this.arena = arena;
    this.context = context;
    this.job = region.job();
    // Named objects are registered once they are used, which is too late for the card's atomics.
    long reach = context.hasAtomics ? region.namedOffset() : Long.MAX_VALUE;
    long pinnable = context.cards().isEmpty() ? 0 : Math.min(reach, region.pinnableBytes());
    HeapRegistrations heap = new HeapRegistrations(context, arena, region, pinnable);
    address = heap.address(worker.address()).text();
    if (address.length() > LONGEST_ADDRESS) {
      throw new ShmemException(
          "UCX's address takes %s bytes, and at most %s fit; name fewer devices in spml.rdma.devices"
              .formatted(address.length(), LONGEST_ADDRESS));
    }
    engine = new RdmaEngine(region, worker, new OperationPool(context, arena), heap);
    // UCX does not tell whether a device pins the pages or follows the mapping.
    stopWatching = pinnable > 0 ? region.pinPages(engine::onAllocated) : () -> {};
    loopback = new RdmaEndpoint(engine, job.pe(), heap.address(worker.address()));
    progress = new RdmaProgressThread(engine, region.job());
    progress.start();
    running.add(this);
  }

  @SuppressWarnings("MustBeClosedChecker") // The transport closes the arena.
  static RdmaTransport open(Region region, Collection<RdmaTransport> running) {
    Job job = region.job();
    Ucp ucp = UcpLibrary.load(job.get(RdmaComponent.LIBRARY));
    UcpContext context =
        new UcpContext(
            ucp,
            UcxSettings.of(ucp, job, region.networkAddress()),
            job.size(),
            CardAtomicComponent.isChosen(job));
    Arena arena = Arena.ofShared();
    UcpWorker worker = null;
    try {
      worker = new UcpWorker(context, arena);
      return new RdmaTransport(region, arena, context, worker, running);
    } catch (RuntimeException | Error e) {
      if (worker != null) {
        worker.close();
      }
      context.close();
      arena.close();
      throw e;
    }
  }

  boolean serves(Job other) {
    return job.pe() == other.pe() && job.name().equals(other.name());
  }

  @Override
  public String address() {
    return address;
  }

  @Override
  public Optional<Route> connect(int pe, String address) {
    return RdmaAddress.parse(address).map(parsed -> new RdmaEndpoint(engine, pe, parsed));
  }

  @Override
  public boolean poll() {
    return engine.poll();
  }

  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    running.remove(this);
    stopWatching.run();
    engine.beginClosing();
    progress.stop();
    try {
      drain();
    } finally {
      destroy();
    }
  }

  private void destroy() {
    engine.lock.lock();
    try (arena;
        context;
        var _ = engine.worker) {
      engine.stop();
    } finally {
      engine.lock.unlock();
    }
  }

  /** Finishes this PE's operations and serves the peers' last ones. */
  private void drain() {
    long start = System.nanoTime();
    long workedAt = start;
    for (long now = start;
        now - workedAt < IDLE_NANOS && now - start < LONGEST_CLOSE_NANOS;
        now = System.nanoTime()) {
      boolean worked;
      engine.lock.lock();
      try {
        engine.maintain();
        worked = engine.advance();
        if (worked || engine.isBusy()) {
          workedAt = System.nanoTime();
        }
      } finally {
        engine.lock.unlock();
      }
      if (!worked) {
        Backoff.park(CLOSING_PARK_NANOS);
      }
    }
  }
}
