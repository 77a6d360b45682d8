package io.jshmem.simulator;

import io.jshmem.consensus.fixed.FixedComponent;
import io.jshmem.spi.Consensus;
import io.jshmem.spi.ControlChannel;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;

/** {@code consensus/fixed}, over channels that delay messages and lose none. */
final class FixedLogs implements Logs {
  private final World world;
  private final Links links;
  private final Channel[] channels;

  FixedLogs(World world, Links links, int size) {
    this.world = world;
    this.links = links;
    this.channels = new Channel[size];
  }

  @Override
  public Consensus open(Node node, List<String> contacts) {
    Channel channel = new Channel(node);
    channels[node.pe().number()] = channel;
    return new FixedComponent()
        .create(new LogContext(node.pe().number(), node::wake, channels.length, () -> channel));
  }

  private final class Channel implements ControlChannel {
    final Node node;
    final Queue<Received> arrived = new ArrayDeque<>();
    final long[] lastArrivals = new long[channels.length];
    int underWay;

    Channel(Node node) {
      this.node = node;
    }

    @Override
    public void send(int pe, byte[] message) {
      Channel target = channels[pe];
      long latency = world.between(1, 4) * links.latency(node.pe(), target.node.pe());
      lastArrivals[pe] = Math.max(lastArrivals[pe], world.now() + latency);
      underWay++;
      world.after(
          lastArrivals[pe] - world.now(),
          () -> {
            underWay--;
            target.arrived.add(new Received(node.pe().number(), message));
            target.node.wake();
          });
    }

    @Override
    public Optional<Received> receive() {
      return Optional.ofNullable(arrived.poll());
    }

    @Override
    public boolean isListening(int pe) {
      // A process that was killed ends the job, and does not seem to have closed.
      return !channels[pe].node.hasClosed();
    }

    @Override
    public boolean isCongested() {
      return false;
    }

    @Override
    public boolean isFlushed() {
      return underWay == 0;
    }
  }
}
