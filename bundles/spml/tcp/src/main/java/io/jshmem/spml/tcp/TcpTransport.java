package io.jshmem.spml.tcp;

import io.jshmem.spi.Job;
import io.jshmem.spi.Region;
import io.jshmem.spi.Route;
import io.jshmem.spi.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** One PE's listening sockets, and its routes to the others. */
final class TcpTransport implements Transport {
  /** How long a close waits for its own frames to arrive, and then for the peers to disconnect. */
  private static final Duration GRACE = Duration.ofSeconds(1);

  private static final int TOKEN_BYTES = 16;

  private final Region region;
  private final Reactor reactor;
  private final TcpServer server;
  private final TcpClient client;
  private final TcpAddress address;
  private final AtomicBoolean closed = new AtomicBoolean();

  private TcpTransport(Region region, Reactor reactor) throws IOException {
    Job job = region.job();
    String token = HexFormat.of().formatHex(RandomBytes.bytes(TOKEN_BYTES));
    List<InetAddress> locals = job.get(TcpComponent.INTERFACES).choose(region.networkAddress());
    Tls tls = locals.stream().anyMatch(local -> needsTls(job, local)) ? new Tls() : null;
    this.region = region;
    this.reactor = reactor;
    this.server = new TcpServer(region, reactor, token, tls);
    this.client = new TcpClient(region, reactor, server);
    server.whenPeerDisconnects(client::resendCopies);
    List<InetSocketAddress> sockets = new ArrayList<>();
    for (InetAddress local : locals) {
      sockets.add(server.listen(local));
    }
    String fingerprint = tls == null ? TcpAddress.NONE : tls.fingerprint();
    this.address = new TcpAddress(token, TcpAddress.thisHost(), fingerprint, sockets);
  }

  static TcpTransport open(Region region) throws IOException {
    Reactor reactor = new Reactor(region);
    try {
      TcpTransport transport = new TcpTransport(region, reactor);
      reactor.start(transport::tick);
      return transport;
    } catch (IOException | RuntimeException | Error e) {
      reactor.stop();
      throw e;
    }
  }

  @Override
  public String address() {
    return address.text();
  }

  @Override
  public Optional<Route> connect(int pe, String text) {
    TcpAddress theirs = TcpAddress.parse(text).orElse(null);
    if (theirs == null) {
      return outOfReach(pe, "it speaks another version of the protocol; use one jshmem on all PEs");
    }
    boolean sameHost =
        theirs.host().equals(address.host())
            && (!address.host().equals(TcpAddress.NONE) || region.mapping(pe).isPresent());
    List<InetSocketAddress> sockets = new ArrayList<>();
    for (InetSocketAddress socket : theirs.sockets()) {
      if (sameHost || !socket.getAddress().isLoopbackAddress()) {
        sockets.add(socket);
      }
    }
    if (sockets.isEmpty()) {
      return outOfReach(pe, "it listens on its own loopback only; set spml.tcp.interfaces");
    }
    if (!theirs.usesTls()) {
      sockets.removeIf(socket -> needsTls(region.job(), socket.getAddress()));
    }
    if (sockets.isEmpty()) {
      return outOfReach(
          pe, "this PE needs TLS and that one has none; set spml.tcp.tls alike on all PEs");
    }
    return Optional.of(new TcpEndpoint(client, new TcpPeer(pe, theirs, sockets, sameHost)));
  }

  @Override
  public boolean poll() {
    return reactor.poll();
  }

  @Override
  public boolean fenceRefused() {
    reactor.lock.lock();
    try {
      server.sessions.endRefused();
      return true;
    } finally {
      reactor.lock.unlock();
    }
  }

  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    reactor.lock.lock();
    try {
      client.close(GRACE);
      server.announceClose();
      // Closing first could reset a connection, and lose the responses that are on their way.
      reactor.driveUntil(server::hasNoPeers, GRACE);
    } finally {
      reactor.lock.unlock();
      reactor.stop();
    }
  }

  /** Returns whether what goes to or from an address must be encrypted. */
  private static boolean needsTls(Job job, InetAddress address) {
    return job.get(TcpComponent.TLS).orElse(!job.trustsNetwork() && !address.isLoopbackAddress());
  }

  private void tick() {
    server.tick();
    client.tick();
  }

  private Optional<Route> outOfReach(int pe, String why) {
    region.job().log(System.Logger.Level.WARNING, "tcp does not reach PE " + pe + ": " + why);
    return Optional.empty();
  }
}
