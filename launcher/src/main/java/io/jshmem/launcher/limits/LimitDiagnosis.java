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
      cgroupMemory().ifPresent(suspects::add);
    }
    if (status == KILLED || status == OUT_OF_CPU_TIME) {
      limits
          .rlimit("cpu time")
          .ifPresent(most -> suspects.add("the limit on CPU time (ulimit -t) is " + most + " s"));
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
      bytes("file size", "a file's size (ulimit -f)").ifPresent(suspects::add);
    }
    if (occurred.test(Errno.EAGAIN) || NO_THREAD.matcher(error).find()) {
      limits
          .cgroupTasks()
          .ifPresent(most -> suspects.add("the cgroup's limit on threads (pids.max) is " + most));
      limits
          .rlimit("processes")
          .ifPresent(
              most -> suspects.add("the limit on this user's threads (ulimit -u) is " + most));
      addAddressSpace(suspects); // For the thread's stack.
    } else if (occurred.test(Errno.ENOMEM) || NO_MEMORY.matcher(error).find()) {
      addAddressSpace(suspects);
      // A JVM sizes its heap by that limit. Mappings take no memory yet.
      if (error.contains("Java heap space")) {
        cgroupMemory().ifPresent(suspects::add);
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
    bytes("address space", "address space (ulimit -v)").ifPresent(suspects::add);
    bytes("data size", "private memory (ulimit -d)").ifPresent(suspects::add);
  }

  private Optional<String> cgroupMemory() {
    return limits
        .cgroupMemory()
        .map(most -> "the cgroup's limit on memory (memory.max) is " + size(most));
  }

  private Optional<String> bytes(String name, String subject) {
    return limits.rlimit(name).map(most -> "the limit on " + subject + " is " + size(most));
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
