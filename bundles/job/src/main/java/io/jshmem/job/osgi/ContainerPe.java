package io.jshmem.job.osgi;

import io.jshmem.Components;
import io.jshmem.PeBody;
import io.jshmem.Shmem;
import io.jshmem.ShmemException;
import io.jshmem.ShmemProvider;
import io.jshmem.StartupException;
import io.jshmem.control.swap.ComponentContainer;
import io.jshmem.internal.AdminMailbox;
import io.jshmem.internal.Host;
import io.jshmem.internal.JoinLoop;
import io.jshmem.job.PeLifecycle;
import io.jshmem.management.AdminCommands;
import io.jshmem.management.ShellCommands;
import io.jshmem.runtime.select.Framework;
import io.jshmem.runtime.util.Threads;
import io.jshmem.spi.Component;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;

/**
 * The PE of a container that jshmem has not started. It joins on a thread of its own, so that
 * activation never blocks, retries until that succeeds, and then registers the {@link Shmem}
 * service. If the others expel it, it unregisters the service and rejoins.
 */
final class ContainerPe implements ShmemProvider, JoinLoop.Server {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  private static final Pattern IDENTITY = Pattern.compile("job\\.(name|size|max-size|pe)");

  /** How often to poll for an installed component to start, before selection goes on without it. */
  private static final int MOST_POLLS = 50;

  private final BundleContext context;
  private final ComponentContainer container;
  private final Host host;
  private final PeLifecycle lifecycle;
  private final Thread thread = Threads.named("jshmem-join").unstarted(this::run);

  private final JoinLoop loop = new JoinLoop();

  private final List<ServiceRegistration<?>> registrations = new CopyOnWriteArrayList<>();
  private @Nullable ServiceRegistration<?> service;

  ContainerPe(BundleContext context, ComponentContainer container) {
    this.context = context;
    this.container = container;
    this.host = new ContainerHost(context, loop::expelled);
    this.lifecycle = new PeLifecycle(host, container);
  }

  void start() {
    ShmemProvider.install(this);
    registrations.add(
        context.registerService(
            Object.class,
            new ShellCommands(this::commands),
            FrameworkUtil.asDictionary(ShellCommands.PROPERTIES)));
    thread.start();
  }

  void stop() {
    ShmemProvider.install(null);
    loop.stop();
    Threads.join(thread, Duration.ofSeconds(5));
    loop.fail(new StartupException("the jshmem runtime was stopped"));
    registrations.forEach(ServiceRegistration::unregister);
    registrations.clear();
    lifecycle.leaveAtOnce();
  }

  /**
   * Returns whether the running job should handle a change of these parameters. If not, this PE
   * leaves and joins again: either its identity has changed, or it is alone and can restart with
   * any settings.
   */
  boolean canApplyLive(Set<String> changed) {
    if (!lifecycle.isInitialized()) {
      return false;
    }
    return changed.stream()
        .noneMatch(
            lifecycle.commands().identity().size() == 1
                ? name -> !name.matches("(spml|monitor)(\\..*)?")
                : IDENTITY.asMatchPredicate());
  }

  /** Returns whether the PE has selected a component, or may be about to. */
  boolean needs(Component component) {
    CompletableFuture<Shmem> outcome = loop.outcome();
    if (outcome.state() != Future.State.SUCCESS) {
      return true;
    }
    Components components = outcome.resultNow().components();
    try {
      return Framework.ALL.stream()
          .filter(framework -> framework.type().isInstance(component))
          .anyMatch(framework -> components.selected(framework.name()).equals(component.name()));
    } catch (ShmemException noneIsSelected) {
      return false;
    }
  }

  @Override
  public Shmem init() {
    return loop.await();
  }

  @Override
  public boolean isInitialized() {
    return lifecycle.isInitialized();
  }

  @Override
  public void runThreads(int pes, Map<String, String> parameters, PeBody body) {
    lifecycle.runThreads(pes, parameters, body);
  }

  @Override
  public Shmem join() throws InterruptedException {
    awaitComponents();
    try {
      requireNativeAccess();
      return lifecycle.initForContainer();
    } catch (ShmemException e) {
      throw e;
    } catch (RuntimeException | Error e) {
      // A component that throws may be replaced while the container runs, so this is retried too.
      throw new StartupException(e.toString(), e);
    }
  }

  @Override
  public void onJoined(Shmem shmem, boolean isRejoin) {
    AdminMailbox.JobIdentity identity = lifecycle.commands().identity();
    host.log(
        System.Logger.Level.INFO,
        "joined the job " + identity.name() + " as PE " + identity.pe() + " of " + identity.size());
    service = context.registerService(Shmem.class, shmem, null);
    registrations.add(service);
  }

  @Override
  public void onExpelled() {
    if (service != null && registrations.remove(service)) {
      service.unregister();
    }
  }

  private void run() {
    try {
      loop.run(host, this);
    } catch (InterruptedException | RuntimeException | Error e) {
      loop.fail(e);
      if (!loop.isStopped()) {
        host.log(System.Logger.Level.ERROR, "the PE failed: " + e);
      }
    }
  }

  private AdminCommands commands() {
    CompletableFuture<Shmem> outcome = loop.outcome();
    return switch (outcome.state()) {
      case SUCCESS -> lifecycle.commands();
      case FAILED ->
          throw new IllegalStateException("not in a job: " + outcome.exceptionNow().getMessage());
      default -> throw new IllegalStateException("not in a job yet: waiting for the other PEs");
    };
  }

  /**
   * Waits until the components stop changing. A container starts bundles in any order, and
   * selection should see them all.
   */
  private void awaitComponents() throws InterruptedException {
    List<Component> before;
    int polls = 0;
    do {
      before = container.components();
      Thread.sleep(POLL_INTERVAL);
    } while (!before.equals(container.components())
        || (polls++ < MOST_POLLS
            && Arrays.stream(context.getBundles()).anyMatch(ContainerPe::isLateComponent)));
  }

  /** Only a restricted call tells whether the JVM refuses native access, or merely warns of it. */
  @SuppressWarnings("restricted")
  private static void requireNativeAccess() {
    try {
      var _ = MemorySegment.NULL.reinterpret(0);
    } catch (IllegalCallerException e) {
      throw new StartupException(
          "jshmem needs this JVM option: --enable-native-access=ALL-UNNAMED", e);
    }
  }

  private static boolean isLateComponent(Bundle bundle) {
    String capabilities = bundle.getHeaders("").get("Provide-Capability");
    return capabilities != null
        && capabilities.contains(Component.class.getPackageName() + ".")
        && bundle.getState() != Bundle.ACTIVE;
  }
}
