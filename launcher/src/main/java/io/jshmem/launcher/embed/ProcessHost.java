package io.jshmem.launcher.embed;

import io.jshmem.internal.Host;
import io.jshmem.internal.Values;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * The {@link Host} of a PE that owns its process: where its files are, and how it logs and exits.
 */
public class ProcessHost implements Host {
  /** The system property with the folder that holds {@code bin} and {@code config}. */
  public static final String HOME = "io.jshmem.home";

  /** The system property behind {@code --config}. */
  public static final String CONFIG = "io.jshmem.config";

  /** The system property with the job's name, if the launcher generated it. */
  public static final String GENERATED_NAME = "io.jshmem.generated-name";

  /** Creates the host of a process that no launcher started. */
  public ProcessHost() {}

  @Override
  public Optional<String> generatedName() {
    return Optional.ofNullable(System.getProperty(GENERATED_NAME));
  }

  @Override
  public List<Path> configFiles() {
    Stream<Path> standard =
        Stream.concat(
                userFolder().stream(), property(HOME).map(home -> home.resolve("config")).stream())
            .map(folder -> folder.resolve("jshmem.cfg"))
            .filter(Files::exists);
    return Stream.concat(property(CONFIG).stream(), standard).toList();
  }

  @Override
  public List<Path> componentFolders() {
    return Stream.concat(userFolder().stream(), property(HOME).stream())
        .map(folder -> folder.resolve("components"))
        .filter(Files::isDirectory)
        .toList();
  }

  @Override
  public void log(System.Logger.Level level, String message) {
    System.err.println("jshmem: " + message);
  }

  @Override
  public void temporary(Path file) {
    // Without a launcher nobody cleans up after a kill. The file exists only during start-up.
  }

  @Override
  public void lingering(CompletableFuture<?> over) {
    ExitInterceptor.listen(
        status -> {
          if (status == 0) {
            over.join();
          }
        });
  }

  @Override
  public void exit(int status) {
    System.exit(status);
  }

  private static Optional<Path> userFolder() {
    return variable("XDG_CONFIG_HOME")
        .or(() -> variable("HOME").map(home -> home.resolve(".config")))
        .map(folder -> folder.resolve("jshmem"));
  }

  private static Optional<Path> variable(String name) {
    return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isEmpty()).map(Path::of);
  }

  private static Optional<Path> property(String name) {
    return Optional.ofNullable(System.getProperty(name)).map(Values::expandHome).map(Path::of);
  }
}
