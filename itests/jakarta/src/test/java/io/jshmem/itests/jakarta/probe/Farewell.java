package io.jshmem.itests.jakarta.probe;

import io.jshmem.SymmetricLongs;
import io.jshmem.cdi.Symmetric;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.function.LongConsumer;

/** A bean that still uses the job while it is destroyed. */
@ApplicationScoped
public class Farewell {
  @Inject
  @Symmetric("zähler")
  SymmetricLongs counter;

  private LongConsumer listener;

  /** Has the counter's last value reported. */
  public void reportTo(LongConsumer listener) {
    this.listener = listener;
  }

  @PreDestroy
  void leave() {
    listener.accept(counter.at(0).get(0));
  }
}
