package io.jshmem.cdi.internal;

import io.jshmem.internal.Engine;
import java.io.Closeable;
import java.io.IOException;

/** What an application sees of its OSGi framework, whose classes are another loader's. */
public interface EmbeddedFramework extends Closeable {
  /** Starts the framework, which must be closed even if this throws. */
  Engine start() throws IOException;
}
