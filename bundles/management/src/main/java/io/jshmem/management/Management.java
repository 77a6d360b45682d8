package io.jshmem.management;

import io.jshmem.Membership;
import io.jshmem.control.driver.ControlThread;
import io.jshmem.control.plane.ControlPlane;
import io.jshmem.control.swap.ControlLinks;
import io.jshmem.control.swap.Reconfigurations;
import io.jshmem.internal.AdminMailbox;
import io.jshmem.runtime.DataPlane;
import io.jshmem.spi.Job;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import javax.management.JMException;

/**
 * Puts together one PE's status, admin commands and JMX counters. The control thread drives them.
 */
public final class Management implements ControlPlane.Task, AutoCloseable {
  /** What the management needs of the bundles that it does not know. Thread-safe. */
  public interface JobParts {
    Membership membership();

    /** Returns the metrics of the heap and the objects. */
    Map<String, Long> metrics();

    void backup(Path file);
  }

  private final StatusSource source;
  private final ControlThread log;
  private final ControlPlane control;
  private final JobParts parts;
  private final StatusRequests statuses;
  private final AdminCommands commands;
  private final AdminHandler handler;
  private final Counters counters;
  private final WaitRequests waitRequests;
  private final DeadlockDetector deadlocks;

  public Management(
      DataPlane data,
      ControlLinks links,
      ControlPlane control,
      Reconfigurations reconfigurations,
      String jobId,
      JobParts parts) {
    this.log = links.log();
    this.control = control;
    this.parts = parts;
    Job job = data.job();
    AdminMailbox.JobIdentity identity =
        new AdminMailbox.JobIdentity(jobId, job.name(), job.pe(), job.size());
    source =
        new StatusSource(
            data.pe(),
            data.members(),
            data.routes(),
            links.transports(),
            data.atomics(),
            reconfigurations);
    statuses =
        new StatusRequests(
            job, data.routes(), data.waits(), links.channel(), source, links.log()::wake);
    commands =
        new AdminCommands(data.presence(), statuses, control, reconfigurations, identity, parts);
    Runnable completeOperations =
        () -> {
          data.messageEngine().flush();
          data.routes().quietUnmapped();
        };
    waitRequests =
        new WaitRequests(
            job.pe(),
            links.channel(),
            data.presence(),
            () ->
                PeWaits.read(
                    job.pe(),
                    data.waits(),
                    data.job().survivesFailures() && !data.updater().listeners().isEmpty(),
                    completeOperations),
            log::wake);
    deadlocks = new DeadlockDetector(data.job(), data.waits(), data.presence(), waitRequests);
    handler = new AdminHandler(data.regions().memory(), commands);
    counters = new Counters(job, links.transports()::bestInUse, this::metrics, identity);
  }

  public AdminCommands commands() {
    return commands;
  }

  /** See {@link io.jshmem.Shmem#metrics}. */
  public SortedMap<String, Long> metrics() {
    SortedMap<String, Long> metrics = new TreeMap<>(source.metrics());
    metrics.putAll(parts.metrics());
    metrics.put("members", (long) parts.membership().members().size());
    metrics.put("failed-pes", control.failed());
    metrics.put("majority", parts.membership().hasMajority() ? 1L : 0L);
    metrics.put("log-entries", log.index());
    log.lag().ifPresent(lag -> metrics.put("log-lag", lag));
    return Collections.unmodifiableSortedMap(metrics);
  }

  @Override
  public void afterPoll() {
    statuses.advance();
    waitRequests.advance();
  }

  @Override
  public void periodically() {
    handler.poll();
    deadlocks.searchIfDue();
    counters.registerIfJmxRuns();
  }

  @Override
  public void afterClose() {
    statuses.close();
    deadlocks.close();
  }

  @Override
  public void close() throws JMException {
    try (handler) {
      counters.close();
    }
  }
}
