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
public final class Reconfigurations {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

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

  /**
   * The last argument does this PE's steps when another PE rejoins, because those rounds share the
   * worker.
   */
  public Reconfigurations(
      LocalPe pe,
      MembershipView membership,
      Presence presence,
      FailurePolicy policy,
      ControlLinks links,
      SwapSteps steps,
      Function<Round, Map<String, String>> admissions) {
    this.pe = pe;
    this.membership = membership;
    this.presence = presence;
    this.log = links.log();
    this.channel = links.channel();
    this.transports = links.transports();
    this.catalogs = steps.catalogs;
    this.settings = steps.settings;
    this.steps = steps;
    this.worker = new RoundWorker(pe.job(), presence::isJobOver, policy, new AllSteps(admissions));
  }

  /** Sets parameters on every PE or on none, and blocks until that is decided. */
  public void set(Map<String, String> changes) {
    Map<String, String> checked = Sources.checkSet(changes);
    List<Integer> unreachablePes = transports.unreachablePes();
    if (!unreachablePes.isEmpty()) {
      throw new ShmemException(
          "nothing was changed: no transport leads to PE " + unreachablePes.getFirst());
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

  /** Returns a future that is complete once nothing of a transport is in use. */
  public CompletableFuture<?> release(SpmlComponent component) {
    CompletableFuture<Boolean> released = new CompletableFuture<>();
    Runnable stop =
        () -> {
          channel.flush();
          transports.stopUsing(component);
          released.complete(true);
        };
    worker.betweenRounds(
        () -> {
          if (catalogs.refresh() || transports.uses(component)) {
            var _ = requestAndLog(Cause.BUNDLES).thenRun(() -> worker.betweenRounds(stop));
          } else {
            released.complete(true);
          }
        });
    return CompletableFuture.anyOf(released, ended);
  }

  public RoundWorker worker() {
    return worker;
  }

  /** Checks for changes. The control thread calls it several times a second. */
  public void poll() {
    for (ControlChannel.Received received : channel.drain(RegionChannel.Topic.TRANSPORTS)) {
      Map<String, String> info = new Decoder(received.message()).getTexts();
      worker.betweenRounds(() -> transports.updatePeer(received.from(), info));
    }
    worker.ifIdle(this::pollSources);
  }

  public void close() {
    worker.close();
    ended.complete(true);
  }

  private void pollSources() {
    // A request that is stuck for lack of a transport must not keep a new transport from starting.
    if (openRequests.get() > 0 && transports.unreachablePes().isEmpty()) {
      return;
    }
    if (catalogs.refresh()) {
      reconnectUnreachable();
      var _ = requestAndLog(Cause.BUNDLES);
    } else if (openRequests.get() > 0 || presence.isJobOver() || !membership.hasMajority()) {
      return;
    } else if (transports.hasUnfenced()) {
      var _ = requestAndLog(Cause.FAILURE);
    } else if (!pe.isClosed() && settings.hasEditedSources()) {
      var _ = requestAndLog(Cause.SOURCES);
    }
  }

  /** Repairs this PE's own routes without a round, because the log itself may need them. */
  private void reconnectUnreachable() {
    List<Integer> unreachablePes = transports.unreachablePes();
    if (!unreachablePes.isEmpty()) {
      Map<String, String> info =
          transports.reconnectUnreachable(
              settings.job(),
              new Selection<>(Framework.SPML, catalogs.catalog(), settings.job()).eligible());
      for (int other : unreachablePes) {
        var _ =
            channel.send(
                other, RegionChannel.Topic.TRANSPORTS, new Encoder().putTexts(info).toBytes());
      }
    }
  }

  /**
   * Asks for a round. Once this PE has finished it, the result is its error, or empty if it
   * succeeded.
   */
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

  /**
   * Waits for a round. The log ends a step that takes too long, so this gives up only if the log
   * makes no progress.
   */
  private String await(CompletableFuture<String> outcome, String what) {
    Duration limit = pe.job().get(Parameters.ROUTE_TIMEOUT).plusSeconds(5);
    Deadline deadline = Deadline.after(limit);
    for (long index = log.index();
        !deadline.hasExpired() || Thread.currentThread().isInterrupted(); ) {
      try {
        return outcome.get(POLL_INTERVAL.toNanos(), TimeUnit.NANOSECONDS);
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
      // Flush only after a commit: no other round stops transports that are in use, and every PE
      // has just answered, so the flush is quick.
      if (hasCommitted) {
        hasCommitted = false;
        channel.flush();
      }
      steps.finish();
    }
  }
}
