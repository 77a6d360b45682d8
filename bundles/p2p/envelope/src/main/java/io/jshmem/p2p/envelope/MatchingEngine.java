package io.jshmem.p2p.envelope;

import io.jshmem.spi.FailureListener;
import io.jshmem.spi.Group;
import io.jshmem.spi.Mailbox;
import io.jshmem.spi.MessageEngine;
import io.jshmem.spi.Pe;

/** One PE's message engine. It builds the parts, and passes the runtime's calls on to them. */
final class MatchingEngine implements MessageEngine, FailureListener, ChannelTable.Factory {
  private final Pe pe;
  private final BufferExchange exchange;
  private final HandshakeTable handshakes;
  private final MatchQueues queues = new MatchQueues();
  private final ThrottledSenders throttled = new ThrottledSenders(queues);
  private final SendBacklog backlog = new SendBacklog();
  private final ChannelTable channels;
  private final MessageMatcher matcher;
  private final ProgressDriver driver;

  MatchingEngine(Pe pe, BufferExchange exchange) {
    this.pe = pe;
    this.exchange = exchange;
    this.handshakes = new HandshakeTable(pe);
    this.channels = new ChannelTable(pe, handshakes, this);
    DepartureMonitor departures = new DepartureMonitor(channels, queues);
    this.matcher = new MessageMatcher(queues, throttled, channels, departures);
    this.driver = new ProgressDriver(pe, channels, queues, departures);
  }

  @Override
  public PeerChannel newChannel(int peer) {
    RingPair rings = new RingPair(pe, peer, handshakes, exchange);
    return new PeerChannel(
        rings,
        new PeerSender(rings, backlog, exchange),
        new PeerReceiver(rings, queues, throttled, exchange),
        queues,
        pe.waits());
  }

  @Override
  public Mailbox mailbox(Group team) {
    return new TeamMailbox(team, driver, matcher, new TeamSender(team, driver, channels));
  }

  @Override
  public boolean advance() {
    return driver.advance();
  }

  @Override
  public boolean isPending() {
    return driver.isPending();
  }

  @Override
  public void onSegmentsClosed() {
    driver.failLostBuffers();
  }

  @Override
  public void flush() {
    channels.flush();
  }

  @Override
  public void beforeRejoin(int peer) {
    try (var _ = driver.engineLock().acquire()) {
      if (!driver.isClosing()) {
        channels.retire(peer);
      }
    }
  }

  @Override
  public void close() {
    try {
      new EngineShutdown(pe.job(), driver, channels, queues, backlog).run();
      flush();
    } finally {
      exchange.close();
    }
  }
}
