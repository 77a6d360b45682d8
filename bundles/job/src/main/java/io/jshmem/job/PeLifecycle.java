package io.jshmem.job;

import static java.util.Objects.requireNonNull;

import io.jshmem.PeBody;
import io.jshmem.Shmem;
import io.jshmem.control.swap.Installation;
import io.jshmem.internal.Engine;
import io.jshmem.internal.Host;
import io.jshmem.management.AdminCommands;
import io.jshmem.runtime.util.Threads;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One PE through its inits and closes: the first init joins a job, and the last close leaves it.
 */
public final class PeLifecycle implements Engine.HostedPe {
  private final Host host;
  private final Installation installation;
  private final List<Departure> departures = new CopyOnWriteArrayList<>();
  private volatile @Nullable Supplier<RuntimeException> abortedBy;
  private volatile @Nullable JoinedPe joined;
  private volatile boolean arrivalReported;
  private int handles;

  /** The members of the job that has expelled this PE, so that it needs no rendezvous to rejoin. */
  private List<String> contacts = List.of();

  /** Creates a lifecycle that reads its settings anew for each job. */
  public PeLifecycle(Host host, Installation installation) {
    this.host = host;
    this.installation = installation;
  }

  @Override
  public synchronized Shmem init() {
    JoinedPe pe = join();
    handles++;
    return new ShmemHandle(pe, () -> release(pe));
  }

  @Override
  public synchronized Shmem initForGuests() {
    return new ShmemHandle(join(), null);
  }

  @Override
  public boolean isInitialized() {
    return joined != null;
  }

  @Override
  public void runThreads(int pes, Map<String, String> parameters, PeBody body) {
    ThreadJob.run(pes, parameters, body, host, installation);
  }

  /** Makes the PE's waits throw, in this job and any later. */
  void abort(Supplier<RuntimeException> cause) {
    abortedBy = cause;
    JoinedPe pe = joined;
    if (pe != null) {
      pe.data.waits().fail(cause);
    }
  }

  @Override
  public void leave() {
    depart();
    departures.forEach(Departure::await);
  }

  @Override
  public void leaveAtOnce() {
    depart(pe -> pe.mode.leaveAtOnce(pe));
    departures.forEach(Departure::cutShort);
  }

  /** Returns the operator's commands on the job that this PE is in. */
  public AdminCommands commands() {
    return requireNonNull(joined).management.commands();
  }

  /** Leaves the job, and does not wait for the others. */
  void depart() {
    depart(JoinedPe::leave);
  }

  private synchronized void depart(Function<JoinedPe, Departure> way) {
    JoinedPe pe = joined;
    joined = null;
    handles = 0;
    departures.removeIf(Departure::isOver);
    if (pe != null) {
      departures.add(way.apply(pe));
    }
  }

  private JoinedPe join() {
    departIfExpelled();
    JoinedPe pe = joined;
    if (pe == null) {
      List<Departure> earlier = departures.stream().filter(Departure::keepsItsPlace).toList();
      List<String> known = contacts;
      contacts = List.of();
      pe = Startup.join(installation, host, earlier, known, this::reportArrival);
      arrivalReported = false;
      joined = pe;
      Optional.ofNullable(abortedBy).ifPresent(this::abort);
      // The others take its locks only once it has let go of their memory.
      pe.data
          .updater()
          .whenExpelled(
              () ->
                  Threads.named("jshmem-expelled")
                      .start(
                          () -> {
                            departIfExpelled();
                            host.expelled();
                          }));
    }
    return pe;
  }

  /** Once for each job, however many attempts it takes: a launcher compares the PEs' counts. */
  private void reportArrival() {
    if (!arrivalReported) {
      arrivalReported = true;
      host.joining();
    }
  }

  private synchronized void departIfExpelled() {
    JoinedPe pe = joined;
    if (pe != null && pe.data.members().isExpelled()) {
      contacts = pe.contacts();
      depart();
    }
  }

  private synchronized void release(JoinedPe pe) {
    if (!pe.equals(joined)) {
      return;
    }
    if (--handles == 0) {
      depart();
    } else {
      pe.data.routes().quiet();
    }
  }
}
