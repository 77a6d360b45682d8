package io.jshmem.launcher.embed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;

/**
 * A folder with the launcher's bundles unpacked, from which a PE starts faster. Felix reads them in
 * place. Most are {@linkplain CombinedBundle combined} into one, which is also on the PE's class
 * path and delegates to that: only there does the JVM cache classes ahead of time with their
 * lambdas, and linked.
 */
public record BundleCache(Path folder) {
  /** The system property with the folder, in a JVM that has {@link #classes} on its class path. */
  public static final String PROPERTY = "io.jshmem.bundles";

  /** These need libraries that a program must not see, and so keep their classes to themselves. */
  private static final Pattern SEPARATE =
      Pattern.compile("org\\..*|.*-(raft|tcp|hazelcast|chronicle)\\.jar");

  /** Writes the cache to a folder. */
  public static void main(String[] args) throws IOException {
    new BundleCache(Path.of(args[0])).write();
  }

  static Optional<BundleCache> ofThisJvm() {
    return Optional.ofNullable(System.getProperty(PROPERTY)).map(Path::of).map(BundleCache::new);
  }

  /** The list of packages is written last. */
  public boolean isWritten() {
    return Files.exists(folder.resolve("packages"));
  }

  public Path classes() {
    return folder.resolve("classes.jar");
  }

  /**
   * Returns the packages of {@link #classes}, separated by commas, unless the cache is gone or was
   * gone when this JVM opened its class path.
   */
  Optional<String> packages() {
    if (BundleCache.class.getResource("/" + CombinedBundle.DESCRIPTIONS) == null) {
      return Optional.empty();
    }
    try {
      return Optional.of(Files.readString(folder.resolve("packages")));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** Returns whether {@link #classes} takes the place of a bundle. */
  static boolean isCombined(String name) {
    return !SEPARATE.matcher(name).matches() && !NestedBundles.DEFERRED.contains(name);
  }

  Path bundle(String name) {
    return folder.resolve(name);
  }

  private void write() throws IOException {
    // A running job goes on with the files that it has open, so none is overwritten.
    Folders.delete(folder);
    Files.createDirectories(folder);
    CombinedBundle combined = new CombinedBundle();
    try (JarFile launcher = NestedBundles.launcherJar()) {
      for (Map.Entry<String, JarEntry> nested : NestedBundles.in(launcher).entrySet()) {
        String name = nested.getKey();
        Files.copy(launcher.getInputStream(nested.getValue()), bundle(name));
        try (JarFile jar = new JarFile(bundle(name).toFile())) {
          if (!SEPARATE.matcher(name).matches()) {
            combined.addClasses(jar);
          }
          if (isCombined(name)) {
            combined.addComponents(jar);
          }
        }
      }
    }
    combined.writeTo(classes());
    Files.writeString(folder.resolve("packages"), combined.packages());
  }
}
