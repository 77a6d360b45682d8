package io.jshmem.control.plane;

import io.jshmem.control.driver.ControlThread;
import io.jshmem.control.driver.RegionChannel;
import io.jshmem.control.failure.Fencer;
import io.jshmem.control.failure.Heartbeats;
import io.jshmem.control.failure.MemberNotice;
import io.jshmem.control.failure.MemberNoticePublisher;
import io.jshmem.control.failure.NoticePublisher;
import io.jshmem.control.failure.OpenJobPublisher;
import io.jshmem.control.failure.PeerLiveness;
import io.jshmem.control.failure.PeerMonitor;
import io.jshmem.control.failure.PeerWatch;
import io.jshmem.control.failure.RingWatch;
import io.jshmem.control.rejoin.AdmissionSteps;
import io.jshmem.control.rejoin.RejoinInfo;
import io.jshmem.control.routing.Transports;
import io.jshmem.control.swap.ComponentContainer;
import io.jshmem.control.swap.ControlLinks;
import io.jshmem.control.swap.LiveCatalog;
import io.jshmem.control.swap.LiveSettings;
import io.jshmem.control.swap.Reconfigurations;
import io.jshmem.control.swap.SwapSteps;
import io.jshmem.runtime.DataPlane;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.team.Teams;
import io.jshmem.spi.Rendezvous;
import java.util.Map;
import java.util.function.Supplier;

/** Puts together the parts of one PE's control plane, on top of its data plane. */
public final class ControlParts {
  private final DataPlane data;
  private final ControlLinks links;

  /** Creates the parts that the others depend on. No transport runs yet. */
  public ControlParts(DataPlane data, ControlThread log, Rendezvous rendezvous) {
    this.data = data;
    RegionChannel channel =
        new RegionChannel(data.pe(), data.layout(), data.members(), data.presence(), data.policy());
    Transports transports =
        new Transports(
            data.pe(),
            data.routes(),
            data.members(),
            data.policy(),
            data.events(),
            data.regions(),
            rendezvous);
    this.links = new ControlLinks(log, channel, transports);
  }

  public ControlLinks links() {
    return links;
  }

  /** Returns what watches the peers in a job that any death aborts. */
  public PeerWatch ringWatch() {
    return new RingWatch(data.job(), links.transports(), data.departures());
  }

  /** Returns what watches the peers in a job that goes on after a death. */
  public PeerWatch peerMonitor(Rendezvous rendezvous, String jobId) {
    int me = data.job().pe();
    Heartbeats heartbeats =
        new Heartbeats(data.job(), data.routes(), data.layout(), data.departures());
    return new PeerMonitor(
        data.pe(),
        data.members(),
        data.updater(),
        data.policy(),
        new PeerLiveness(
            data.pe(),
            data.members(),
            data.departures(),
            data.regions(),
            rendezvous,
            links.transports(),
            heartbeats),
        new Fencer(me, data.fencing(), links.transports(), data.regions()),
        notices(rendezvous, jobId));
  }

  private NoticePublisher notices(Rendezvous rendezvous, String jobId) {
    MemberNotice notice = new MemberNotice(data.job().pe(), links.log().address());
    if (!data.job().isOpen() || rendezvous.seesDeaths()) {
      return new MemberNoticePublisher(rendezvous, notice, System::nanoTime);
    }
    OpenJobPublisher publisher =
        new OpenJobPublisher(
            rendezvous, notice, jobId, links.log()::hasLease, data.updater()::expel);
    links.log().follow(publisher::follow);
    return publisher;
  }

  /** Returns this PE's steps in a rejoin. The supplier gives its answer to the PE that rejoins. */
  public AdmissionSteps admissions(Teams teams, Supplier<RejoinInfo> own) {
    return new AdmissionSteps(
        data.routes(),
        data.members(),
        data.updater(),
        data.regions(),
        links.transports(),
        new AdmissionSteps.PeerTables(
            data.job().pe(), data.fencing(), data.departures(), links.channel(), teams),
        own);
  }

  /**
   * Returns what changes the running job, given the components that were installed when the PE
   * started, and those that it selected.
   */
  public Reconfigurations reconfigurations(
      ComponentContainer container,
      Catalog catalog,
      Map<String, String> selected,
      AdmissionSteps admissions) {
    LiveCatalog catalogs = new LiveCatalog(container, catalog, data.job());
    LiveSettings settings = new LiveSettings(data.job(), selected, container);
    SwapSteps steps =
        new SwapSteps(
            data.job(),
            data.members(),
            data.events(),
            links.transports(),
            data.atomics(),
            settings,
            catalogs);
    return new Reconfigurations(
        data.pe(),
        data.members(),
        data.presence(),
        data.policy(),
        links,
        steps,
        admissions::perform);
  }

  /** Connects the PE to its end of the job's log. */
  public ControlPlane connect(PeerWatch peers, Reconfigurations reconfigurations) {
    LocalEffects effects =
        new LocalEffects(
            data.members(),
            data.updater(),
            data.departures(),
            data.presence(),
            links.log(),
            peers,
            reconfigurations.worker());
    links.log().attach(links.channel(), effects, data.members(), data.policy());
    return new ControlPlane(
        data.job(), data.members(), data.presence(), links, peers, reconfigurations, effects);
  }
}
