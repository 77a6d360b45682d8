package io.jshmem.consensus.raft;

import io.jshmem.ShmemException;
import io.jshmem.spi.Consensus;
import io.jshmem.spi.ConsensusComponent;
import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import io.jshmem.spi.support.PortRange;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Random;
import org.osgi.service.component.annotations.Component;

/** The log of a job that survives failures and may span hosts: a majority of voters orders it. */
@Component
public final class RaftComponent implements ConsensusComponent {
  static final Parameter<PortRange> PORTS =
      Parameter.of(
          "consensus.raft.ports",
          "range",
          "",
          "The ports to listen on, such as 7100-7163; each PE of a host needs one. Unset, any free port.",
          PortRange::parse);

  @Override
  public String name() {
    return "raft";
  }

  @Override
  public int priority() {
    return 30;
  }

  @Override
  public List<Parameter<?>> parameters() {
    return List.of(PORTS);
  }

  @Override
  public FaultModel faultModel() {
    return FaultModel.PARTITION;
  }

  @Override
  public Consensus create(Context context) {
    return join(context, List.of());
  }

  @Override
  public Consensus join(Context context, List<String> contacts) {
    Job job = context.job();
    try {
      Network network =
          TcpNetwork.open(
              context.networkAddress().orElseGet(InetAddress::getLoopbackAddress),
              job.get(PORTS),
              job.deriveKey("consensus.raft"),
              context::pollNow,
              context::wake);
      return new RaftLog(
          job.pe(), contacts, network, System::nanoTime, new Random(), context::wake);
    } catch (IOException e) {
      throw new ShmemException("raft cannot listen: " + e.getMessage(), e);
    }
  }
}
