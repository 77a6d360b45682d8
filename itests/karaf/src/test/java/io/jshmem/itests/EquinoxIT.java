package io.jshmem.itests;

import static io.jshmem.itests.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.eclipse.osgi.launch.Equinox;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.wiring.BundleWiring;
import org.osgi.framework.wiring.FrameworkWiring;
import org.osgi.service.log.LogReaderService;

/** The bundles and the example in Equinox. This JVM's class path has none of their classes. */
final class EquinoxIT {
  private static final Path CHECKOUT = Path.of(System.getProperty("checkout"));
  private static final String TICKETS = "com.example.tickets.Tickets";

  private final List<Bundle> ours = new ArrayList<>();
  private final List<String> log = new CopyOnWriteArrayList<>();
  private Equinox equinox;
  private BundleContext context;
  private Map<Object, Object> properties;

  @BeforeEach
  void start(@TempDir Path storage) throws Exception {
    equinox =
        new Equinox(
            Map.of(
                "org.osgi.framework.storage",
                storage.toString(),
                "org.osgi.service.log.admin.loglevel",
                "INFO"));
    equinox.start();
    context = equinox.getBundleContext();
    context
        .getService(context.getServiceReference(LogReaderService.class))
        .addLogListener(entry -> log.add(entry.getLoggerName() + ": " + entry.getMessage()));
    properties = new HashMap<>(System.getProperties());

    List<Bundle> all = new ArrayList<>();
    for (Path jar : jars()) {
      all.add(context.installBundle(jar.toUri().toString()));
    }
    for (Bundle bundle : all) {
      bundle.start();
      if (bundle.getSymbolicName().startsWith("io.jshmem.")) {
        ours.add(bundle);
      }
    }
    eventually(() -> assertThat(context.getAllServiceReferences(TICKETS, null)).isNotNull());
  }

  @AfterEach
  void stop() throws Exception {
    equinox.stop();
    equinox.waitForStop(30_000);
  }

  @Test
  void aRefreshLeavesNoThreadNoClassLoaderAndNoProperty() throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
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
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().startsWith("jshmem"))
        .allMatch(thread -> before.contains(thread) || !isOurs(thread));
    refresh(ours);
    eventually(
        () -> {
          System.gc();
          loaders.values().removeIf(loader -> loader.refersTo(null));
          assertThat(loaders.keySet()).isEmpty();
        });
    assertThat(new HashMap<>(System.getProperties())).isEqualTo(properties);
    assertThat(log).contains("io.jshmem: joined the job default as PE 0 of 1");
  }

  @Test
  void aPeJoinsAnewOnlyIfItLosesAComponentThatItUses() throws Exception {
    assertThat(sell(10_000)).isEqualTo("PE 0 sold 10000");
    named("io.jshmem.lock.ticket").stop();
    assertThat(sell(1)).isEqualTo("PE 0 sold 0");

    refresh(List.of(named("io.jshmem.chronicle")));
    eventually(() -> assertThat(sell(1)).isEqualTo("PE 0 sold 1"));
  }

  private static boolean isOurs(Thread thread) {
    return Stream.of(thread.getStackTrace())
        .anyMatch(frame -> frame.getClassName().matches("(io\\.jshmem|net\\.openhft)\\..*"));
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
    return ours.stream().filter(bundle -> bundle.getSymbolicName().equals(name)).findAny().orElseThrow();
  }

  private void refresh(List<Bundle> bundles) throws InterruptedException {
    CountDownLatch done = new CountDownLatch(1);
    equinox.adapt(FrameworkWiring.class).refreshBundles(bundles, _ -> done.countDown());
    done.await();
  }

  private static List<Path> jars() throws IOException {
    try (Stream<Path> files = Files.walk(CHECKOUT.resolve("features/target/system"))) {
      return Stream.concat(
              files
                  .filter(file -> file.getFileName().toString().matches("(?!hazelcast|.*karaf).*\\.jar"))
                  .sorted(),
              Stream.of(CHECKOUT.resolve("examples/karaf/target/tickets.jar")))
          .toList();
    }
  }
}
