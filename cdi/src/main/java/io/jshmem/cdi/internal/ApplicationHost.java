package io.jshmem.cdi.internal;

import io.jshmem.StartupException;
import io.jshmem.internal.Host;
import io.jshmem.launcher.embed.Folders;
import io.jshmem.launcher.embed.ProcessHost;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/**
 * The host of an application's PE. It reads the application's config file before those of the
 * process, logs to the server, and never ends the process.
 */
final class ApplicationHost implements Host, AutoCloseable {
  static final System.Logger LOG = System.getLogger("io.jshmem");

  private static final String CONFIG = "META-INF/jshmem.cfg";

  private final Host process = new ProcessHost();
  private final Optional<String> application = lookUpName();
  private final @Nullable URL config =
      Thread.currentThread().getContextClassLoader().getResource(CONFIG);
  private final Runnable onExpulsion;
  private @Nullable Path copy;

  /** Must run on a thread of the application, by which the server finds its name and resources. */
  ApplicationHost(Runnable onExpulsion) {
    this.onExpulsion = onExpulsion;
  }

  @Override
  public void expelled() {
    onExpulsion.run();
  }

  String applicationName() {
    return application.orElse("default");
  }

  /**
   * Names the job after the application, so that two applications of one server, which share its
   * settings, are in different jobs.
   */
  @Override
  public Map<String, String> defaults() {
    Map<String, String> defaults = new HashMap<>(Map.of("job.on-failure", "continue"));
    application.ifPresent(name -> defaults.put("job.name", name));
    return defaults;
  }

  @Override
  public List<Path> configFiles() {
    return Stream.concat(
            Stream.ofNullable(config).map(this::asFile), process.configFiles().stream())
        .toList();
  }

  @Override
  public List<Path> componentFolders() {
    return process.componentFolders();
  }

  @Override
  public void log(System.Logger.Level level, String message) {
    LOG.log(level, applicationName() + ": " + message);
  }

  @Override
  public synchronized void close() {
    if (copy != null) {
      Folders.delete(copy);
    }
  }

  /** The runtime reads and watches files, but a resource may lie in an archive. */
  private synchronized Path asFile(URL resource) {
    try {
      if (resource.getProtocol().equals("file")) {
        return Path.of(resource.toURI());
      }
      // A cleaner of the temporary folder may have removed it.
      if (copy == null || Files.notExists(copy)) {
        URLConnection connection = resource.openConnection();
        // A cached archive would stay open after the undeployment.
        connection.setUseCaches(false);
        try (InputStream text = connection.getInputStream()) {
          Path empty =
              copy == null
                  ? Files.createTempFile("jshmem-", ".cfg")
                  : Files.createFile(
                      copy,
                      PosixFilePermissions.asFileAttribute(
                          PosixFilePermissions.fromString("rw-------")));
          copy = Files.write(empty, text.readAllBytes());
        }
      }
      return copy;
    } catch (IOException | URISyntaxException e) {
      throw new StartupException("cannot read the config file " + resource + ": " + e, e);
    }
  }

  @SuppressWarnings("BanJNDI") // A fixed name, which the platform's specification defines.
  private static Optional<String> lookUpName() {
    try {
      return Optional.ofNullable(InitialContext.doLookup("java:app/AppName"));
    } catch (NamingException e) {
      return Optional.empty();
    }
  }
}
