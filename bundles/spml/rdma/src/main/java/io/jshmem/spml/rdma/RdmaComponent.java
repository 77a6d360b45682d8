package io.jshmem.spml.rdma;

import io.jshmem.ShmemException;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import io.jshmem.spi.Region;
import io.jshmem.spi.SpmlComponent;
import io.jshmem.spi.Transport;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.osgi.service.component.annotations.Component;

/** The transport over RDMA: one-sided operations through UCX's libucp. */
@Component(service = {SpmlComponent.class, RdmaComponent.class})
public final class RdmaComponent implements SpmlComponent {
  static final Parameter<Optional<Path>> LIBRARY =
      Parameter.path(
          "spml.rdma.library",
          "The file of UCX's libucp. By default the system finds libucp.so.0.");
  static final Parameter<String> TRANSPORTS =
      Parameter.of(
          "spml.rdma.transports",
          "list",
          "",
          "The transports that UCX may use, written as for UCX_TLS, which this overrides.",
          text -> text);
  static final Parameter<String> DEVICES =
      Parameter.of(
          "spml.rdma.devices",
          "list",
          "",
          "The devices that UCX may use, written as for UCX_NET_DEVICES, which this overrides. By"
              + " default the active RDMA ports, and with spml=rdma the job's interface or else loopback.",
          text -> text);
  static final Parameter<Duration> TIMEOUT =
      Parameter.duration(
          "spml.rdma.timeout",
          "30s",
          "How long a peer may leave an operation unanswered before its route counts as broken.");

  private final List<RdmaTransport> running = new CopyOnWriteArrayList<>();

  @Override
  public String name() {
    return "rdma";
  }

  @Override
  public int priority() {
    return 50;
  }

  @Override
  public List<Parameter<?>> parameters() {
    return List.of(LIBRARY, TRANSPORTS, DEVICES, TIMEOUT);
  }

  @Override
  public Optional<String> obstacle(Job job) {
    // Every job's start-up comes here, so nothing is loaded unless it may be used.
    boolean needsCard = UcxSettings.needCard(job);
    if (needsCard && RdmaDevices.activePorts().isEmpty()) {
      return Optional.of(
          "no RDMA device is active in /sys/class/infiniband; with spml=rdma it runs on whatever"
              + " UCX offers");
    }
    try {
      Ucp ucp = UcpLibrary.load(job.get(LIBRARY));
      if (needsCard) {
        UcxSettings.requireCards(ucp, job);
      }
      return Optional.empty();
    } catch (ShmemException e) {
      return Optional.ofNullable(e.getMessage());
    }
  }

  @Override
  public boolean needsTrustedNetwork() {
    return true;
  }

  @Override
  public Transport open(Region region) {
    return RdmaTransport.open(region, running);
  }

  /** Returns a PE's route to itself. */
  Endpoint loopback(Job job) {
    for (RdmaTransport transport : running.reversed()) {
      if (transport.serves(job)) {
        return transport.loopback;
      }
    }
    throw new ShmemException("atomic=card needs the transport rdma, which has stopped");
  }
}
