package io.jshmem.lock.ticket;

import io.jshmem.spi.LockAlgorithm;
import io.jshmem.spi.LockComponent;
import io.jshmem.spi.LockSite;
import org.osgi.service.component.annotations.Component;

/** Offers {@link TicketLock}. */
@Component
public final class TicketComponent implements LockComponent {
  @Override
  public String name() {
    return "ticket";
  }

  @Override
  public int priority() {
    return 30;
  }

  @Override
  public long bytes(int pes) {
    return TicketLock.bytes(pes);
  }

  @Override
  public LockAlgorithm open(LockSite site) {
    return new TicketLock(site);
  }
}
