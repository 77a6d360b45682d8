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
import org.osgi.framework.Constants;
import org.osgi.framework.wiring.FrameworkWiring;

/** The bundles inside the launcher's jar. */
final class NestedBundles {
  static final String JOB = "io.jshmem.job";

  private static final String FOLDER = "io/jshmem/launcher/bundles/";

  /**
   * The components that default settings never select. The job's bundle says when it needs them.
   */
  static final Set<String> DEFERRED =
      Set.of(
          "jshmem-bootstrap-hazelcast.jar",
          "jshmem-consensus-host.jar",
          "jshmem-consensus-raft.jar",
          "jshmem-lock-ticket.jar",
          "jshmem-memheap-buddy.jar");

  private NestedBundles() {}

  /** Starts what every job needs. */
  static void startEssential(BundleContext context) throws IOException, BundleException {
    Optional<Bundle> combined =
        BundleCache.ofThisJvm()
            .filter(_ -> context.getProperty(Constants.FRAMEWORK_BOOTDELEGATION) != null)
            .flatMap(cache -> installInPlace(context, cache.classes()));
    start(
        context,
        combined.stream().toList(),
        name ->
            !DEFERRED.contains(name) && !(combined.isPresent() && BundleCache.isCombined(name)));
  }

  static void startDeferred(BundleContext context) throws IOException, BundleException {
    start(context, List.of(), DEFERRED::contains);
  }

  static JarFile launcherJar() throws IOException {
    JarURLConnection self =
        (JarURLConnection)
            requireNonNull(NestedBundles.class.getResource("NestedBundles.class")).openConnection();
    self.setUseCaches(false);
    return self.getJarFile();
  }

  /** Returns the bundles by their file names. The job comes last, as it uses the others. */
  static SortedMap<String, JarEntry> in(JarFile launcher) {
    SortedMap<String, JarEntry> bundles =
        new TreeMap<>(
            Comparator.comparing((String name) -> name.equals("jshmem-job.jar"))
                .thenComparing(name -> name));
    for (JarEntry entry : Collections.list(launcher.entries())) {
      if (entry.getName().startsWith(FOLDER) && !entry.isDirectory()) {
        bundles.put(entry.getName().substring(FOLDER.length()), entry);
      }
    }
    return bundles;
  }

  private static void start(
      BundleContext context, List<Bundle> installed, Predicate<String> isWanted)
      throws IOException, BundleException {
    List<Bundle> bundles = new ArrayList<>(installed);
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
    Optional<Bundle> unpacked =
        BundleCache.ofThisJvm().flatMap(cache -> installInPlace(context, cache.bundle(name)));
    return unpacked.isPresent()
        ? unpacked.get()
        : context.installBundle("file:/" + entry.getName(), jar.getInputStream(entry));
  }

  /** Returns nothing if the cache is gone, which it may be at any time. */
  private static Optional<Bundle> installInPlace(BundleContext context, Path jar) {
    try {
      return Optional.of(context.installBundle("reference:" + jar.toUri()));
    } catch (BundleException e) {
      return Optional.empty();
    }
  }

  /** Components first, then Declarative Services, then the job, which is thus activated once. */
  private static int startOrder(Bundle bundle) {
    String name = bundle.getSymbolicName();
    return name.equals(JOB) ? 2 : name.endsWith(".scr") ? 1 : 0;
  }
}
