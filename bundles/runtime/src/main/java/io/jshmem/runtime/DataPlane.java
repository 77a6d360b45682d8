package io.jshmem.runtime;

import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.memory.HeapSpace;
import io.jshmem.runtime.memory.PrivateLayout;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.AbortPolicy;
import io.jshmem.runtime.pe.ContinuePolicy;
import io.jshmem.runtime.pe.DepartureFlags;
import io.jshmem.runtime.pe.FailurePolicy;
import io.jshmem.runtime.pe.FencingTable;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipUpdater;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.pe.Presence;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.route.UnconfirmedWrites;
import io.jshmem.runtime.select.SelectedComponents;
import io.jshmem.runtime.util.EventRecorder;
import io.jshmem.runtime.wait.Doorbell;
import io.jshmem.runtime.wait.ProgressThread;
import io.jshmem.runtime.wait.WaitEngine;
import io.jshmem.spi.MessageEngine;
import io.jshmem.spi.Rendezvous;
import java.util.Optional;

/**
 * Puts together one PE's data plane: its routes, its waiting, its view of the members and the
 * components that stand on those. Only the classes that put the other bundles' parts together hold
 * it, and they hand each part what it needs.
 */
public final class DataPlane {
  private final ConfiguredJob job;
  private final Regions regions;
  private final MembershipView members;
  private final EventRecorder events;
  private final Doorbell doorbell;
  private final WaitEngine waits;
  private final Routes routes;
  private final PrivateLayout layout;
  private final MembershipUpdater updater;
  private final DepartureFlags departures;
  private final FailurePolicy policy;
  private final Presence presence;
  private final FencingTable fencing;
  private final LocalPe pe;
  private final AtomicSelection atomics;
  private final MessageEngine messageEngine;

  DataPlane(
      ConfiguredJob job,
      SelectedComponents components,
      Regions regions,
      MembershipView members,
      Rendezvous rendezvous,
      EventRecorder events) {
    this.job = job;
    this.regions = regions;
    this.members = members;
    this.events = events;
    doorbell = new Doorbell(regions.memory());
    waits =
        new WaitEngine(
            doorbell,
            regions.isOversubscribed(),
            job.get(Parameters.WARN_AFTER),
            text -> job.log(System.Logger.Level.WARNING, text),
            events);
    boolean survives = job.survivesFailures();
    routes =
        new Routes(
            job,
            regions::mapping,
            survives ? Optional.of(new UnconfirmedWrites()) : Optional.empty());
    HeapSpace privateSpace = regions.privateSpace(components.memheap());
    layout = PrivateLayout.reserve(privateSpace, job, components.scoll().bytes(job.size()));
    updater = new MembershipUpdater(job, members, routes, waits);
    departures = new DepartureFlags(job.pe(), routes, layout);
    policy =
        survives
            ? new ContinuePolicy(members, updater)
            : new AbortPolicy(job, routes, waits, departures, rendezvous);
    routes.whenUnreachable(
        other ->
            policy.giveUp(other, "had no transport from PE " + job.pe() + " within route.timeout"));
    presence = new Presence(job, routes, waits, members, departures, policy);
    fencing = new FencingTable(job.pe(), routes, members, layout);
    pe = new LocalPe(job, routes, waits, privateSpace, members, presence, fencing);
    // Both reserve words after the fixed layout. The offsets match, as all PEs use this order.
    atomics = new AtomicSelection(pe, routes, components.atomics(), components.atomic().name());
    messageEngine = components.p2p().open(pe);
    waits.drive(messageEngine);
  }

  /** Starts the progress thread. Closing the result ends it. */
  public AutoCloseable startProgressThread() {
    return new ProgressThread(
        "jshmem-progress" + job.pe(), doorbell, waits, presence::watch, policy::onThreadFailure);
  }

  /** Makes the program's calls throw, blocked ones too. The transports keep serving the peers. */
  public void closeForProgram() {
    updater.mute();
    pe.close();
  }

  public ConfiguredJob job() {
    return job;
  }

  public Regions regions() {
    return regions;
  }

  public PrivateLayout layout() {
    return layout;
  }

  public EventRecorder events() {
    return events;
  }

  public WaitEngine waits() {
    return waits;
  }

  public Routes routes() {
    return routes;
  }

  public MembershipView members() {
    return members;
  }

  public MembershipUpdater updater() {
    return updater;
  }

  public DepartureFlags departures() {
    return departures;
  }

  public FailurePolicy policy() {
    return policy;
  }

  public Presence presence() {
    return presence;
  }

  public FencingTable fencing() {
    return fencing;
  }

  public LocalPe pe() {
    return pe;
  }

  public AtomicSelection atomics() {
    return atomics;
  }

  public MessageEngine messageEngine() {
    return messageEngine;
  }
}
