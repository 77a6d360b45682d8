package io.jshmem.cdi.internal;

import io.jshmem.internal.Engine;
import io.jshmem.launcher.embed.EmbeddedFelix;
import io.jshmem.launcher.embed.Folders;
import java.io.IOException;
import java.nio.file.Path;
import org.osgi.framework.BundleException;
import org.osgi.framework.launch.Framework;

/**
 * An embedded OSGi framework that one application has to itself, and that ends with it. A {@link
 * FrameworkLoader} loads this class.
 */
public final class PrivateFramework implements EmbeddedFramework {
  private final Path storage;
  private final Framework framework;

  public PrivateFramework() throws IOException {
    storage = Folders.createPrivate();
    framework = EmbeddedFelix.create(storage);
  }

  @Override
  public Engine start() throws IOException {
    try {
      return EmbeddedFelix.launch(framework, storage);
    } catch (BundleException e) {
      throw new IOException("cannot start the embedded OSGi framework: " + e.getMessage(), e);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      framework.stop();
      framework.waitForStop(0);
    } catch (BundleException e) {
      throw new IOException("cannot stop the embedded OSGi framework: " + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      Folders.delete(storage);
    }
  }
}
