package io.jshmem.launcher.embed;

import io.jshmem.StartupException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.FrameworkUtil;

/** Installs Hazelcast when its component asks, so that no other job pays for so large a jar. */
final class HazelcastInstaller implements Runnable {
  private final BundleContext context;

  private HazelcastInstaller(BundleContext context) {
    this.context = context;
  }

  static void offer(BundleContext context) {
    context.registerService(
        Runnable.class,
        new HazelcastInstaller(context),
        FrameworkUtil.asDictionary(Map.of("io.jshmem.installs", "com.hazelcast")));
  }

  @Override
  public void run() {
    jarOf("io/jshmem/launcher/embed/HazelcastInstaller.class")
        .map(launcher -> launcher.resolveSibling("lib/hazelcast.jar"))
        .filter(Files::isRegularFile)
        .or(() -> jarOf("com/hazelcast/core/Hazelcast.class"))
        .ifPresent(jar -> EmbeddedFelix.whileStill(() -> install(jar)));
  }

  private void install(Path jar) {
    try {
      // By reference, which Felix reads in place. Not started, as only its classes are needed.
      context.installBundle("reference:" + jar.toUri());
    } catch (BundleException e) {
      throw new StartupException("cannot install " + jar + ": " + e.getMessage(), e);
    }
  }

  private static Optional<Path> jarOf(String resource) {
    return Optional.ofNullable(HazelcastInstaller.class.getResource("/" + resource))
        .filter(url -> url.toString().startsWith("jar:file:"))
        .map(url -> Path.of(URI.create(url.getPath().replaceFirst("!/[^!]*$", ""))));
  }
}
