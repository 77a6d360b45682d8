package io.jshmem.launcher.embed;

import io.jshmem.StartupException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.FrameworkUtil;

/**
 * Installs a large library or the deferred components when a bundle asks, so that no other job pays
 * for them. A library is not started, as only its classes are needed.
 */
final class LibraryInstaller implements Runnable {
  private static final String HAZELCAST = "com.hazelcast";
  private static final String CHRONICLE = "io.jshmem.chronicle";
  private static final String DEFERRED = "io.jshmem.deferred";

  private final BundleContext context;
  private final NestedBundles nested;
  private final Path storage;
  private final String library;

  private LibraryInstaller(
      BundleContext context, NestedBundles nested, Path storage, String library) {
    this.context = context;
    this.nested = nested;
    this.storage = storage;
    this.library = library;
  }

  /** Registers an installer for each library. Each deletes the storage folder again after use. */
  static void offerAll(BundleContext context, NestedBundles nested, Path storage) {
    for (String library : List.of(HAZELCAST, CHRONICLE, DEFERRED)) {
      context.registerService(
          Runnable.class,
          new LibraryInstaller(context, nested, storage, library),
          FrameworkUtil.asDictionary(Map.of("io.jshmem.installs", library)));
    }
  }

  @Override
  public void run() {
    EmbeddedFelix.whileNotStarting(
        () -> {
          try {
            switch (library) {
              case HAZELCAST -> installHazelcast();
              case CHRONICLE -> nested.installChronicle();
              default -> nested.startDeferred();
            }
          } catch (IOException | BundleException e) {
            throw new StartupException("cannot install " + library + ": " + e.getMessage(), e);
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

  private static Optional<Path> jarOf(String resource) {
    return Optional.ofNullable(LibraryInstaller.class.getClassLoader().getResource(resource))
        .filter(url -> url.toString().startsWith("jar:file:"))
        .map(url -> Path.of(URI.create(url.getPath().replaceFirst("!/[^!]*$", ""))));
  }
}
