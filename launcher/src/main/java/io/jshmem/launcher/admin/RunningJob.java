package io.jshmem.launcher.admin;

import static java.util.stream.Collectors.joining;

import io.jshmem.internal.AdminMailbox;
import io.jshmem.launcher.run.LaunchException;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A job of this user's that has PEs on this host. */
public final class RunningJob {
  private final List<LocalPeInfo> pes;

  private RunningJob(List<LocalPeInfo> pes) {
    this.pes = pes;
  }

  public static List<RunningJob> all() {
    return LocalPeInfo.all().stream()
        .sorted(Comparator.comparingInt(pe -> pe.identity().pe()))
        .collect(Collectors.groupingBy(pe -> pe.identity().id(), TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(RunningJob::new)
        .toList();
  }

  /** Returns the one job with this name or id. */
  public static RunningJob find(String wanted) {
    List<RunningJob> all = all();
    String key = wanted.strip();
    List<RunningJob> found =
        all.stream()
            .filter(job -> job.name().equals(key) || job.id().equalsIgnoreCase(key))
            .toList();
    if (found.size() > 1) {
      String ids = found.stream().map(RunningJob::id).collect(joining(", "));
      throw new LaunchException(
          found.size() + " jobs are named '" + wanted + "'; give one of their ids: " + ids);
    } else if (found.isEmpty()) {
      String others =
          all.stream().map(job -> job.name() + " (" + job.id() + ")").collect(joining(", "));
      String rest = all.isEmpty() ? ", nor any other" : "; you have " + others;
      throw new LaunchException("you have no job '" + wanted + "' on this host" + rest);
    }
    return found.getFirst();
  }

  public String id() {
    return pes.getFirst().identity().id();
  }

  public String name() {
    return pes.getFirst().identity().name();
  }

  public int size() {
    return pes.getFirst().identity().size();
  }

  /** Returns the processes on this host, in the order of their PEs. */
  public List<Long> pids() {
    return pes.stream().map(LocalPeInfo::pid).distinct().toList();
  }

  /** Returns the job without one PE, so that requests go to the others. */
  public RunningJob without(int number) {
    List<LocalPeInfo> others = pes.stream().filter(pe -> pe.identity().pe() != number).toList();
    if (others.isEmpty()) {
      throw new LaunchException(
          "PE "
              + number
              + " is running, and is the job's only PE on this host; name a PE that is gone");
    }
    return new RunningJob(others);
  }

  /** Returns a command's output. Throws if the job refuses, or has ended. */
  public String call(List<String> words) throws IOException {
    return tryCall(words).orElseThrow(() -> new LaunchException("the job has ended"));
  }

  /** Returns a command's output, or nothing if the job has ended. Throws if the job refuses. */
  public Optional<String> tryCall(List<String> words) throws IOException {
    for (LocalPeInfo pe : pes) {
      Optional<AdminMailbox.Response> response = pe.isStopped() ? Optional.empty() : pe.call(words);
      if (response.isPresent() && !response.get().succeeded()) {
        throw new LaunchException(response.get().text());
      } else if (response.isPresent()) {
        return Optional.of(response.get().text());
      }
    }
    if (pes.stream().anyMatch(LocalPeInfo::isRunning)) {
      throw new LaunchException("no PE of the job answers on this host; they seem to be paused");
    }
    return Optional.empty();
  }
}
