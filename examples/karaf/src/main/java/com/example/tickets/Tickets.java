package com.example.tickets;

import io.jshmem.Codec;
import io.jshmem.Counter;
import io.jshmem.Shmem;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Shell commands that sell the seats of one hall from any number of servers. */
@Component(
    service = Tickets.class,
    property = {
      "osgi.command.scope=tickets",
      "osgi.command.function=sell",
      "osgi.command.function=report"
    })
public final class Tickets {
  private static final long SEATS = 10_000;

  private final Shmem shmem;

  /** Declarative Services calls this once the server has joined the job. */
  @Activate
  public Tickets(@Reference Shmem shmem) {
    this.shmem = shmem;
  }

  /** Serves customers who want one seat each, and says how many got one. */
  public String sell(int customers) {
    Counter requests = requests();
    Map<Long, String> seats = seats();
    Lock hall = shmem.heap().lock("hall");
    int served = 0;
    for (int i = 0; i < customers; i++) {
      // One call needs no lock.
      long customer = requests.addAndGet(1);
      // A check and a write do.
      hall.lock();
      try {
        long next = seats.size();
        if (next < SEATS) {
          seats.put(next, "customer " + customer);
          served++;
        }
      } finally {
        hall.unlock();
      }
    }
    return "PE " + shmem.myPe() + " sold " + served;
  }

  /** Gives the totals of all servers. */
  public String report() {
    return String.format(
        Locale.ROOT, "%d requests, %d of %d seats sold", requests().get(), seats().size(), SEATS);
  }

  /** The first server that asks for a name creates the object, and every server has a copy. */
  private Counter requests() {
    return shmem.replicated().counter("requests");
  }

  private Map<Long, String> seats() {
    return shmem.replicated().map("seats", Codec.LONG, Codec.STRING);
  }
}
