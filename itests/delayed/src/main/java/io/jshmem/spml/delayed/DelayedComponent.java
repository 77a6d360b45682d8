package io.jshmem.spml.delayed;

import io.jshmem.spi.Parameter;
import io.jshmem.spi.Region;
import io.jshmem.spi.Route;
import io.jshmem.spi.SpmlComponent;
import io.jshmem.spi.Transport;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * A transport for tests, on which operations take effect as late and as far out of order as the
 * contract allows. Code that lacks a fence or a quiet may work on mapped memory, but fails here.
 */
@Component
public final class DelayedComponent implements SpmlComponent {
  private static final Parameter<Boolean> ATOMICS =
      Parameter.flag("spml.delayed.atomics", true, "Whether it has atomics of its own.");

  @Override
  public String name() {
    return "delayed";
  }

  @Override
  public int priority() {
    return 0;
  }

  @Override
  public List<Parameter<?>> parameters() {
    return List.of(ATOMICS);
  }

  @Override
  public Transport open(Region region) {
    DelayedNetwork network = new DelayedNetwork(region.job().pe());
    return new Transport() {
      @Override
      public String address() {
        return "";
      }

      @Override
      public Optional<Route> connect(int pe, String address) {
        return region
            .mapping(pe)
            .map(
                memory ->
                    new DelayedEndpoint(memory, network.newQueue(), region.job().get(ATOMICS)));
      }

      @Override
      public void close() {
        network.close();
      }
    };
  }
}
