package io.jshmem.launcher.run;

import io.jshmem.launcher.embed.BundleCache;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The folder in which bin/jshmem keeps what makes jobs start faster. Any of it may be missing. */
record Caches(Path folder) {
  static Optional<Caches> ofThisLauncher() {
    return Optional.ofNullable(System.getProperty("io.jshmem.caches"))
        .filter(name -> !name.contains(File.pathSeparator))
        .map(name -> new Caches(Path.of(name)));
  }

  Optional<BundleCache> bundles() {
    return Optional.of(new BundleCache(folder.resolve("bundles"))).filter(BundleCache::isWritten);
  }

  /** Returns the JVM's ahead-of-time cache for a PE. */
  Optional<Path> classes() {
    return Optional.of(folder.resolve("pe.aot")).filter(Files::exists);
  }

  CompiledSources programs() {
    return new CompiledSources(folder.resolve("programs"));
  }
}
