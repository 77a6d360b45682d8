package io.jshmem.control.failure;

import io.jshmem.control.routing.Transports;
import io.jshmem.runtime.pe.DepartureFlags;
import io.jshmem.runtime.util.Threads;
import io.jshmem.spi.Job;
import io.jshmem.spi.support.SerialExecutor;
import java.util.BitSet;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;

/**
 * The watch of a job that any death aborts. Each PE watches the next, and PE 0 relays departures.
 */
public final class RingWatch implements PeerWatch, DepartureRelay.Peers {
  private final Job job;
  private final Transports transports;
  private final DepartureFlags departures;
  private final DepartureRelay relay;

  /** Its thread ends with the routes, whose calls then throw. */
  private final Executor sender =
      new SerialExecutor(task -> Threads.named("jshmem-relay").start(task));

  public RingWatch(Job job, Transports transports, DepartureFlags departures) {
    this.job = job;
    this.transports = transports;
    this.departures = departures;
    this.relay = new DepartureRelay(job.size(), this);
  }

  @Override
  public void poll() {
    transports.watchPeers();
    if (departures.isRelayed() && job.pe() == 0) {
      BitSet closed = new BitSet();
      IntStream.range(1, job.size()).filter(departures::hasLeft).forEach(closed::set);
      closed.set(0, departures.hasAnnounced());
      relay.poll(closed, System.nanoTime()).ifPresent(sender::execute);
    }
  }

  @Override
  public void tell(int pe, BitSet closed) {
    departures.relay(pe, closed);
  }

  @Override
  public void complete(int pe) {
    departures.complete(pe);
  }
}
