package io.jshmem.job.osgi;

import io.jshmem.StartupException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;

/** Installs the users' own components: every jar of a folder. */
final class ComponentFolder {
  private ComponentFolder() {}

  static void install(BundleContext context, Path folder) {
    List<Path> jars;
    try (Stream<Path> files = Files.list(folder)) {
      jars = files.filter(ComponentFolder::isJar).sorted().toList();
    } catch (IOException e) {
      throw new StartupException(
          "cannot read the folder of components " + folder + " (" + e + "); check component.path",
          e);
    }
    // All are installed before any starts, since one may need another's packages.
    for (Bundle bundle : jars.stream().map(jar -> installJar(context, jar)).toList()) {
      try {
        bundle.start(Bundle.START_TRANSIENT);
      } catch (BundleException e) {
        throw new StartupException(
            "cannot start the component " + bundle.getLocation() + ": " + e.getMessage(), e);
      }
    }
  }

  /** Hidden files are left out: macOS puts a "._" twin beside each file that it copies. */
  private static boolean isJar(Path file) {
    String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
    return name.endsWith(".jar") && !name.startsWith(".");
  }

  private static Bundle installJar(BundleContext context, Path jar) {
    try (InputStream content = Files.newInputStream(jar)) {
      Bundle bundle = context.installBundle(jar.toRealPath().toUri().toString(), content);
      if (bundle.getSymbolicName() == null) {
        bundle.uninstall();
        throw new StartupException(
            "the component " + jar + " is no OSGi bundle: its manifest has no Bundle-SymbolicName");
      }
      return bundle;
    } catch (IOException | BundleException e) {
      throw new StartupException(
          "cannot install the component "
              + jar
              + ": "
              + e.getMessage()
              + (e.getCause() == null ? "" : " (" + e.getCause() + ")"),
          e);
    }
  }
}
