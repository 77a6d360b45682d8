package io.jshmem.spi;

import io.jshmem.StartupException;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * How a PE talks to the others before it has routes. A component implements it. A method is
 * thread-safe only if it says so, and then it must not block.
 */
@ConsumerType
public interface Rendezvous extends AutoCloseable {
  /** A key in the notice of an open job that has no majority, and so looks for a job that has. */
  String SEEKING = "seeking";

  /**
   * How a PE gets into an open job.
   *
   * @param isFounder whether it starts the job, as PE 0. If not, it joins by the {@link #notices}
   * @param pe its number, unless it must find a free one itself
   * @param listedHosts of how many hosts the job needs a majority, or 0 on one host
   */
  record Placement(boolean isFounder, OptionalInt pe, int listedHosts) {}

  /**
   * A process's claim to represent one of an open job's listed hosts. No other process has it until
   * this rendezvous is closed.
   *
   * @param since by {@link System#nanoTime}
   */
  record HostClaim(int host, long since) {}

  /**
   * Publishes this PE's peer info, and returns that of every PE in order: an all-gather. It blocks
   * until all PEs have called it or the thread is interrupted. If some PE has {@linkplain #announce
   * announced} that the job is already running, the first exchange returns an empty list and does
   * not count.
   *
   * @throws io.jshmem.StartupException that names a PE whose peer info does not arrive
   */
  List<Map<String, String>> exchange(Map<String, String> info);

  /**
   * Returns whom an exchange is waiting for, in words that follow "has waited 5 s for". The runtime
   * logs the text once it has stayed the same for that long. Thread-safe.
   */
  default Optional<String> awaited() {
    return Optional.of("the other PEs to join");
  }

  /** Returns false once a PE's process is known to be gone. Thread-safe. */
  boolean isAlive(int pe);

  /** Releases this PE's number, and leaves nothing behind. */
  @Override
  void close();

  /** Returns whether {@link #isAlive} detects every death. If not, the runtime asks transports. */
  default boolean seesDeaths() {
    return true;
  }

  /**
   * Returns this host's address on the network where the PEs meet, unless that is the loopback. It
   * needs no exchange, but may be empty while that network's host names do not resolve.
   */
  default Optional<InetAddress> networkAddress() {
    return Optional.empty();
  }

  /**
   * Called after the last exchange, or after a rejoin. Unless this PE has announced a notice, the
   * component may now stop what only start-up needed.
   */
  default void joined() {}

  /** Publishes a notice for PEs that want to rejoin; an empty one withdraws it. Thread-safe. */
  void announce(Map<String, String> notice);

  /** Publishes this PE's notice again if it was lost. Called about twice a second. Thread-safe. */
  default void refresh() {}

  /**
   * Returns the others' latest notices, until {@link #joined} and while this PE's own {@linkplain
   * #SEEKING seeks}. A dead process's notice may linger for some seconds. Thread-safe.
   */
  List<Map<String, String>> notices();

  /** For an open job, which has no exchange. */
  default Placement placement() {
    throw new StartupException(
        "this bootstrap component has no open jobs; set job.size and job.pe");
  }

  /** Returns this PE's claim, if it has one. It may get one later. Thread-safe. */
  default Optional<HostClaim> hostClaim() {
    return Optional.empty();
  }
}
