package io.jshmem.itests;

import static org.junit.Assert.assertTrue;
import static org.ops4j.pax.exam.CoreOptions.bundle;
import static org.ops4j.pax.exam.CoreOptions.frameworkProperty;
import static org.ops4j.pax.exam.CoreOptions.junitBundles;
import static org.ops4j.pax.exam.CoreOptions.workingDirectory;

import io.jshmem.Shmem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.inject.Inject;
import org.apache.felix.cm.PersistenceManager;
import org.apache.felix.service.command.CommandProcessor;
import org.ops4j.pax.exam.Configuration;
import org.ops4j.pax.exam.Option;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.service.cm.ConfigurationAdmin;

/** A Felix that jshmem has not started, with its bundles. Each test gets one of its own. */
public abstract class InContainer {
  @Inject BundleContext context;
  @Inject ConfigurationAdmin admin;

  @Configuration
  public Option[] bundles() throws IOException {
    Path launcher = Path.of(System.getProperty("checkout"), "launcher/target");
    List<Option> options =
        new ArrayList<>(
            List.of(
                junitBundles(),
                bundleOf(CommandProcessor.class),
                bundleOf(PersistenceManager.class),
                workingDirectory("target/exam"),
                frameworkProperty("felix.service.urlhandlers").value("false")));
    // The job's bundle first and the API last, as a container may start them in any order.
    try (Stream<Path> jars = Files.list(launcher.resolve("classes/io/jshmem/launcher/bundles"))) {
      for (Path jar :
          jars.sorted(Comparator.comparing(jar -> jar.toString().matches(".*jshmem-(?!job)[^/]*")))
              .toList()) {
        options.add(bundle(jar.toUri().toString()));
      }
    }
    options.add(bundle(launcher.resolve("lib/jshmem-api.jar").toUri().toString()));
    return options.toArray(Option[]::new);
  }

  private static Option bundleOf(Class<?> type) {
    return bundle(type.getProtectionDomain().getCodeSource().getLocation().toString());
  }

  void configure(Map<String, Object> parameters) throws IOException {
    admin
        .getConfiguration("io.jshmem", "?")
        .update(org.osgi.framework.FrameworkUtil.asDictionary(parameters));
  }

  Bundle named(String name) {
    return Arrays.stream(context.getBundles())
        .filter(bundle -> name.equals(bundle.getSymbolicName()))
        .findFirst()
        .orElseThrow();
  }

  Shmem await(Predicate<Shmem> wanted) {
    Shmem[] found = new Shmem[1];
    until(
        () -> {
          found[0] =
              Optional.ofNullable(context.getServiceReference(Shmem.class))
                  .map(context::getService)
                  .orElse(null);
          try {
            return found[0] != null && wanted.test(found[0]);
          } catch (IllegalStateException replaced) {
            return false;
          }
        });
    return found[0];
  }

  static void until(BooleanSupplier condition) {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
    while (!condition.getAsBoolean()) {
      assertTrue("the condition came true in time", deadline - System.nanoTime() > 0);
      LockSupport.parkNanos(10_000_000);
    }
  }
}
