package io.jshmem.spml.shm;

import io.jshmem.spi.Region;
import io.jshmem.spi.Route;
import io.jshmem.spi.Transport;
import io.jshmem.spi.support.ServiceThreads;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;

/**
 * Makes the strict routes of one PE, and lets their operations take effect in the end, as a program
 * may poll for a put. The delay is long at first, and shrinks in a program that relies on this.
 */
final class StrictTransport implements Transport {
  private static final long TICK_NANOS = 1_000_000;
  private static final long LARGEST_BUDGET_NANOS = 1_000_000_000;

  private final Region region;
  private final List<StrictEndpoint> endpoints = new CopyOnWriteArrayList<>();
  private final Thread thread;
  private volatile boolean closed;

  StrictTransport(Region region) {
    this.region = region;
    this.thread = ServiceThreads.create("jshmem-strict-" + region.job().pe(), this::run);
    thread.start();
  }

  @Override
  public String address() {
    return "";
  }

  @Override
  public Optional<Route> connect(int pe, String address) {
    return region
        .mapping(pe)
        .map(
            memory -> {
              StrictEndpoint endpoint =
                  new StrictEndpoint(
                      memory, region.programOffset(), force -> region.wakePeer(memory, force));
              endpoints.add(endpoint);
              return endpoint;
            });
  }

  /** The runtime itself waits for the PEs that have mapped the region. */
  @Override
  public boolean fenceRefused() {
    return true;
  }

  @Override
  public void close() {
    closed = true;
    ServiceThreads.join(thread);
  }

  /** Each delay spends from a budget, which an eighth of the passing time refills. */
  private void run() {
    long budget = LARGEST_BUDGET_NANOS;
    for (long last = System.nanoTime(); !closed; LockSupport.parkNanos(TICK_NANOS)) {
      long now = System.nanoTime();
      long delay = budget / 2;
      boolean released = false;
      endpoints.removeIf(StrictEndpoint::isAbandoned);
      for (StrictEndpoint endpoint : endpoints) {
        released |= endpoint.releaseAfter(delay);
      }
      budget = Math.min(LARGEST_BUDGET_NANOS, budget + (now - last) / 8 - (released ? delay : 0));
      last = now;
    }
  }
}
