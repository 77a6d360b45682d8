package io.jshmem.spml.shm;

import io.jshmem.spi.Job;
import io.jshmem.spi.Region;
import io.jshmem.spi.SpmlComponent;
import io.jshmem.spi.Transport;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Offers shared memory on which a program's operations take effect as late, and as far out of
 * order, as is allowed. A program that lacks a fence or a quiet fails here as it would on a
 * cluster.
 */
@Component
public final class StrictComponent implements SpmlComponent {
  @Override
  public String name() {
    return "strict";
  }

  @Override
  public int priority() {
    return 95;
  }

  @Override
  public Optional<String> obstacle(Job job) {
    return job.asksFor("spml", name())
        ? Optional.empty()
        : Optional.of("it is slow on purpose, so spml must name it");
  }

  @Override
  public Transport open(Region region) {
    return new StrictTransport(region);
  }
}
