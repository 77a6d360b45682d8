package io.jshmem;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@link ShmemProvider}: the one bound to the thread, else the one that the runtime has
 * installed, else one on the class path.
 */
final class Providers {
  private static volatile @Nullable ShmemProvider installed;

  /** The reference is cleared when the PE ends, as a pool's thread may inherit it and live on. */
  private static final InheritableThreadLocal<AtomicReference<@Nullable ShmemProvider>> BOUND =
      new InheritableThreadLocal<>();

  private Providers() {}

  static AutoCloseable bind(ShmemProvider provider) {
    AtomicReference<@Nullable ShmemProvider> box = new AtomicReference<>(provider);
    BOUND.set(box);
    return () -> box.set(null);
  }

  static void install(@Nullable ShmemProvider provider) {
    installed = provider;
  }

  /** Returns the calling thread's provider. */
  static ShmemProvider current() {
    AtomicReference<@Nullable ShmemProvider> box = BOUND.get();
    ShmemProvider bound = box == null ? null : box.get();
    return bound != null ? bound : ofProcess();
  }

  private static synchronized ShmemProvider ofProcess() {
    ShmemProvider provider = installed;
    if (provider == null) {
      provider =
          ServiceLoader.load(ShmemProvider.class, Providers.class.getClassLoader())
              .findFirst()
              .orElseThrow(
                  () ->
                      new StartupException(
                          "no jshmem runtime was found; put jshmem-launcher.jar on the class path, or its folder on the module path,"
                              + " or in an OSGi container start the bundles io.jshmem.runtime and io.jshmem.job"));
      installed = provider;
    }
    return provider;
  }

  /** Returns the name, and the version that the build wrote beside this class. */
  static String libraryVersion() {
    try (InputStream text = Providers.class.getResourceAsStream("version.txt")) {
      // Classes from the JVM's cache run even if their jar is gone.
      if (text == null) {
        throw new IllegalStateException(
            "jshmem's installation was moved or removed after this JVM started");
      }
      return new String(text.readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
