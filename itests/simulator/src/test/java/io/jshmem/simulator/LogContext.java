package io.jshmem.simulator;

import io.jshmem.spi.ConsensusComponent;
import io.jshmem.spi.ControlChannel;
import io.jshmem.spi.Job;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.util.Optional;
import java.util.function.Supplier;

/** What a simulated node lends to its end of the log. */
record LogContext(int pe, Runnable wakeUp, int size, Supplier<ControlChannel> channels)
    implements ConsensusComponent.Context {
  /** Returns a job that knows its size and this PE, as the logs' logic needs no more. */
  @Override
  public Job job() {
    return (Job)
        Proxy.newProxyInstance(
            Job.class.getClassLoader(),
            new Class<?>[] {Job.class},
            (_, method, _) ->
                switch (method.getName()) {
                  case "pe" -> pe;
                  case "size" -> size;
                  case "log" -> null;
                  default -> throw new UnsupportedOperationException(method.getName());
                });
  }

  @Override
  public Optional<InetAddress> networkAddress() {
    return Optional.empty();
  }

  @Override
  public void wake() {
    wakeUp.run();
  }

  @Override
  public ControlChannel channel() {
    return channels.get();
  }
}
