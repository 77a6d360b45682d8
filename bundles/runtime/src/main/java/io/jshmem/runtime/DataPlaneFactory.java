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
import io.jshmem.runtime.wait.WaitEngine;
import io.jshmem.spi.MessageEngine;
import io.jshmem.spi.Rendezvous;
import io.jshmem.spi.support.JobSizes;
import java.time.Duration;
import java.util.function.Consumer;
import org.osgi.service.component.annotations.Component;

/**
 * The runtime's OSGi service. Whatever runs a PE depends on it, so the PE leaves its job when this
 * bundle stops.
 */
@Component(service = DataPlaneFactory.class)
public final class DataPlaneFactory {
  /** Returns the data plane of a PE that has mapped its same-host peers and has no routes yet. */
  public DataPlane create(
      ConfiguredJob job,
      SelectedComponents components,
      Regions regions,
      MembershipView members,
      Rendezvous rendezvous,
      EventRecorder events) {
    Doorbell doorbell = new Doorbell(regions.memory());
    Duration warnAfter = job.get(Parameters.WARN_AFTER);
    Consumer<String> warnings = text -> job.log(System.Logger.Level.WARNING, text);
    WaitEngine waits =
        new WaitEngine(doorbell, regions.isOversubscribed(), warnAfter, warnings, events);
    boolean survives = job.survivesFailures();
    Routes routes = new Routes(job, regions::mapping, survives ? new UnconfirmedWrites() : null);
    HeapSpace privateSpace = regions.privateSpace(components.memheap());
    PrivateLayout layout =
        PrivateLayout.reserve(privateSpace, job, components.scoll().bytes(job.size()));
    MembershipUpdater updater = new MembershipUpdater(job, members, routes, waits);
    boolean spansHosts =
        members.pes().anyMatch(pe -> members.firstHost(pe) != members.firstHost(0));
    DepartureFlags departures =
        new DepartureFlags(
            job.pe(), routes, layout, spansHosts && !survives && !JobSizes.isSmall(job.size()));
    FailurePolicy policy =
        survives
            ? new ContinuePolicy(members, updater)
            : new AbortPolicy(job, routes, waits, departures, rendezvous);
    routes.whenUnreachable(
        other ->
            policy.giveUp(other, "had no transport from PE " + job.pe() + " within route.timeout"));
    Presence presence = new Presence(job, routes, waits, members, departures, policy);
    FencingTable fencing = new FencingTable(job.pe(), routes, members, layout);
    LocalPe pe = new LocalPe(job, routes, waits, privateSpace, members, presence, fencing);
    // Both reserve words after the fixed layout. The offsets match, as all PEs use this order.
    AtomicSelection atomics =
        new AtomicSelection(pe, routes, components.atomics(), components.atomic().name());
    MessageEngine messageEngine = components.p2p().open(pe);
    waits.drive(messageEngine);
    return new DataPlane(
        job,
        regions,
        layout,
        events,
        waits,
        routes,
        members,
        updater,
        departures,
        policy,
        presence,
        fencing,
        pe,
        atomics,
        messageEngine);
  }
}
