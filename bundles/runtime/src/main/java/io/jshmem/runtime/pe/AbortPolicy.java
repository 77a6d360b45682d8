package io.jshmem.runtime.pe;

import io.jshmem.PeerFailedException;
import io.jshmem.ShmemException;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.memory.RegionLayout;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.util.Threads;
import io.jshmem.runtime.wait.WaitEngine;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Any death ends the job: every wait throws, and the other PEs are told. */
public final class AbortPolicy implements FailurePolicy {
  private static final long DEATH_CHECK_NANOS = 100_000_000;

  private final Job job;
  private final Routes routes;
  private final WaitEngine waits;
  private final DepartureFlags departures;
  private final Rendezvous rendezvous;
  private long lastDeathCheck = System.nanoTime();
  private volatile boolean failed;

  public AbortPolicy(
      Job job, Routes routes, WaitEngine waits, DepartureFlags departures, Rendezvous rendezvous) {
    this.job = job;
    this.routes = routes;
    this.waits = waits;
    this.departures = departures;
    this.rendezvous = rendezvous;
  }

  @Override
  public boolean isLost(int pe) {
    return routes.to(pe).switcher().isLost() || !rendezvous.isAlive(pe);
  }

  @Override
  public boolean isOver() {
    return failed;
  }

  @Override
  public String describeLoss() {
    // Where departures are relayed, it may have closed without this PE knowing.
    return departures.isRelayed()
        ? "has ended before all PEs had closed"
        : "has ended without closing its Shmem";
  }

  @Override
  public void giveUp(int pe, String cause) {
    // Without PE 0, the PEs that wait for their release would wait forever.
    boolean left = departures.hasLeft(pe) && !(pe == 0 && departures.awaitsRelease());
    String outcome =
        left
            ? "has left the job, and its memory cannot be reached any more"
            : cause + ", which ends the job";
    Supplier<RuntimeException> failure =
        () -> new PeerFailedException(pe, "PE " + pe + " " + outcome);
    boolean isFirstLoss = !left && !failed;
    if (!left) {
      failed = true;
      waits.fail(failure);
    }
    if (pe != job.pe()) {
      routes.to(pe).switcher().abandon(failure);
    }
    // If the rendezvous shows the death, every PE sees it there and needs no message.
    if (isFirstLoss && rendezvous.isAlive(pe)) {
      Threads.named("jshmem-loss")
          .start(() -> routes.storeOnAllPeers(RegionLayout.FIRST_LOSS, pe + 1L));
    }
  }

  @Override
  public void onBrokenRoute(int pe, Endpoint.Health health, boolean isOverdue) {
    if (departures.hasLeft(pe)
        || (rendezvous.seesDeaths() ? !rendezvous.isAlive(pe) : health == Endpoint.Health.DEAD)) {
      giveUp(pe, describeLoss());
    } else if (isOverdue) {
      giveUp(
          pe,
          "could not be reached from PE %s by any transport for %s ms (route.timeout)"
              .formatted(job.pe(), job.get(Parameters.ROUTE_TIMEOUT).toMillis()));
    }
  }

  @Override
  public void onThreadFailure(Throwable fault) {
    String name = Thread.currentThread().getName();
    waits.fail(() -> new ShmemException("the thread " + name + " failed", fault));
  }

  @Override
  public void tolerate(PeerFailedException failure) {
    throw failure;
  }

  @Override
  public void watchDeaths() {
    long reported = routes.to(job.pe()).load(RegionLayout.FIRST_LOSS);
    if (reported != 0 && !failed) {
      failed = true;
      giveUp((int) reported - 1, describeLoss() + ", or cannot be reached");
    }
    if ((waits.hasWaiters() || !routes.areAllMapped())
        && System.nanoTime() - lastDeathCheck > DEATH_CHECK_NANOS) {
      lastDeathCheck = System.nanoTime();
      IntStream.range(0, job.size())
          .filter(pe -> !routes.to(pe).switcher().isLost() && !rendezvous.isAlive(pe))
          .forEach(pe -> giveUp(pe, describeLoss()));
    }
  }
}
