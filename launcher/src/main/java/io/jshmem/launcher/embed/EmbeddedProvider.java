package io.jshmem.launcher.embed;

import io.jshmem.PeBody;
import io.jshmem.Shmem;
import io.jshmem.ShmemProvider;
import io.jshmem.StartupException;
import io.jshmem.internal.Engine;
import io.jshmem.internal.Host;
import io.jshmem.launcher.limits.LimitDiagnosis;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What {@code Shmem.init()} finds on a plain class path: one PE in the embedded framework. */
public final class EmbeddedProvider implements ShmemProvider {
  private final Host host;
  private volatile Engine.@Nullable HostedPe hostedPe;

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
    try {
      return hostedPe().init();
    } catch (StartupException | UncheckedIOException | VirtualMachineError | LinkageError e) {
      String message =
          e instanceof StartupException ? String.valueOf(e.getMessage()) : e.toString();
      String explained = new LimitDiagnosis().explain(message, e);
      if (explained.equals(message)) {
        throw e;
      }
      throw new StartupException(explained, e);
    }
  }

  @Override
  public boolean isInitialized() {
    Engine.HostedPe current = hostedPe;
    return current != null && current.isInitialized();
  }

  @Override
  public void runThreads(int pes, Map<String, String> parameters, PeBody body) {
    hostedPe().runThreads(pes, parameters, body);
  }

  /** See {@link Engine.HostedPe#describeWaits}. */
  public List<String> describeWaits() {
    Engine.HostedPe current = hostedPe;
    return current == null ? List.of() : current.describeWaits();
  }

  /** Leaves the job, if the program has not. */
  public void leave() {
    if (isInitialized()) {
      hostedPe().leave();
    }
  }

  private synchronized Engine.HostedPe hostedPe() {
    Engine.HostedPe current = hostedPe;
    if (current == null) {
      current = EmbeddedFelix.engine().createPe(host);
      hostedPe = current;
    }
    return current;
  }
}
