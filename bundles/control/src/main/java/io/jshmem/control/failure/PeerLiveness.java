package io.jshmem.control.failure;

import io.jshmem.control.Effects;
import io.jshmem.control.MemberId;
import io.jshmem.control.routing.Transports;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.DepartureFlags;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.RouteSwitcher;
import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Checks whether peers are alive: a same-host peer by its file lock, and any other by heartbeats.
 * One thread checks, and any thread may ask.
 */
public final class PeerLiveness implements AutoCloseable {
  private static final class Peer {
    final MemberId id;
    final PeerSilence silence;
    volatile boolean hasEnded;

    Peer(MemberId id, Job job) {
      this.id = id;
      this.silence =
          new PeerSilence(job.get(Parameters.FAILURE_TIMEOUT), job.get(Parameters.ROUTE_TIMEOUT));
    }
  }

  private final LocalPe pe;
  private final MembershipView membership;
  private final DepartureFlags departures;
  private final Regions regions;
  private final Rendezvous rendezvous;
  private final Transports transports;
  private final Heartbeats heartbeats;
  private final Map<Integer, Peer> peers = new ConcurrentHashMap<>();

  public PeerLiveness(
      LocalPe pe,
      MembershipView membership,
      DepartureFlags departures,
      Regions regions,
      Rendezvous rendezvous,
      Transports transports,
      Heartbeats heartbeats) {
    this.pe = pe;
    this.membership = membership;
    this.departures = departures;
    this.regions = regions;
    this.rendezvous = rendezvous;
    this.transports = transports;
    this.heartbeats = heartbeats;
  }

  /** Checks a peer, once in each tick. Returns false if the route to it must be cut. */
  boolean check(MemberId id) {
    int other = id.pe();
    Peer peer = find(id).orElseGet(() -> new Peer(id, pe.job()));
    peers.put(other, peer);
    if (membership.of(other).incarnation() != id.incarnation()) {
      // The log has it as a member before this PE has connected to it.
      peer.silence.tick(false);
    } else if (regions.mapping(other).isPresent()) {
      peer.hasEnded = !regions.isMappedBy(other);
      peer.silence.tick(!peer.hasEnded);
      departures.repeat(other);
    } else {
      peer.hasEnded = !rendezvous.isAlive(other);
      return checkRoute(other, peer.silence);
    }
    return true;
  }

  boolean hasEnded(MemberId id) {
    return find(id).filter(peer -> peer.hasEnded).isPresent();
  }

  Effects.Link link(MemberId id) {
    if (membership.of(id.pe()).hasEnded(id.incarnation())) {
      return Effects.Link.DISCONNECTED;
    }
    return find(id)
            .filter(peer -> peer.silence.isSuspect(() -> transports.hasAlternative(id.pe())))
            .isPresent()
        ? Effects.Link.SILENT
        : Effects.Link.WORKING;
  }

  boolean isEvictable(MemberId id) {
    return link(id) == Effects.Link.DISCONNECTED
        || find(id).filter(peer -> peer.hasEnded || peer.silence.isEvictable()).isPresent();
  }

  @Override
  public void close() {
    heartbeats.close();
  }

  private boolean checkRoute(int other, PeerSilence silence) {
    RouteSwitcher switcher = pe.window(other).switcher();
    silence.tick(heartbeats.echoOf(other), !switcher.epoch().isNone(), membership.hasMajority());
    if (membership.hasFailed(other)) {
      return true;
    }
    heartbeats.send(other);
    return !silence.tickBlocked(
        membership.hasMajority(), () -> switcher.hasCalls() || pe.waits().hasWaiters());
  }

  private Optional<Peer> find(MemberId id) {
    return Optional.ofNullable(peers.get(id.pe())).filter(peer -> peer.id.equals(id));
  }
}
