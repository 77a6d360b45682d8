package io.jshmem;

import java.util.Map;
import java.util.SortedMap;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A PE's handle on its job, and the entry point of the API. It is also the default {@link Context},
 * whose team is the world. Thread-safe.
 */
@ProviderType
public interface Shmem extends Context {
  /**
   * Joins the job, and blocks until every PE has. Collective, unless this PE is in the job already
   * or is rejoining a running one. With no launcher and no settings, that is a job of one PE. Calls
   * nest: the PE leaves when each {@code Shmem} has been closed, and may then join again.
   *
   * @throws StartupException if the settings are wrong or the job cannot be formed
   * @throws WaitInterruptedException if the thread is interrupted before all PEs are there. The PE
   *     has then withdrawn, the others go on waiting, and it may call this again
   */
  static Shmem init() {
    return Providers.current().init();
  }

  /**
   * Runs a job of this many PEs as threads of the calling JVM, and blocks until it is over. They
   * share statics, and a {@code Shmem.init()} on one of them, or on a thread that it starts, is
   * that PE's.
   *
   * <p>The first failure ends the job and is thrown here: as it is if unchecked, else as the cause
   * of a {@link ShmemException}. A {@code globalExit} ends only the job, and unless its status is 0
   * throws here.
   */
  static void runThreads(int pes, PeBody body) {
    runThreads(pes, Map.of(), body);
  }

  /** Like {@link #runThreads(int, PeBody)}, with parameters that win over every other source. */
  static void runThreads(int pes, Map<String, String> parameters, PeBody body) {
    Providers.current().runThreads(pes, parameters, body);
  }

  /** Returns whether this PE is in a job, that is between an init and the last close. */
  static boolean isInitialized() {
    return Providers.current().isInitialized();
  }

  /** Returns the library's name and version, such as {@code jshmem 0.1.0}. */
  static String libraryVersion() {
    return Providers.libraryVersion();
  }

  /** Returns the version of the OpenSHMEM specification that the library follows. */
  static String specificationVersion() {
    return "1.6";
  }

  /** Returns this PE's number, from 0 to {@code nPes() - 1}. */
  int myPe();

  /** Returns the number of PEs in the job. In an open job that is {@code job.max-size}. */
  int nPes();

  /** Returns whether {@code pe} is a PE of this job that has neither left nor died. */
  boolean isAccessible(int pe);

  /** Returns the symmetric heap. */
  Heap heap();

  /** Returns the job's counters, maps and queues. */
  Replicated replicated();

  /** Returns the team of all PEs. */
  Team world();

  /** Returns the team of the PEs that share memory with this one, in the world's order. */
  Team sameHost();

  /** Returns the world team's messages. */
  Messages messages();

  /** Returns the components that this PE runs on. */
  Components components();

  /** Returns which PEs have failed or rejoined. */
  Membership membership();

  /**
   * Returns this PE's counters and gauges by their names. One that is not being counted is absent.
   */
  SortedMap<String, Long> metrics();

  /** Completes this PE's operations and blocks until every PE has done so. Collective. */
  void barrierAll();

  /**
   * Ends every PE, whatever it is doing, and makes this the job's exit status. Does not return
   * normally.
   */
  void globalExit(int status);

  /**
   * Blocks until this PE's operations are complete, then announces its departure. Not collective:
   * the other PEs can still reach its memory. Closing again does nothing, and neither does closing
   * a {@code Shmem} that a container injected.
   */
  @Override
  void close();
}
