package io.jshmem.runtime.select;

import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.spi.Component;
import io.jshmem.spi.ConsensusComponent;
import io.jshmem.spi.ConsensusComponent.FaultModel;
import java.util.Optional;

/** Checks that a consensus component tolerates the faults that a job must survive. */
public final class FaultModels {
  private FaultModels() {}

  /** Returns why a component does not suit a job of several PEs, and which setting it needs. */
  public static Optional<String> mismatch(Component component, Catalog catalog, ConfiguredJob job) {
    if (!(component instanceof ConsensusComponent consensus)) {
      return Optional.empty();
    }
    FaultModel model = consensus.faultModel();
    boolean aborts = job.get(Parameters.ON_FAILURE).equals("abort");
    if (aborts != (model == FaultModel.NONE)) {
      return Optional.of(
          aborts
              ? "it needs job.on-failure=continue"
              : "it survives no death, and so needs job.on-failure=abort");
    }
    if (model != FaultModel.CRASH) {
      return Optional.empty();
    }
    return new Selection<>(Framework.BOOTSTRAP, catalog, job)
        .eligible().stream()
            .findFirst()
            .filter(best -> !best.isConfinedToOneHost())
            .map(
                best ->
                    "it serves one host, and so needs bootstrap=local in place of " + best.name());
  }
}
