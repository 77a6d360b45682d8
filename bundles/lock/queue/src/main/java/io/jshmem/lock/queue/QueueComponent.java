package io.jshmem.lock.queue;

import io.jshmem.spi.LockAlgorithm;
import io.jshmem.spi.LockComponent;
import io.jshmem.spi.LockSite;
import org.osgi.service.component.annotations.Component;

/** Offers {@link QueueLock}. */
@Component
public final class QueueComponent implements LockComponent {
  @Override
  public String name() {
    return "queue";
  }

  @Override
  public int priority() {
    return 50;
  }

  @Override
  public long bytes(int pes) {
    return QueueLock.BYTES;
  }

  @Override
  public LockAlgorithm open(LockSite site) {
    return new QueueLock(site);
  }
}
