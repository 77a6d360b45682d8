package io.jshmem.spml.shm;

import io.jshmem.spi.Region;
import io.jshmem.spi.Route;
import io.jshmem.spi.SpmlComponent;
import io.jshmem.spi.Transport;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Routes to every PE whose region is mapped here. The mappings belong to the runtime, so that views
 * and segments outlive this bundle.
 */
@Component
public final class ShmComponent implements SpmlComponent {
  @Override
  public String name() {
    return "shm";
  }

  @Override
  public int priority() {
    return 90;
  }

  @Override
  public boolean givesMappings() {
    return true;
  }

  @Override
  public Transport open(Region region) {
    return new Transport() {
      @Override
      public String address() {
        return "";
      }

      @Override
      public Optional<Route> connect(int pe, String address) {
        return region.mapping(pe).map(Route.Mapped::new);
      }

      // There is nothing to do here: the runtime itself waits for the PEs that have mapped the
      // region.
      @Override
      public boolean fenceRefused() {
        return true;
      }

      @Override
      public void close() {}
    };
  }
}
