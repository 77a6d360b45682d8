package io.jshmem.internal;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** What the runtime needs from the process around it. The defaults suit an application server. */
public interface Host {
  /** Returns the values that the launcher fixes, such as the PE's number. */
  default Map<String, String> identity() {
    return Map.of();
  }

  /** Returns where those values come from, for the user. */
  default String identityOrigin() {
    return "the launcher";
  }

  /** Returns the name that a launcher has made up for this one run. It wins over every source. */
  default Optional<String> generatedName() {
    return Optional.empty();
  }

  /** Returns the config files to read, the one that wins first. */
  default List<Path> configFiles() {
    return List.of();
  }

  /** Returns the values that hold here unless some source sets another. */
  default Map<String, String> defaults() {
    return Map.of();
  }

  /** Returns the folders whose jars are installed as components, besides {@code component.path}. */
  default List<Path> componentFolders() {
    return List.of();
  }

  /** Shows a message to the user. */
  default void log(System.Logger.Level level, String message) {
    System.getLogger("io.jshmem").log(level, message);
  }

  /** Called when this PE starts to wait for the others. */
  default void joining() {}

  /** Called when this PE has joined a job that would survive its failure. */
  default void faultTolerant() {}

  /** Called when the others have declared this PE dead and it has left. It may rejoin. */
  default void expelled() {}

  /** Called with the report of a certain deadlock. It may end the job. */
  default void deadlocked(String report) {
    log(System.Logger.Level.ERROR, report);
  }

  /** Registers a file that is about to be created, and must be deleted if the process is killed. */
  default void temporary(Path file) {}

  /** Ends the job with this status if it may, and otherwise returns. */
  default void exit(int status) {}

  /**
   * Called when a PE has closed but serves its memory until the future completes. An exit with
   * status 0 should wait for that.
   */
  default void lingering(CompletableFuture<?> over) {}
}
