package io.jshmem.launcher.embed;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.SynchronousBundleListener;
import org.osgi.framework.wiring.FrameworkWiring;

/**
 * The bundles inside the launcher's jar, for one framework. The jar stays open until that stops, so
 * a running job gets its own version even if the installation has been moved or upgraded.
 */
final class NestedBundles {
  static final String JOB = "io.jshmem.job";

  private static final String CHRONICLE = "io/jshmem/launcher/on-demand/jshmem-chronicle.jar";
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

  private final BundleContext context;
  private final JarFile jar;

  NestedBundles(BundleContext context) throws IOException {
    this.context = context;
    this.jar = launcherJar();
    context.addBundleListener((SynchronousBundleListener) this::closeWithFramework);
  }

  /** Starts what every job needs. */
  void startEssential() throws IOException, BundleException {
    Optional<BundleCache> cache = BundleCache.ofThisJvm();
    Optional<Bundle> combined =
        cache
            .filter(_ -> context.getProperty(Constants.FRAMEWORK_BOOTDELEGATION) != null)
            .flatMap(unpacked -> installInPlace(unpacked.classes()));
    List<Bundle> bundles = new ArrayList<>(combined.stream().toList());
    for (String name : in(jar).keySet()) {
      if (!DEFERRED.contains(name) && !(combined.isPresent() && BundleCache.isCombined(name))) {
        Optional<Bundle> cached = cache.flatMap(unpacked -> installInPlace(unpacked.bundle(name)));
        bundles.add(cached.isPresent() ? cached.get() : install(FOLDER + name));
      }
    }
    start(bundles);
  }

  void startDeferred() throws IOException, BundleException {
    List<Bundle> bundles = new ArrayList<>();
    for (String name : DEFERRED) {
      bundles.add(install(FOLDER + name));
    }
    start(bundles);
  }

  /** Chronicle is nested too, so that it is never on a program's class path. */
  void installChronicle() throws IOException, BundleException {
    var _ = install(CHRONICLE);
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

  private void start(List<Bundle> bundles) throws BundleException {
    bundles.sort(Comparator.comparingInt(NestedBundles::startOrder));
    // All at once, because each resolution goes through all the JDK's packages again.
    context.getBundle().adapt(FrameworkWiring.class).resolveBundles(bundles);
    for (Bundle bundle : bundles) {
      bundle.start(Bundle.START_TRANSIENT);
    }
  }

  private Bundle install(String entry) throws IOException, BundleException {
    return context.installBundle(
        "file:/" + entry, jar.getInputStream(requireNonNull(jar.getEntry(entry))));
  }

  /** Returns nothing if the cache is gone, which it may be at any time. */
  private Optional<Bundle> installInPlace(Path file) {
    try {
      return Optional.of(context.installBundle("reference:" + file.toUri()));
    } catch (BundleException e) {
      return Optional.empty();
    }
  }

  private void closeWithFramework(BundleEvent event) {
    if (event.getType() == BundleEvent.STOPPING && event.getBundle().getBundleId() == 0) {
      try {
        jar.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Components first, then Declarative Services, then the job, which is thus activated once. */
  private static int startOrder(Bundle bundle) {
    String name = bundle.getSymbolicName();
    return name.equals(JOB) ? 2 : name.endsWith(".scr") ? 1 : 0;
  }
}
