package io.jshmem.itests;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.eclipse.equinox.log.SynchronousLogListener;
import org.eclipse.osgi.launch.Equinox;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.wiring.FrameworkWiring;
import org.osgi.service.log.LogReaderService;

/** An Equinox with the bundles and the example. The class path has none of their classes. */
final class EquinoxServer {
  private static final Path CHECKOUT = Path.of(System.getProperty("checkout"));

  private final BlockingQueue<String> log = new LinkedBlockingQueue<>();
  private final Equinox equinox;

  EquinoxServer(Path storage) throws BundleException {
    equinox =
        new Equinox(
            Map.of(
                "org.osgi.framework.storage",
                storage.toString(),
                "org.osgi.service.log.admin.loglevel",
                "INFO"));
    equinox.start();
    SynchronousLogListener listener =
        entry -> {
          if (entry.getLoggerName().equals("io.jshmem")) {
            log.add(entry.getMessage());
          }
        };
    context()
        .getService(context().getServiceReference(LogReaderService.class))
        .addLogListener(listener);
  }

  /** Prints the first thing that jshmem logs. */
  public static void main(String[] arguments) throws Exception {
    EquinoxServer server = new EquinoxServer(Path.of(arguments[0]));
    try {
      server.install();
      System.out.println(server.nextLogged());
    } finally {
      server.stop();
    }
  }

  BundleContext context() {
    return equinox.getBundleContext();
  }

  /** Starts all bundles, and returns those of jshmem and the example. */
  List<Bundle> install() throws IOException, BundleException {
    List<Bundle> all = new ArrayList<>();
    for (Path jar : jars()) {
      all.add(context().installBundle(jar.toUri().toString()));
    }
    for (Bundle bundle : all) {
      bundle.start();
    }
    return all.stream()
        .filter(bundle -> bundle.getSymbolicName().startsWith("io.jshmem."))
        .toList();
  }

  String nextLogged() throws InterruptedException {
    return log.poll(1, TimeUnit.MINUTES);
  }

  void refresh(List<Bundle> bundles) throws InterruptedException {
    CountDownLatch done = new CountDownLatch(1);
    equinox.adapt(FrameworkWiring.class).refreshBundles(bundles, _ -> done.countDown());
    done.await();
  }

  void stop() throws BundleException, InterruptedException {
    equinox.stop();
    equinox.waitForStop(30_000);
  }

  private static List<Path> jars() throws IOException {
    try (Stream<Path> files = Files.walk(CHECKOUT.resolve("features/target/system"))) {
      return Stream.concat(
              files
                  .filter(
                      file ->
                          file.getFileName().toString().matches("(?!hazelcast|.*karaf).*\\.jar"))
                  .sorted(),
              Stream.of(CHECKOUT.resolve("examples/karaf/target/tickets.jar")))
          .toList();
    }
  }
}
