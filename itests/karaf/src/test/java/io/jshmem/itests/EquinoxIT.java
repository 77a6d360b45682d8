package io.jshmem.itests;

import static io.jshmem.itests.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.wiring.BundleWiring;

/** The bundles as guests of Equinox. */
final class EquinoxIT {
  private static final String TICKETS = "com.example.tickets.Tickets";

  private EquinoxServer server;
  private BundleContext context;
  private List<Bundle> ours;
  private Map<Object, Object> properties;

  @BeforeEach
  void start(@TempDir Path storage) throws Exception {
    server = new EquinoxServer(storage);
    context = server.context();
    properties = new HashMap<>(System.getProperties());
    ours = server.install();
    eventually(() -> assertThat(context.getAllServiceReferences(TICKETS, null)).isNotNull());
  }

  @AfterEach
  void stop() throws Exception {
    server.stop();
  }

  @Test
  void aRefreshLeavesNoThreadNoClassLoaderAndNoProperty() throws Exception {
    // From a thread that lives on, as those of a server's pool do.
    assertThat(sell(3)).isEqualTo("PE 0 sold 3");
    Map<String, WeakReference<ClassLoader>> loaders = new HashMap<>();
    for (Bundle bundle : ours) {
      loaders.put(
          bundle.getSymbolicName(),
          new WeakReference<>(bundle.adapt(BundleWiring.class).getClassLoader()));
    }

    for (Bundle bundle : ours) {
      bundle.stop();
    }
    assertThat(Thread.getAllStackTraces().keySet()).noneMatch(EquinoxIT::isOurs);
    server.refresh(ours);
    eventually(
        () -> {
          System.gc();
          loaders.values().removeIf(loader -> loader.refersTo(null));
          assertThat(loaders.keySet()).isEmpty();
        });
    assertThat(new HashMap<>(System.getProperties())).isEqualTo(properties);
    assertThat(server.nextLogged()).isEqualTo("joined the job default as PE 0 of 1");
  }

  @Test
  void aPeJoinsAnewOnlyIfItLosesAComponentThatItUses() throws Exception {
    assertThat(sell(10_000)).isEqualTo("PE 0 sold 10000");
    named("io.jshmem.lock.ticket").stop();
    assertThat(sell(1)).isEqualTo("PE 0 sold 0");

    server.refresh(List.of(named("io.jshmem.chronicle")));
    eventually(() -> assertThat(sell(1)).isEqualTo("PE 0 sold 1"));
  }

  private static boolean isOurs(Thread thread) {
    return thread.getName().startsWith("jshmem")
        || Stream.of(thread.getStackTrace())
            .anyMatch(
                frame ->
                    frame.getClassName().matches("(io\\.jshmem\\.(?!itests)|net\\.openhft\\.).*"));
  }

  private Object sell(int customers) throws Exception {
    ServiceReference<?>[] found = context.getAllServiceReferences(TICKETS, null);
    assertThat(found).isNotNull();
    Object tickets = context.getService(found[0]);
    try {
      return tickets.getClass().getMethod("sell", int.class).invoke(tickets, customers);
    } finally {
      context.ungetService(found[0]);
    }
  }

  private Bundle named(String name) {
    return ours.stream()
        .filter(bundle -> bundle.getSymbolicName().equals(name))
        .findAny()
        .orElseThrow();
  }
}
