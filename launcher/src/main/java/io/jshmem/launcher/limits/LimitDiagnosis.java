package io.jshmem.launcher.limits;

import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Names the resource limits that can have caused an error. Neither the system nor the JVM says
 * which limit refused a request, so this goes by the kind of error and by the limits that are set.
 */
public final class LimitDiagnosis {
  private static final int KILLED = 128 + 9;
  private static final int OUT_OF_CPU_TIME = 128 + 24;
  private static final Set<Integer> CRASHED = Set.of(128 + 6, 128 + 11);

  private static final Pattern NO_FILE = Pattern.compile("(?i)\\berror[=: ]+24\\b");
  private static final Pattern NO_THREAD =
      Pattern.compile("(?i)create [\\w ]*thread|pthread_create|\\berror[=: ]+11\\b");
  private static final Pattern NO_MEMORY =
      Pattern.compile(
          "(?i)OutOfMemoryError|Map failed|failed to (map|reserve|allocate)|could not (reserve|allocate)"
              + "|unable to (reserve|allocate)|insufficient memory|out of memory");

  private final ResourceLimits limits;

  public LimitDiagnosis() {
    this(new ResourceLimits());
  }

  public LimitDiagnosis(ResourceLimits limits) {
    this.limits = limits;
  }

  /** Appends to an error message the limits that may have caused it. */
  public String explain(String message) {
    return append(message, suspects(message, errno -> errno.isIn(message)));
  }

  /** Appends to a message the limits that may have caused a failure of this process. */
  public String explain(String message, Throwable failure) {
    String causes =
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
            .limit(20)
            .map(Throwable::toString)
            .collect(Collectors.joining("\n"));
    Set<String> suspects = suspects(causes, errno -> errno.isIn(causes));
    // The JDK hides that cause when it cannot read one of its own files.
    if (limits.isShortOfFiles()) {
      suspects.add(openFiles());
    }
    return append(message, suspects);
  }

  /** Returns the limits that can have ended a process, or an empty text. */
  public String ofProcess(int status, String lastOutput) {
    // This must be quick, or a PE that fails through this one's death would be reported as the
    // cause.
    Set<String> suspects = suspects(lastOutput, errno -> errno.isInEnglish(lastOutput));
    if (status == KILLED && limits.cgroupHasKilled()) {
      addCgroupMemory(suspects);
    }
    if (status == KILLED || status == OUT_OF_CPU_TIME) {
      Optional<String> seconds = limits.rlimit("cpu time").map(most -> most + " s");
      add(suspects, "the limit on CPU time (ulimit -t) is ", seconds);
    }
    if (CRASHED.contains(status)) {
      addAddressSpace(suspects);
    }
    return String.join("; ", suspects);
  }

  private Set<String> suspects(String error, Predicate<Errno> occurred) {
    Set<String> suspects = new LinkedHashSet<>();
    if (occurred.test(Errno.EMFILE) || NO_FILE.matcher(error).find()) {
      suspects.add(openFiles());
    }
    if (occurred.test(Errno.EFBIG)) {
      add(suspects, "the limit on a file's size (ulimit -f) is ", bytes("file size"));
    }
    if (occurred.test(Errno.EAGAIN) || NO_THREAD.matcher(error).find()) {
      add(suspects, "the cgroup's limit on threads (pids.max) is ", limits.cgroupTasks());
      add(suspects, "the limit on this user's threads (ulimit -u) is ", limits.rlimit("processes"));
      addAddressSpace(suspects); // For the thread's stack.
    } else if (occurred.test(Errno.ENOMEM) || NO_MEMORY.matcher(error).find()) {
      addAddressSpace(suspects);
      // A JVM sizes its heap by that limit. Mappings take no memory yet.
      if (error.contains("Java heap space")) {
        addCgroupMemory(suspects);
      }
    }
    return suspects;
  }

  private String openFiles() {
    // Reading the limit takes a file too.
    return "the limit on open files (ulimit -n) is "
        + limits.rlimit("open files").map(String::valueOf).orElse("reached");
  }

  private void addAddressSpace(Set<String> suspects) {
    add(suspects, "the limit on address space (ulimit -v) is ", bytes("address space"));
    add(suspects, "the limit on private memory (ulimit -d) is ", bytes("data size"));
  }

  private void addCgroupMemory(Set<String> suspects) {
    Optional<String> most = limits.cgroupMemory().map(LimitDiagnosis::size);
    add(suspects, "the cgroup's limit on memory (memory.max) is ", most);
  }

  private static void add(Set<String> suspects, String text, Optional<?> limit) {
    limit.ifPresent(most -> suspects.add(text + most));
  }

  private Optional<String> bytes(String name) {
    return limits.rlimit(name).map(LimitDiagnosis::size);
  }

  private static String size(long bytes) {
    return bytes < 10 << 20 ? (bytes >> 10) + " KiB" : (bytes >> 20) + " MiB";
  }

  /** A PE may have named a limit already. */
  private static String append(String message, Set<String> suspects) {
    suspects.removeIf(suspect -> message.contains(suspect.substring(0, suspect.indexOf(')'))));
    return suspects.isEmpty()
        ? message
        : message + (message.contains("\n") ? "\n" : "; ") + String.join("; ", suspects);
  }
}
