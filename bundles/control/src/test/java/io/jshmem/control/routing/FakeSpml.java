package io.jshmem.control.routing;

import io.jshmem.ShmemException;
import io.jshmem.control.Fakes;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Parameter;
import io.jshmem.spi.Region;
import io.jshmem.spi.Route;
import io.jshmem.spi.SpmlComponent;
import io.jshmem.spi.Transport;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A transport component that moves no data, and counts how it is used. */
final class FakeSpml implements SpmlComponent {
  private final String name;
  boolean givesMappings;
  boolean needsTrustedNetwork;
  boolean canStart = true;
  boolean canFence = true;
  boolean hasAtomics = true;
  Endpoint.Health health = Endpoint.Health.HEALTHY;
  int starts;
  int stops;
  final List<Object> abandoned = new ArrayList<>();

  FakeSpml(String name) {
    this.name = name;
  }

  /** Returns the peer info of a PE that runs these transports. */
  static Map<String, String> info(FakeSpml... components) {
    return Stream.of(components)
        .collect(Collectors.toMap(each -> "spml." + each.name, _ -> "address"));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public int priority() {
    return 0;
  }

  @Override
  public List<Parameter<?>> parameters() {
    return List.of(Parameter.text("spml." + name + ".port", "", ""));
  }

  @Override
  public boolean givesMappings() {
    return givesMappings;
  }

  @Override
  public boolean needsTrustedNetwork() {
    return needsTrustedNetwork;
  }

  @Override
  public Transport open(Region region) {
    if (!canStart) {
      throw new ShmemException("no device");
    }
    starts++;
    return new Transport() {
      @Override
      public String address() {
        return "address";
      }

      @Override
      public Optional<Route> connect(int pe, String address) {
        return Optional.of(
            givesMappings
                ? new Route.Mapped(Arena.ofAuto().allocate(4096, 64))
                : Fakes.stub(
                    Endpoint.class,
                    Map.of(
                        "hasAtomics",
                        hasAtomics,
                        "health",
                        health,
                        "abandon",
                        Fakes.recordInto(abandoned, 0))));
      }

      @Override
      public boolean fenceRefused() {
        return canFence;
      }

      @Override
      public void close() {
        stops++;
      }
    };
  }
}
