package io.jshmem.runtime.osgi;

import static java.util.Objects.requireNonNull;

import io.jshmem.Components;
import io.jshmem.PeBody;
import io.jshmem.Shmem;
import io.jshmem.ShmemException;
import io.jshmem.ShmemProvider;
import io.jshmem.StartupException;
import io.jshmem.WaitInterruptedException;
import io.jshmem.internal.AdminMailbox;
import io.jshmem.internal.Host;
import io.jshmem.runtime.control.Installation;
import io.jshmem.runtime.job.PeSeat;
import io.jshmem.runtime.monitor.Console;
import io.jshmem.runtime.select.Framework;
import io.jshmem.runtime.wait.Threads;
import io.jshmem.spi.Component;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;

/**
 * The PE of a container that jshmem does not own. It joins on a thread of its own, so that
 * activation never blocks, keeps trying until it has, and then offers the {@link Shmem} service. If
 * the others declare it dead, it withdraws that and joins again.
 */
final class Guest implements ShmemProvider {
  private static final Duration SETTLE = Duration.ofMillis(100);
  private static final Duration RETRY = Duration.ofSeconds(1);
  private static final Pattern IDENTITY = Pattern.compile("job\\.(name|size|pe)");

  /** How many looks an installed component gets to start, before selection goes on without it. */
  private static final int PATIENCE = 50;

  private final BundleContext context;
  private final Supplier<List<Component>> candidates;
  private final Host host;
  private final PeSeat seat;
  private final Thread thread = Threads.named("jshmem-join").unstarted(this::join);

  /** The outcome of the attempt under way, or of the last. */
  private volatile CompletableFuture<Shmem> outcome = new CompletableFuture<>();

  private final List<ServiceRegistration<?>> registrations = new CopyOnWriteArrayList<>();
  private final Semaphore expulsions = new Semaphore(0);
  private volatile boolean stopped;

  Guest(BundleContext context, Supplier<List<Component>> candidates, Installation installation) {
    this.context = context;
    this.candidates = candidates;
    this.host = new ContainerHost(context, expulsions::release);
    this.seat = new PeSeat(host, installation);
  }

  void start() {
    ShmemProvider.install(this);
    registrations.add(
        context.registerService(
            Object.class,
            new ShellCommands(this::console),
            FrameworkUtil.asDictionary(ShellCommands.PROPERTIES)));
    thread.start();
  }

  void stop() {
    ShmemProvider.install(null);
    stopped = true;
    thread.interrupt();
    Threads.join(thread, Duration.ofSeconds(5));
    outcome.completeExceptionally(new StartupException("the jshmem runtime was stopped"));
    registrations.forEach(ServiceRegistration::unregister);
    registrations.clear();
    seat.leaveAtOnce();
  }

  /**
   * Returns whether a change of these parameters is one for the running job to weigh. If not, this
   * PE joins anew: it is to be in another job, or is alone and has nobody to agree with.
   */
  boolean staysFor(Set<String> changed) {
    if (!seat.isInitialized()) {
      return false;
    }
    return changed.stream()
        .noneMatch(
            seat.console().identity().size() == 1
                ? name -> !name.matches("(spml|monitor)(\\..*)?")
                : IDENTITY.asMatchPredicate());
  }

  /** Returns whether the PE has selected a component, or may be about to. */
  boolean needs(Component component) {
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
    try {
      return outcome.get();
    } catch (ExecutionException e) {
      throw new StartupException(String.valueOf(requireNonNull(e.getCause()).getMessage()), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WaitInterruptedException("interrupted while waiting for the job to form");
    }
  }

  @Override
  public boolean isInitialized() {
    return seat.isInitialized();
  }

  @Override
  public void runThreads(int pes, Map<String, String> parameters, PeBody body) {
    seat.runThreads(pes, parameters, body);
  }

  private void join() {
    String lastFault = "";
    try {
      while (!stopped) {
        awaitComponents();
        try {
          JvmOptions.require();
          Shmem shmem = seat.initForGuests();
          if (stopped) {
            return;
          }
          ServiceRegistration<?> service = offer(shmem);
          expulsions.acquire();
          outcome =
              CompletableFuture.failedFuture(
                  new StartupException("this PE was declared dead, and is returning to the job"));
          if (registrations.remove(service)) {
            service.unregister();
          }
        } catch (RuntimeException | Error e) {
          String fault =
              e instanceof ShmemException ? String.valueOf(e.getMessage()) : e.toString();
          if (!stopped && !fault.equals(lastFault)) {
            host.log(System.Logger.Level.ERROR, "cannot join the job, and keeps trying: " + fault);
          }
          lastFault = fault;
          outcome.completeExceptionally(e);
          Thread.sleep(RETRY);
        }
      }
    } catch (InterruptedException e) {
      // Stopped.
    }
  }

  private Console console() {
    return switch (outcome.state()) {
      case SUCCESS -> seat.console();
      case FAILED ->
          throw new IllegalStateException("not in a job: " + outcome.exceptionNow().getMessage());
      default -> throw new IllegalStateException("not in a job yet: waiting for the other PEs");
    };
  }

  private ServiceRegistration<?> offer(Shmem shmem) {
    AdminMailbox.JobIdentity identity = seat.console().identity();
    host.log(
        System.Logger.Level.INFO,
        "joined the job " + identity.name() + " as PE " + identity.pe() + " of " + identity.size());
    if (!outcome.complete(shmem)) {
      outcome = CompletableFuture.completedFuture(shmem);
    }
    ServiceRegistration<?> service = context.registerService(Shmem.class, shmem, null);
    registrations.add(service);
    return service;
  }

  /** A container starts bundles in any order, and selection should see them all. */
  private void awaitComponents() throws InterruptedException {
    List<Component> before;
    int looks = 0;
    do {
      before = candidates.get();
      Thread.sleep(SETTLE);
    } while (!before.equals(candidates.get())
        || (looks++ < PATIENCE
            && Arrays.stream(context.getBundles()).anyMatch(Guest::isLateComponent)));
  }

  private static boolean isLateComponent(Bundle bundle) {
    String capabilities = bundle.getHeaders("").get("Provide-Capability");
    return capabilities != null
        && capabilities.contains(Component.class.getPackageName() + ".")
        && bundle.getState() != Bundle.ACTIVE;
  }
}
