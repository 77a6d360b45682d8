package io.jshmem.runtime.monitor;

import io.jshmem.internal.AdminMailbox;
import io.jshmem.runtime.config.Spelling;
import io.jshmem.runtime.control.ControlPlane;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.spi.Deadline;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The operator's commands on a job, whichever shell they come from. Thread-safe; calls block. */
public final class Console {
  private static final Duration LONGEST_ANSWER = Duration.ofSeconds(3);
  private static final long POLL_NANOS = 1_000_000;

  private final LocalPe pe;
  private final ControlPlane control;
  private final AdminMailbox.JobIdentity identity;

  public Console(LocalPe pe, ControlPlane control, AdminMailbox.JobIdentity identity) {
    this.pe = pe;
    this.control = control;
    this.identity = identity;
  }

  public AdminMailbox.JobIdentity identity() {
    return identity;
  }

  /** Returns every PE's status. */
  public String top(boolean json) {
    List<CompletableFuture<String>> answers =
        IntStream.range(0, identity.size())
            .mapToObj(
                other ->
                    pe.presence().isListening(other)
                        ? control.status(other, json)
                        : CompletableFuture.completedFuture(
                            PeStatus.silent(
                                other,
                                pe.presence().hasLeft(other) ? "has left" : "is gone",
                                json)))
            .toList();
    Deadline deadline = Deadline.after(LONGEST_ANSWER);
    while (!answers.stream().allMatch(CompletableFuture::isDone) && !deadline.hasExpired()) {
      LockSupport.parkNanos(POLL_NANOS);
    }
    for (int other = 0; other < identity.size(); other++) {
      answers.get(other).complete(PeStatus.silent(other, "does not answer", json));
    }
    Stream<String> statuses = answers.stream().map(CompletableFuture::join);
    return json
        ? statuses.collect(
            Collectors.joining(
                ",",
                "{\"id\":\""
                    + identity.id()
                    + "\",\"name\":"
                    + PeStatus.quote(identity.name())
                    + ",\"pes\":[",
                "]}\n"))
        : statuses.collect(
            Collectors.joining(
                "",
                "Job "
                    + PeStatus.quote(identity.name())
                    + " ("
                    + identity.id()
                    + "), "
                    + identity.size()
                    + " PEs\n",
                ""));
  }

  /** Takes the operator's word that a PE is gone for good, and returns once it is out. */
  public void evict(int other) {
    control.evict(other);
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
    control.reconfigurations().set(changes);
  }
}
