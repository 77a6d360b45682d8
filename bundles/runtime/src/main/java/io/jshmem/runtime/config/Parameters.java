package io.jshmem.runtime.config;

import io.jshmem.internal.AdminMailbox;
import io.jshmem.spi.Parameter;
import java.nio.file.Path;
import java.text.Normalizer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** The runtime's own parameters. Those of frameworks and components come from the catalog. */
public final class Parameters {
  /** The largest job. */
  public static final int MOST_PES = 16_384;

  private static final long LARGEST_PART = 1L << 40;

  public static final Parameter<Long> HEAP_SIZE =
      Parameter.size(
          "memheap.size",
          "256m",
          0,
          LARGEST_PART,
          "The room for the program's arrays and locks on each PE. Memory is taken only as it is allocated.");

  public static final Parameter<Long> PRIVATE_SIZE =
      Parameter.size(
          "memheap.private-size",
          "128m",
          1 << 20,
          LARGEST_PART,
          "The room for the runtime's own buffers on each PE. Memory is taken only as it is needed.");

  public static final Parameter<Long> NAMED_SIZE =
      Parameter.size(
          "memheap.named-size",
          "64m",
          0,
          LARGEST_PART,
          "The room for named arrays and locks on each PE. Memory is taken only as it is allocated.");

  public static final Parameter<Long> REPLICATED_SIZE =
      Parameter.size(
          "replicated.size",
          "256m",
          0,
          LARGEST_PART,
          "The room for the replicated counters, maps and queues, of which each PE has a copy. Memory is taken only as it is needed.");

  public static final Parameter<Optional<Path>> STORE =
      Parameter.path(
          "memheap.path", "A folder that keeps the named and replicated objects between runs.");

  public static final Parameter<Optional<Path>> HEAP_DIRECTORY =
      Parameter.path(
          "memheap.directory",
          "The folder of the heaps' files. Unset, it is /dev/shm if that has room for the heaps of this host's PEs, else the JVM's temporary folder.");

  public static final Parameter<Optional<Path>> COMPONENT_PATH =
      Parameter.path("component.path", "A folder whose jars are installed as components.");

  public static final Parameter<String> JOB_NAME =
      Parameter.of(
          "job.name",
          "text",
          "default",
          "The name under which PEs that no launcher started find each other.",
          Parameters::jobName);

  public static final Parameter<Integer> JOB_SIZE =
      Parameter.number(
          "job.size",
          1,
          1,
          MOST_PES,
          "The number of PEs, where no launcher sets it. Without it, a job that has a job.name is open: members come and go.");

  public static final Parameter<Integer> MAX_SIZE =
      Parameter.number("job.max-size", 32, 2, 1024, "The most members of an open job.");

  public static final Parameter<Integer> JOB_PE =
      Parameter.number(
          "job.pe", 0, 0, MOST_PES - 1, "This PE's number, where no launcher sets it.");

  public static final Parameter<String> JOB_SECRET =
      Parameter.text(
          "job.secret",
          "",
          "A text that all PEs must share. Refused on a command line, and never shown.");

  public static final Parameter<String> NETWORK =
      Parameter.of(
          "job.network",
          "choice",
          "untrusted",
          "With untrusted, nothing crosses between hosts in the clear: tcp uses TLS, and rdma only crosses if spml names it. With trusted, rdma and plain tcp may.",
          text -> oneOf(text, "untrusted", "trusted"));
  public static final Parameter<Duration> JOIN_TIMEOUT =
      Parameter.duration("job.join-timeout", "2m", "How long a PE waits for the others to join.");

  public static final Parameter<String> ON_FAILURE =
      Parameter.of(
          "job.on-failure",
          "choice",
          "abort",
          "What the death of a PE means: abort ends the job, and with continue the others go on. In a server or an open job the default is continue.",
          text -> oneOf(text, "abort", "continue"));
  public static final Parameter<Duration> FAILURE_TIMEOUT =
      Parameter.duration(
          "job.failure-timeout",
          "6s",
          "With continue, how long a PE of another host may be silent before the majority expels it.");

  public static final Parameter<Boolean> LOCK_RECURSIVE =
      Parameter.flag(
          "lock.recursive",
          true,
          "Whether a lock's owner may take it again. If not, re-entry throws.");

  public static final Parameter<Duration> WARN_AFTER =
      Parameter.duration(
          "wait.warn-after",
          "60s",
          "When a wait logs what it waits for. It logs again each time its length has doubled.");

  public static final Parameter<Duration> ROUTE_TIMEOUT =
      Parameter.duration(
          "route.timeout",
          "30s",
          "How long a call waits for a transport to a PE that has none, and a change of the job for each of its steps.");
  public static final Parameter<Boolean> ATOMIC_SWAPPABLE =
      Parameter.flag(
          "atomic.swappable",
          false,
          "Whether the atomic component can change while the job runs. It makes each atomic slower.");
  public static final Parameter<Boolean> COUNT_MAPPED =
      Parameter.flag(
          "monitor.count-mapped",
          false,
          "Whether to count the traffic through mappings too. It makes each such access a call.");
  public static final Parameter<Boolean> DEBUG =
      Parameter.flag("log.debug", false, "Whether to log how each PE starts and what it selects.");

  /** All of the above. */
  public static final List<Parameter<?>> ALL =
      List.of(
          HEAP_SIZE,
          PRIVATE_SIZE,
          NAMED_SIZE,
          REPLICATED_SIZE,
          STORE,
          HEAP_DIRECTORY,
          COMPONENT_PATH,
          JOB_NAME,
          JOB_SIZE,
          MAX_SIZE,
          JOB_PE,
          JOB_SECRET,
          NETWORK,
          JOIN_TIMEOUT,
          ON_FAILURE,
          FAILURE_TIMEOUT,
          LOCK_RECURSIVE,
          WARN_AFTER,
          ROUTE_TIMEOUT,
          ATOMIC_SWAPPABLE,
          COUNT_MAPPED,
          DEBUG);

  private static final Pattern LIVE =
      Pattern.compile("spml(\\..*)?|monitor\\..*|(?!directory)[a-z0-9]+(\\.[^.]+\\.priority)?");

  private Parameters() {}

  /**
   * Returns whether a parameter can change in a running job: those of the transports, of the
   * monitor, and those that select a component.
   */
  public static boolean isLive(String name) {
    return LIVE.matcher(name).matches();
  }

  private static String jobName(String text) {
    // Otherwise PEs whose files encode an accent differently would never find each other.
    String name = Normalizer.normalize(text, Normalizer.Form.NFC);
    if (name.length() > AdminMailbox.LONGEST_NAME) {
      throw new IllegalArgumentException(
          "expected at most " + AdminMailbox.LONGEST_NAME + " characters, not " + name.length());
    }
    return name;
  }

  private static String oneOf(String text, String first, String second) {
    String choice = text.toLowerCase(Locale.ROOT);
    if (!choice.equals(first) && !choice.equals(second)) {
      throw new IllegalArgumentException("expected " + first + " or " + second);
    }
    return choice;
  }
}
