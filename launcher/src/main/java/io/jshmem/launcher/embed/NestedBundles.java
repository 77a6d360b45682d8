package io.jshmem.launcher.embed;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.JarURLConnection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.wiring.FrameworkWiring;

/** The bundles inside the launcher's jar. */
final class NestedBundles {
  private static final String FOLDER = "io/jshmem/launcher/bundles/";

  /**
   * The components that default settings never select. The job's bundle says when it needs them.
   */
  private static final Set<String> DEFERRED =
      Set.of(
          "jshmem-bootstrap-hazelcast.jar",
          "jshmem-consensus-host.jar",
          "jshmem-consensus-raft.jar",
          "jshmem-lock-ticket.jar",
          "jshmem-memheap-buddy.jar");

  private NestedBundles() {}

  /** Starts what every job needs. */
  static void startEssential(BundleContext context) throws IOException, BundleException {
    start(context, name -> !DEFERRED.contains(name));
  }

  static void startDeferred(BundleContext context) throws IOException, BundleException {
    start(context, DEFERRED::contains);
  }

  static JarFile launcherJar() throws IOException {
    JarURLConnection self =
        (JarURLConnection)
            requireNonNull(NestedBundles.class.getResource("NestedBundles.class")).openConnection();
    self.setUseCaches(false);
    return self.getJarFile();
  }

  /** Returns the bundles by their file names. */
  static SortedMap<String, JarEntry> in(JarFile launcher) {
    SortedMap<String, JarEntry> bundles = new TreeMap<>();
    for (JarEntry entry : Collections.list(launcher.entries())) {
      if (entry.getName().startsWith(FOLDER) && !entry.isDirectory()) {
        bundles.put(entry.getName().substring(FOLDER.length()), entry);
      }
    }
    return bundles;
  }

  private static void start(BundleContext context, Predicate<String> isWanted)
      throws IOException, BundleException {
    List<Bundle> bundles = new ArrayList<>();
    try (JarFile jar = launcherJar()) {
      for (Map.Entry<String, JarEntry> nested : in(jar).entrySet()) {
        if (isWanted.test(nested.getKey())) {
          bundles.add(install(context, jar, nested.getKey(), nested.getValue()));
        }
      }
    }
    bundles.sort(Comparator.comparingInt(NestedBundles::startOrder));
    // All at once, because each resolution goes through all the JDK's packages again.
    context.getBundle().adapt(FrameworkWiring.class).resolveBundles(bundles);
    for (Bundle bundle : bundles) {
      bundle.start(Bundle.START_TRANSIENT);
    }
  }

  private static Bundle install(BundleContext context, JarFile jar, String name, JarEntry entry)
      throws IOException, BundleException {
    Optional<Path> unpacked = BundleCache.ofThisJvm().map(cache -> cache.bundle(name));
    if (unpacked.isPresent()) {
      try {
        return context.installBundle("reference:" + unpacked.get().toUri());
      } catch (BundleException e) {
        // A cache may be removed at any time.
      }
    }
    return context.installBundle("file:/" + entry.getName(), jar.getInputStream(entry));
  }

  /** Components first, then Declarative Services, then the job, which is thus activated once. */
  private static int startOrder(Bundle bundle) {
    String name = bundle.getSymbolicName();
    return name.equals("io.jshmem.job") ? 2 : name.endsWith(".scr") ? 1 : 0;
  }
}
