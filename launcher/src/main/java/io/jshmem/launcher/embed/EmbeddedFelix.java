package io.jshmem.launcher.embed;

import static java.util.Objects.requireNonNull;

import io.jshmem.Shmem;
import io.jshmem.StartupException;
import io.jshmem.internal.Engine;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.felix.framework.Felix;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.launch.Framework;

/**
 * The OSGi framework of a process that has none of its own, with the bundles from inside this jar.
 */
public final class EmbeddedFelix {
  private static @Nullable Engine engine;
  private static @Nullable Path storageFolder;

  private EmbeddedFelix() {}

  /** Makes the framework keep its files in a folder that the launcher removes. */
  public static synchronized void storeIn(Path folder) {
    storageFolder = folder;
  }

  /**
   * Starts the framework on first use. It then lasts as long as the JVM, and does not keep that
   * alive.
   */
  public static synchronized Engine engine() {
    if (engine == null) {
      CompletableFuture<Engine> start = new CompletableFuture<>();
      // Felix's threads inherit the daemon flag from the thread that starts it.
      Thread.ofPlatform()
          .name("jshmem-felix")
          .daemon()
          .inheritInheritableThreadLocals(false)
          .start(
              () -> {
                try {
                  start.complete(start());
                } catch (Throwable e) {
                  start.completeExceptionally(e);
                }
              });
      try {
        // Uninterruptible, or the next call would start a second framework in the same folder.
        engine = start.join();
      } catch (CompletionException e) {
        throw new StartupException("cannot start the embedded OSGi framework: " + e.getCause(), e);
      }
    }
    return engine;
  }

  /** Runs an action at a moment when the framework is not starting, and so creates no files. */
  public static synchronized void whileNotStarting(Runnable action) {
    action.run();
  }

  /** Returns a framework that has not started, and will keep its files in this folder. */
  public static Framework create(Path storage) {
    Map<String, String> properties = new HashMap<>(properties(storage));
    BundleCache.ofThisJvm()
        .flatMap(BundleCache::packages)
        .ifPresent(
            packages -> {
              properties.put("org.osgi.framework.bootdelegation", packages);
              properties.put("org.osgi.framework.bundle.parent", "framework");
            });
    return new Felix(properties);
  }

  private static Engine start() throws IOException, BundleException {
    Path storage = storageFolder != null ? storageFolder : temporaryStorage();
    return launch(create(storage), storage);
  }

  /** Starts a framework from {@link #create} and its bundles. Stopping it is up to the caller. */
  public static Engine launch(Framework felix, Path storage) throws IOException, BundleException {
    felix.start();
    BundleContext context = felix.getBundleContext();
    NestedBundles nested = new NestedBundles(context);
    LibraryInstaller.offerAll(context, nested, storage);
    nested.startEssential();
    // Felix keeps its copies of the jars open, so delete them now, before a kill can leave them
    // behind.
    Folders.delete(storage);
    return context.getService(
        requireNonNull(context.getServiceReference(Engine.class), "the runtime offers no Engine"));
  }

  private static Map<String, String> properties(Path storage) {
    // The program's own copy of the API is the one that the bundles use.
    String version = ";version=" + Shmem.libraryVersion().replaceAll("^\\S+ |-.*", "");
    String api = "io.jshmem" + version + ",io.jshmem.internal;jshmem=internal" + version;
    return Map.ofEntries(
        Map.entry("org.osgi.framework.storage", storage.toString()),
        Map.entry("org.osgi.framework.system.packages", "${osgi-exports}," + jdkPackages()),
        Map.entry("felix.systempackages.substitution", "true"),
        Map.entry("org.osgi.framework.system.packages.extra", api),
        Map.entry("felix.service.urlhandlers", "false"),
        Map.entry("felix.cache.locking", "false"),
        // The pool of a parallel resolver outlives its framework.
        Map.entry("felix.resolver.parallelism", "1"),
        Map.entry("felix.bootdelegation.implicit", "false"),
        Map.entry(Engine.EMBEDDED, "true"));
  }

  /**
   * Felix would list them itself, but it writes their version in the digits of the default locale,
   * and then cannot read it.
   */
  private static String jdkPackages() {
    StringJoiner packages = new StringJoiner(",");
    for (Module module : ModuleLayer.boot().modules()) {
      if (module.getName().startsWith("java.") || module.getName().startsWith("jdk.")) {
        for (ModuleDescriptor.Exports export : module.getDescriptor().exports()) {
          if (!export.isQualified()) {
            packages.add(export.source());
          }
        }
      }
    }
    return packages.toString();
  }

  private static Path temporaryStorage() throws IOException {
    Path folder = Folders.createPrivate();
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> Folders.delete(folder), "jshmem-cleanup"));
    return folder;
  }
}
