package io.jshmem.spml.tcp;

import io.jshmem.ShmemException;
import io.jshmem.spi.Parameter;
import io.jshmem.spi.Region;
import io.jshmem.spi.SpmlComponent;
import io.jshmem.spi.Transport;
import io.jshmem.spi.support.PortRange;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** Offers the transport over TCP. It works on any network, and has the lowest priority. */
@Component
public final class TcpComponent implements SpmlComponent {
  static final Parameter<InterfaceFilter> INTERFACES =
      Parameter.of(
          "spml.tcp.interfaces",
          "list",
          "",
          "Where to listen: names or subnets such as eth0,10.1.0.0/16, each with ^ to exclude it. Unset, loopback and the address that the rendezvous uses.",
          InterfaceFilter::parse);
  static final Parameter<PortRange> PORTS =
      Parameter.of(
          "spml.tcp.ports",
          "range",
          "",
          "The ports to listen on, such as 7000-7063; each PE of a host needs one. Unset, any free port.",
          PortRange::parse);
  static final Parameter<Duration> TIMEOUT =
      Parameter.duration(
          "spml.tcp.timeout",
          "30s",
          "How long a PE on another host may be silent or unreachable before its route counts as broken.");
  static final Parameter<Optional<Boolean>> TLS =
      Parameter.of(
          "spml.tcp.tls",
          "flag",
          "",
          "Whether to encrypt with TLS 1.3. Unset, all but loopback is encrypted unless job.network is trusted. Set it alike on all PEs.",
          TcpComponent::flagOrUnset);

  @Override
  public String name() {
    return "tcp";
  }

  @Override
  public int priority() {
    return 10;
  }

  @Override
  public List<Parameter<?>> parameters() {
    return List.of(INTERFACES, PORTS, TIMEOUT, TLS);
  }

  @Override
  public Transport open(Region region) {
    try {
      return TcpTransport.open(region);
    } catch (IOException e) {
      throw new ShmemException("tcp cannot listen: " + e.getMessage(), e);
    }
  }

  private static Optional<Boolean> flagOrUnset(String text) {
    return text.isEmpty()
        ? Optional.empty()
        : Optional.of(Parameter.flag("", false, "").parse(text));
  }
}
