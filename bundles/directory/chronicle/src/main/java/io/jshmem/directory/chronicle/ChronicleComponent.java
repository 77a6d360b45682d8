package io.jshmem.directory.chronicle;

import io.jshmem.ShmemException;
import io.jshmem.spi.DirectoryComponent;
import io.jshmem.spi.Job;
import io.jshmem.spi.Table;
import java.util.List;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Keeps the entries off the Java heap. Touches no class of Chronicle until a table is opened. */
@Component
public final class ChronicleComponent implements DirectoryComponent {
  private static final String UNSAFE_ACCESS = "sun.misc.unsafe.memory.access";

  /** The embedder's hook that installs Chronicle on demand. An OSGi container needs none. */
  @Reference(target = "(io.jshmem.installs=io.jshmem.chronicle)")
  volatile List<Runnable> installers = List.of();

  @Override
  public String name() {
    return "chronicle";
  }

  @Override
  public int priority() {
    return 50;
  }

  @Override
  public Table open(Job job) {
    if ("deny".equals(System.getProperty(UNSAFE_ACCESS))) {
      throw new ShmemException(
          "named objects, maps and queues need this JVM option: --sun-misc-unsafe-memory-access=allow");
    }
    requireChronicle();
    return new ShardedTable();
  }

  /** One PE at a time: Felix can refuse a dynamic import to a thread while another is wiring it. */
  private synchronized void requireChronicle() {
    installers.forEach(Runnable::run);
    try {
      Class.forName("net.openhft.chronicle.map.ChronicleMap", false, getClass().getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new ShmemException(
          "named objects, maps and queues need Chronicle Map; install the bundle io.jshmem:jshmem-chronicle, or in Karaf the feature jshmem-named",
          e);
    }
  }
}
