package io.jshmem.cdi.internal;

import io.jshmem.internal.Engine;
import io.jshmem.launcher.embed.EmbeddedFelix;
import io.jshmem.launcher.embed.Folders;
import java.io.IOException;
import java.nio.file.Path;
import org.osgi.framework.BundleException;
import org.osgi.framework.launch.Framework;

/** An embedded OSGi framework that one application has to itself, and that ends with it. */
final class PrivateFramework implements AutoCloseable {
  private final Path storage;
  private final Framework framework;

  PrivateFramework() throws IOException {
    storage = Folders.createPrivate();
    framework = EmbeddedFelix.create(storage);
  }

  Engine start() throws IOException, BundleException {
    return EmbeddedFelix.launch(framework, storage);
  }

  @Override
  public void close() throws BundleException {
    try {
      framework.stop();
      framework.waitForStop(0);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      Folders.delete(storage);
    }
  }
}
