package io.jshmem.runtime.job;

import io.jshmem.PeBody;
import io.jshmem.Shmem;
import io.jshmem.internal.Engine;
import io.jshmem.internal.Host;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One PE through its inits and closes: the first init joins a job, and the last close leaves it.
 */
public final class PeSeat implements Engine.Seat {
  private final Host host;
  private final Function<Host, Setup> setup;
  private volatile @Nullable Supplier<RuntimeException> abortedBy;
  private volatile @Nullable JoinedPe joined;
  private int handles;

  /** Creates a seat that reads its settings anew for each job. */
  public PeSeat(Host host, Function<Host, Setup> setup) {
    this.host = host;
    this.setup = setup;
  }

  @Override
  public synchronized Shmem init() {
    JoinedPe pe = join();
    handles++;
    return new Handle(pe, () -> release(pe));
  }

  /** Joins, and returns a handle that cannot be closed: the PE stays until {@link #leave}. */
  public synchronized Shmem initForGuests() {
    return new Handle(join(), null);
  }

  @Override
  public boolean isInitialized() {
    return joined != null;
  }

  @Override
  public void runThreads(int pes, Map<String, String> parameters, PeBody body) {
    ThreadJob.run(pes, parameters, body, host, setup);
  }

  /** Makes the PE's waits throw, in this job and any later. */
  void abort(Supplier<RuntimeException> cause) {
    abortedBy = cause;
    JoinedPe pe = joined;
    if (pe != null) {
      pe.pe.waits().fail(cause);
    }
  }

  @Override
  public synchronized void leave() {
    JoinedPe pe = joined;
    joined = null;
    handles = 0;
    if (pe != null) {
      pe.leave();
    }
  }

  private JoinedPe join() {
    JoinedPe pe = joined;
    if (pe == null) {
      Setup now = setup.apply(host);
      pe = Startup.join(now.catalog(), now.job());
      joined = pe;
      Optional.ofNullable(abortedBy).ifPresent(this::abort);
    }
    return pe;
  }

  private synchronized void release(JoinedPe pe) {
    if (!pe.equals(joined)) {
      return;
    }
    if (--handles == 0) {
      leave();
    } else {
      pe.pe.routes().quiet();
    }
  }
}
