package io.jshmem.consensus.host;

import io.jshmem.StartupException;
import io.jshmem.spi.Consensus;
import io.jshmem.spi.ConsensusComponent;
import java.io.IOException;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Offers {@link HostConsensus}. */
@Component
public final class HostComponent implements ConsensusComponent {
  @Override
  public String name() {
    return "host";
  }

  @Override
  public int priority() {
    return 60;
  }

  @Override
  public FaultModel faultModel() {
    return FaultModel.CRASH;
  }

  @Override
  public Consensus create(Context context) {
    try {
      return HostConsensus.create(context, new SegmentFiles(context.job()), System::nanoTime);
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  @Override
  public Consensus join(Context context, List<String> contacts) {
    try {
      return new HostConsensus(
          context, new SegmentFiles(context.job()), System::nanoTime, contacts);
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  private static StartupException unusable(IOException cause) {
    return new StartupException(
        "cannot keep the job's log ("
            + cause
            + "); set bootstrap.local.directory to a folder with room that all PEs can write",
        cause);
  }
}
