package io.jshmem.spml.rdma;

import io.jshmem.spi.AtomicComponent;
import io.jshmem.spi.Atomics;
import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import io.jshmem.spi.Pe;
import java.util.Optional;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/**
 * Offers atomics that the RDMA card performs. Those are not atomic with respect to a processor's,
 * so every atomic must go through the card, even a PE's on its own memory. That rules out other
 * transports for the job's life, which is why only the user can choose it.
 */
@Component
public final class CardAtomicComponent implements AtomicComponent {
  private final RdmaComponent rdma;

  @Activate
  public CardAtomicComponent(@Reference RdmaComponent rdma) {
    this.rdma = rdma;
  }

  static boolean isChosen(Job job) {
    return isOnly(job, "atomic", "card");
  }

  @Override
  public String name() {
    return "card";
  }

  @Override
  public int priority() {
    return 5;
  }

  @Override
  public Optional<String> obstacle(Job job) {
    // Where UCX emulates the atomics, it aborts the process when a reply to a dead peer fails.
    boolean fits =
        isChosen(job)
            && isOnly(job, "spml", "rdma")
            && !job.survivesFailures()
            && !job.get(Parameter.flag("atomic.swappable", false, ""));
    return fits
        ? Optional.empty()
        : Optional.of(
            "it needs atomic=card, spml=rdma, job.on-failure=abort and atomic.swappable=false");
  }

  @Override
  public Atomics open(Pe pe) {
    return new CardAtomics(pe, rdma);
  }

  private static boolean isOnly(Job job, String framework, String component) {
    return job.get(Parameter.text(framework, "", ""))
        .matches("(?i)[\\s,]*" + component + "[\\s,]*");
  }
}
