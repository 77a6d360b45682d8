package io.jshmem.control.driver;

import static java.util.Objects.requireNonNull;

import io.jshmem.spi.ConsensusComponent;
import io.jshmem.spi.ControlChannel;
import io.jshmem.spi.Job;
import java.net.InetAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the runtime gives a {@code consensus} component. The component opens before the PE has a
 * control channel, so that is bound later.
 */
final class ConsensusContext implements ConsensusComponent.Context, ControlChannel {
  private final Job job;
  private final Optional<InetAddress> networkAddress;
  private final Runnable wake;
  private final Runnable pollNow;
  private volatile @Nullable ControlChannel channel;

  ConsensusContext(Job job, Optional<InetAddress> networkAddress, Runnable wake, Runnable pollNow) {
    this.job = job;
    this.networkAddress = networkAddress;
    this.wake = wake;
    this.pollNow = pollNow;
  }

  void bind(ControlChannel real) {
    channel = real;
  }

  @Override
  public Job job() {
    return job;
  }

  @Override
  public Optional<InetAddress> networkAddress() {
    return networkAddress;
  }

  @Override
  public void wake() {
    wake.run();
  }

  @Override
  public void pollNow() {
    pollNow.run();
  }

  @Override
  public ControlChannel channel() {
    return this;
  }

  @Override
  public void send(int pe, byte[] message) {
    requireNonNull(channel).send(pe, message);
  }

  @Override
  public Optional<Received> receive() {
    return requireNonNull(channel).receive();
  }

  @Override
  public boolean isListening(int pe) {
    return requireNonNull(channel).isListening(pe);
  }

  @Override
  public boolean isFlushed() {
    return requireNonNull(channel).isFlushed();
  }

  @Override
  public boolean isCongested() {
    return requireNonNull(channel).isCongested();
  }
}
