package io.jshmem.consensus.fixed;

import io.jshmem.StartupException;
import io.jshmem.spi.Consensus;
import io.jshmem.spi.ConsensusComponent;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Offers {@link FixedConsensus}. */
@Component
public final class FixedComponent implements ConsensusComponent {
  @Override
  public String name() {
    return "fixed";
  }

  @Override
  public int priority() {
    return 90;
  }

  @Override
  public FaultModel faultModel() {
    return FaultModel.NONE;
  }

  @Override
  public Consensus create(Context context) {
    return new FixedConsensus(context);
  }

  @Override
  public Consensus join(Context context, List<String> contacts) {
    throw new StartupException(
        "no PE can rejoin a job with consensus=fixed; start all with job.on-failure=continue");
  }
}
