package io.jshmem.control.swap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.WaitInterruptedException;
import io.jshmem.control.Cause;
import io.jshmem.control.Command;
import io.jshmem.control.Round;
import io.jshmem.control.driver.ControlThread;
import io.jshmem.control.driver.RegionChannel;
import io.jshmem.control.driver.RoundWorker;
import io.jshmem.control.routing.Transports;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.config.Sources;
import io.jshmem.runtime.pe.FailurePolicy;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.pe.Presence;
import io.jshmem.runtime.select.Framework;
import io.jshmem.runtime.select.Selection;
import io.jshmem.spi.ControlChannel;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.SpmlComponent;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * Asks for the rounds that change a running job: when the user sets a parameter, a config file is
 * edited, or a transport's bundle comes or goes. Thread-safe.
 */
public final class Reconfigurations implements Installation.TransportUser {
  private static final Duration LOOK = Duration.ofMillis(250);

  private final LocalPe pe;
  private final MembershipView membership;
  private final Presence presence;
  private final ControlThread log;
  private final RegionChannel channel;
  private final Transports transports;
  private final LiveCatalog catalogs;

  private final LiveSettings settings;
  private final SwapSteps steps;
  private final RoundWorker worker;
  private final AtomicInteger openRequests = new AtomicInteger();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  /** Takes what does this PE's steps when another rejoins, as those rounds share the worker. */
  public Reconfigurations(
      LocalPe pe,
      MembershipView membership,
      Presence presence,
      FailurePolicy policy,
      ControlThread log,
      RegionChannel channel,
      Transports transports,
      LiveCatalog catalogs,
      LiveSettings settings,
      SwapSteps steps,
      Function<Round, Map<String, String>> admissions) {
    this.pe = pe;
    this.membership = membership;
    this.presence = presence;
    this.log = log;
    this.channel = channel;
    this.transports = transports;
    this.catalogs = catalogs;
    this.settings = settings;
    this.steps = steps;
    this.worker = new RoundWorker(pe.job(), presence, policy, new AllSteps(admissions));
  }

  /** Sets parameters on every PE or on none, and blocks until that is decided. */
  public void set(Map<String, String> changes) {
    Map<String, String> checked = Sources.checkSet(changes);
    List<Integer> cutOff = transports.cutOff();
    if (!cutOff.isEmpty()) {
      throw new ShmemException(
          "nothing was changed: no transport leads to PE " + cutOff.getFirst());
    }
    log.requireMajority();
    String error = await(request(Cause.SET, checked), "setting " + checked.keySet());
    if (!error.isEmpty()) {
      throw new ShmemException("nothing was changed: " + error);
    }
  }

  public long swaps() {
    return steps.swaps();
  }

  @Override
  public CompletableFuture<?> release(SpmlComponent component) {
    CompletableFuture<Boolean> released = new CompletableFuture<>();
    Runnable evict =
        () -> {
          channel.flush();
          transports.evict(component);
          released.complete(true);
        };
    worker.betweenRounds(
        () -> {
          if (catalogs.refresh() || transports.uses(component)) {
            var _ = requestAndLog(Cause.BUNDLES).thenRun(() -> worker.betweenRounds(evict));
          } else {
            released.complete(true);
          }
        });
    return CompletableFuture.anyOf(released, ended);
  }

  public RoundWorker worker() {
    return worker;
  }

  /** For the control thread, several times a second. */
  public void poll() {
    for (ControlChannel.Received received : channel.drain(RegionChannel.Topic.TRANSPORTS)) {
      Map<String, String> info = new Decoder(received.message()).getTexts();
      worker.betweenRounds(() -> transports.learn(received.from(), info));
    }
    worker.ifIdle(this::lookForChanges);
  }

  public void close() {
    worker.close();
    ended.complete(true);
  }

  private void lookForChanges() {
    // A request that cannot leave for lack of a transport must not keep a new one from starting.
    if (openRequests.get() > 0 && transports.cutOff().isEmpty()) {
      return;
    }
    if (catalogs.refresh()) {
      reconnectCutOff();
      var _ = requestAndLog(Cause.BUNDLES);
    } else if (openRequests.get() > 0 || presence.isJobOver() || !membership.hasMajority()) {
      return;
    } else if (transports.hasUnfenced()) {
      var _ = requestAndLog(Cause.FAILURE);
    } else if (!pe.isClosed() && settings.hasEditedSources()) {
      var _ = requestAndLog(Cause.SOURCES);
    }
  }

  /** The log may need the routes, so first each PE mends its own. */
  private void reconnectCutOff() {
    List<Integer> cutOff = transports.cutOff();
    if (!cutOff.isEmpty()) {
      Map<String, String> info =
          transports.reconnectCutOff(
              settings.job(),
              new Selection<>(Framework.SPML, catalogs.catalog(), settings.job()).eligible());
      for (int other : cutOff) {
        var _ =
            channel.send(
                other, RegionChannel.Topic.TRANSPORTS, new Encoder().putTexts(info).toBytes());
      }
    }
  }

  /** Gives what went wrong, or an empty text, once this PE too has ended the round. */
  private CompletableFuture<String> request(Cause cause, Map<String, String> changes) {
    openRequests.incrementAndGet();
    return log.proposer()
        .request(new Command.Reconfigure(cause, changes))
        .whenCompleteAsync((_, _) -> openRequests.decrementAndGet(), worker::execute)
        .thenApply(reply -> new String(reply, UTF_8));
  }

  /** Asks for a round that nobody waits for, so that a refusal can only be logged. */
  private CompletableFuture<?> requestAndLog(Cause cause) {
    return request(cause, Map.of())
        .exceptionally(_ -> "")
        .thenAccept(
            error -> {
              if (!error.isEmpty() && !ended.isDone() && !presence.isJobOver()) {
                pe.job()
                    .log(
                        System.Logger.Level.WARNING,
                        "the change of the " + cause.title() + " has no effect: " + error);
              }
            });
  }

  /** A step that takes too long is ended through the log, so only a log that stands is given up. */
  private String await(CompletableFuture<String> outcome, String what) {
    Duration limit = pe.job().get(Parameters.ROUTE_TIMEOUT).plusSeconds(5);
    Deadline deadline = Deadline.after(limit);
    for (long index = log.index();
        !deadline.hasExpired() || Thread.currentThread().isInterrupted(); ) {
      try {
        return outcome.get(LOOK.toNanos(), TimeUnit.NANOSECONDS);
      } catch (java.util.concurrent.TimeoutException e) {
        deadline = index == log.index() ? deadline : Deadline.after(limit);
        index = log.index();
      } catch (ExecutionException e) {
        throw (RuntimeException) requireNonNull(e.getCause());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new WaitInterruptedException(
            "interrupted while " + what + "; the change may still take effect");
      }
    }
    throw new ShmemException(
        "a PE did not answer in time while " + what + "; the change may still take effect");
  }

  private final class AllSteps implements RoundWorker.Steps {
    private final Function<Round, Map<String, String>> admissions;
    private boolean hasCommitted;

    AllSteps(Function<Round, Map<String, String>> admissions) {
      this.admissions = admissions;
    }

    @Override
    public Map<String, String> perform(Round round) {
      if (!(round.subject() instanceof Command.Reconfigure change)) {
        return admissions.apply(round);
      }
      if (round.stage() == Round.Stage.PREPARE && catalogs.refresh()) {
        var _ = requestAndLog(Cause.BUNDLES);
      } else if (round.stage() == Round.Stage.COMMIT) {
        hasCommitted = true;
        channel.flush();
      }
      return steps.perform(round, change);
    }

    @Override
    public void finish() {
      // Only a round that went through stops transports in use, and every PE has just answered.
      if (hasCommitted) {
        hasCommitted = false;
        channel.flush();
      }
      steps.finish();
    }
  }
}
