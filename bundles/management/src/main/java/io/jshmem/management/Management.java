package io.jshmem.management;

import io.jshmem.control.plane.ControlPlane;
import io.jshmem.control.swap.ControlLinks;
import io.jshmem.control.swap.Reconfigurations;
import io.jshmem.internal.AdminMailbox;
import io.jshmem.runtime.DataPlane;
import io.jshmem.spi.Job;
import javax.management.JMException;

/**
 * Puts together one PE's status, admin commands and JMX counters. The control thread drives them.
 */
public final class Management implements ControlPlane.Task, AutoCloseable {
  private final StatusRequests statuses;
  private final AdminCommands commands;
  private final AdminHandler handler;
  private final Counters counters;

  public Management(
      DataPlane data,
      ControlLinks links,
      ControlPlane control,
      Reconfigurations reconfigurations,
      String jobId) {
    Job job = data.job();
    AdminMailbox.JobIdentity identity =
        new AdminMailbox.JobIdentity(jobId, job.name(), job.pe(), job.size());
    StatusSource source =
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
    commands = new AdminCommands(data.presence(), statuses, control, reconfigurations, identity);
    handler = new AdminHandler(data.regions().memory(), commands);
    counters = new Counters(job, data.waits(), source, identity);
  }

  public AdminCommands commands() {
    return commands;
  }

  @Override
  public void afterPoll() {
    statuses.advance();
  }

  @Override
  public void periodically() {
    handler.poll();
    counters.registerIfJmxRuns();
  }

  @Override
  public void afterClose() {
    statuses.close();
  }

  @Override
  public void close() throws JMException {
    try (handler) {
      counters.close();
    }
  }
}
