package io.jshmem.launcher.embed;

import io.jshmem.PeBody;
import io.jshmem.Shmem;
import io.jshmem.internal.Engine;
import io.jshmem.internal.Host;
import io.jshmem.internal.ShmemProvider;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What {@code Shmem.init()} finds on a plain class path: one PE in the embedded framework. */
public final class EmbeddedProvider implements ShmemProvider {
  private final Host host;
  private volatile Engine.@Nullable Seat seat;

  /** For the service loader. */
  public EmbeddedProvider() {
    this(new ProcessHost());
  }

  /** Creates the provider of a PE that a launcher has started. */
  public EmbeddedProvider(Host host) {
    this.host = host;
  }

  @Override
  public Shmem init() {
    return seat().init();
  }

  @Override
  public boolean isInitialized() {
    Engine.Seat taken = seat;
    return taken != null && taken.isInitialized();
  }

  @Override
  public void runThreads(int pes, Map<String, String> parameters, PeBody body) {
    seat().runThreads(pes, parameters, body);
  }

  /** Leaves the job, if the program has not. */
  public void leave() {
    if (isInitialized()) {
      seat().leave();
    }
  }

  private synchronized Engine.Seat seat() {
    Engine.Seat taken = seat;
    if (taken == null) {
      taken = EmbeddedFelix.engine().seat(host);
      seat = taken;
    }
    return taken;
  }
}
