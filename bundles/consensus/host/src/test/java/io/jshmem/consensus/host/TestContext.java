package io.jshmem.consensus.host;

import io.jshmem.spi.ConsensusComponent;
import io.jshmem.spi.ControlChannel;
import io.jshmem.spi.Job;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** A PE that meets the others in a folder. */
record TestContext(int pe, int size, Path folder) implements ConsensusComponent.Context {
  @Override
  public Job job() {
    Map<String, Object> answers =
        Map.of("name", "shop", "pe", pe, "size", size, "get", Optional.of(folder));
    return (Job)
        Proxy.newProxyInstance(
            Job.class.getClassLoader(),
            new Class<?>[] {Job.class},
            (_, method, _) -> answers.get(method.getName()));
  }

  @Override
  public Optional<InetAddress> networkAddress() {
    return Optional.empty();
  }

  @Override
  public void wake() {}

  @Override
  public ControlChannel channel() {
    throw new UnsupportedOperationException();
  }
}
