package io.jshmem.job;

import static java.util.Objects.requireNonNull;

import io.jshmem.PeBody;
import io.jshmem.Shmem;
import io.jshmem.control.swap.ComponentContainer;
import io.jshmem.internal.Engine;
import io.jshmem.internal.Host;
import io.jshmem.management.AdminCommands;
import io.jshmem.runtime.util.Threads;
import io.jshmem.runtime.wait.WaitEngine;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One PE through its inits and closes: the first init joins a job, and the last close leaves it.
 */
public final class PeLifecycle implements Engine.HostedPe {
  private final Host host;
  private final ComponentContainer container;
  private final List<Departure> departures = new CopyOnWriteArrayList<>();
  private volatile @Nullable Supplier<RuntimeException> abortedBy;
  private volatile @Nullable JoinedPe joined;
  private volatile boolean arrivalReported;
  private int handles;

  /**
   * The addresses of the members of the job that has expelled this PE, with which it can rejoin
   * without a rendezvous.
   */
  private List<String> contacts = List.of();

  /** Creates a lifecycle that reads its settings anew for each job. */
  public PeLifecycle(Host host, ComponentContainer container) {
    this.host = host;
    this.container = container;
  }

  @Override
  public synchronized Shmem init() {
    JoinedPe pe = join();
    handles++;
    return new ShmemHandle(pe, () -> release(pe));
  }

  @Override
  public synchronized Shmem initForContainer() {
    return new ShmemHandle(join(), null);
  }

  @Override
  public boolean isInitialized() {
    return joined != null;
  }

  @Override
  public void runThreads(int pes, Map<String, String> parameters, PeBody body) {
    ThreadJob.run(pes, parameters, body, host, container);
  }

  @Override
  public List<String> describeWaits() {
    JoinedPe pe = joined;
    if (pe == null) {
      return List.of();
    }
    WaitEngine waits = pe.data.waits();
    // Describing a wait may read other PEs' memory, and they may be paused or dying.
    List<WaitEngine.WaitInfo> infos =
        CompletableFuture.supplyAsync(
                waits::describeWaits, task -> Threads.named("jshmem-describe").start(task))
            .completeOnTimeout(
                waits.describeWaits("something that involves a PE which does not answer"),
                300,
                TimeUnit.MILLISECONDS)
            .join();
    String who = "PE " + pe.data.job().pe();
    return infos.isEmpty()
        ? List.of(who + " is in no wait of jshmem")
        : infos.stream().map(info -> who + " " + info.sentence()).toList();
  }

  boolean isWaiting() {
    JoinedPe pe = joined;
    return pe != null && pe.data.waits().hasWaiters();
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
      List<Departure> earlier = departures.stream().filter(Departure::blocksNextJob).toList();
      List<String> known = contacts;
      contacts = List.of();
      pe = Startup.join(container, host, earlier, known, this::reportArrival);
      arrivalReported = false;
      joined = pe;
      Optional.ofNullable(abortedBy).ifPresent(this::abort);
      // Depart at once: the others can take this PE's locks only after it has unmapped their
      // memory.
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

  /**
   * Reports once for each job, however many attempts the join takes, because the launcher compares
   * the PEs' counts.
   */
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
