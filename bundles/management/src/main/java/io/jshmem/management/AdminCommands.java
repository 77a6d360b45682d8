package io.jshmem.management;

import io.jshmem.Membership;
import io.jshmem.control.plane.ControlPlane;
import io.jshmem.control.swap.Reconfigurations;
import io.jshmem.internal.AdminMailbox;
import io.jshmem.runtime.config.Spelling;
import io.jshmem.runtime.pe.Presence;
import io.jshmem.spi.Deadline;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** The operator's commands on a job, whichever shell they come from. Thread-safe; calls block. */
public final class AdminCommands {
  private static final Duration LONGEST_ANSWER = Duration.ofSeconds(3);
  private static final long POLL_NANOS = 1_000_000;

  private final Presence presence;
  private final StatusRequests statuses;
  private final Reconfigurations reconfigurations;
  private final ControlPlane control;
  private final AdminMailbox.JobIdentity identity;
  private final Management.JobParts parts;

  AdminCommands(
      Presence presence,
      StatusRequests statuses,
      ControlPlane control,
      Reconfigurations reconfigurations,
      AdminMailbox.JobIdentity identity,
      Management.JobParts parts) {
    this.parts = parts;
    this.presence = presence;
    this.statuses = statuses;
    this.reconfigurations = reconfigurations;
    this.control = control;
    this.identity = identity;
  }

  public AdminMailbox.JobIdentity identity() {
    return identity;
  }

  /** Returns every PE's status. */
  public String top(boolean json) {
    Membership membership = parts.membership();
    List<Integer> pes =
        membership.isOpen()
            ? List.copyOf(membership.members())
            : IntStream.range(0, identity.size()).boxed().toList();
    List<CompletableFuture<StatusReply>> answers = pes.stream().map(this::ask).toList();
    Deadline deadline = Deadline.after(LONGEST_ANSWER);
    while (!answers.stream().allMatch(CompletableFuture::isDone) && !deadline.hasExpired()) {
      LockSupport.parkNanos(POLL_NANOS);
    }
    for (int at = 0; at < pes.size(); at++) {
      answers.get(at).complete(new StatusReply.Unavailable(pes.get(at), "does not answer"));
    }
    List<StatusReply> replies = answers.stream().map(CompletableFuture::join).toList();
    return json ? TopJson.of(identity, replies) : TopText.of(identity, replies);
  }

  /**
   * Removes a PE that the operator has declared gone for good, and returns once it is out of the
   * job.
   */
  public void evict(int other) {
    control.evict(other);
  }

  /** Writes the named and replicated objects to a new file. */
  public void backup(Path file) {
    parts.backup(file);
  }

  /** Sets parameters, each given as NAME=VALUE. */
  public void set(List<String> assignments) {
    Map<String, String> changes = new LinkedHashMap<>();
    for (String assignment : assignments) {
      String[] sides = assignment.split("=", 2);
      if (sides.length < 2) {
        throw new IllegalArgumentException(
            "set takes NAME=VALUE, not " + Spelling.quote(assignment));
      }
      changes.put(sides[0], sides[1]);
    }
    reconfigurations.set(changes);
  }

  private CompletableFuture<StatusReply> ask(int other) {
    return presence.isListening(other)
        ? statuses.ask(other)
        : CompletableFuture.completedFuture(
            new StatusReply.Unavailable(other, presence.hasLeft(other) ? "has left" : "is gone"));
  }
}
