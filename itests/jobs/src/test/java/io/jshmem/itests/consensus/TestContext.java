package io.jshmem.itests.consensus;

import io.jshmem.spi.ConsensusComponent;
import io.jshmem.spi.ControlChannel;
import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Optional;

/** A PE on loopback with the default settings, which meets the others in a folder. */
record TestContext(int pe, int size, Path folder, ControlChannel channel)
    implements ConsensusComponent.Context {
  @Override
  public Job job() {
    return (Job)
        Proxy.newProxyInstance(
            Job.class.getClassLoader(),
            new Class<?>[] {Job.class},
            (_, method, arguments) ->
                switch (method.getName()) {
                  case "name" -> "contract";
                  case "pe" -> pe;
                  case "size" -> size;
                  case "get" -> valueOf((Parameter<?>) arguments[0]);
                  case "deriveKey" -> new byte[32];
                  case "log", "temporary" -> Void.TYPE;
                  default -> throw new UnsupportedOperationException(method.getName());
                });
  }

  @Override
  public Optional<InetAddress> networkAddress() {
    return Optional.empty();
  }

  @Override
  public void wake() {}

  private Object valueOf(Parameter<?> parameter) {
    return parameter.name().equals("bootstrap.local.directory")
        ? Optional.of(folder)
        : parameter.parse(parameter.defaultText());
  }
}
