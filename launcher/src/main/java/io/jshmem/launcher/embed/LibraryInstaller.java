package io.jshmem.launcher.embed;

import static java.util.Objects.requireNonNull;

import io.jshmem.StartupException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.FrameworkUtil;

/**
 * Installs a large library when its component asks, so that no other job pays for it. The bundle is
 * not started, as only its classes are needed.
 */
final class LibraryInstaller implements Runnable {
  private static final String CHRONICLE = "/io/jshmem/launcher/on-demand/jshmem-chronicle.jar";

  private enum Library {
    HAZELCAST("com.hazelcast"),
    CHRONICLE("io.jshmem.chronicle");

    private final String symbolicName;

    Library(String symbolicName) {
      this.symbolicName = symbolicName;
    }
  }

  private final BundleContext context;
  private final Path storage;
  private final Library library;

  private LibraryInstaller(BundleContext context, Path storage, Library library) {
    this.context = context;
    this.storage = storage;
    this.library = library;
  }

  /** Registers an installer for each library. Each deletes the storage folder again after use. */
  static void offerAll(BundleContext context, Path storage) {
    for (Library library : Library.values()) {
      context.registerService(
          Runnable.class,
          new LibraryInstaller(context, storage, library),
          FrameworkUtil.asDictionary(Map.of("io.jshmem.installs", library.symbolicName)));
    }
  }

  @Override
  public void run() {
    EmbeddedFelix.whileNotStarting(
        () -> {
          try {
            switch (library) {
              case HAZELCAST -> installHazelcast();
              case CHRONICLE -> installChronicle();
            }
          } catch (IOException | BundleException e) {
            throw new StartupException(
                "cannot install " + library.symbolicName + ": " + e.getMessage(), e);
          } finally {
            Folders.delete(storage);
          }
        });
  }

  private void installHazelcast() throws BundleException {
    Optional<Path> jar =
        jarOf("io/jshmem/launcher/embed/LibraryInstaller.class")
            .map(launcher -> launcher.resolveSibling("hazelcast.jar"))
            .filter(Files::isRegularFile)
            .or(() -> jarOf("com/hazelcast/core/Hazelcast.class"));
    if (jar.isPresent()) {
      // By reference, which Felix reads in place.
      context.installBundle("reference:" + jar.get().toUri());
    }
  }

  /** Chronicle is nested in this jar, so that it is never on a program's class path. */
  private void installChronicle() throws IOException, BundleException {
    try (InputStream jar = requireNonNull(LibraryInstaller.class.getResourceAsStream(CHRONICLE))) {
      context.installBundle("file:" + CHRONICLE, jar);
    }
  }

  private static Optional<Path> jarOf(String resource) {
    return Optional.ofNullable(LibraryInstaller.class.getClassLoader().getResource(resource))
        .filter(url -> url.toString().startsWith("jar:file:"))
        .map(url -> Path.of(URI.create(url.getPath().replaceFirst("!/[^!]*$", ""))));
  }
}
