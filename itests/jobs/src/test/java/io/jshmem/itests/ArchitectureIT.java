package io.jshmem.itests;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.jshmem.Shmem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A component stands on the API and the SPI alone, and nothing stands on a component. */
final class ArchitectureIT {
  static Stream<Path> components() throws IOException {
    try (Stream<Path> poms =
        Files.find(Command.CHECKOUT.resolve("bundles"), 3, (path, _) -> path.endsWith("pom.xml"))) {
      return poms
          .map(Path::getParent)
          .filter(module -> module.getParent().getParent().endsWith("bundles"))
          .filter(module -> !module.getParent().endsWith("third-party"))
          .toList()
          .stream();
    }
  }

  @ParameterizedTest
  @MethodSource("components")
  void aComponentUsesOnlyTheApiAndTheSpiAndExportsNothing(Path module) throws IOException {
    String framework = module.getParent().getFileName().toString();
    String own = "io.jshmem." + framework + "." + module.getFileName();
    classes()
        .should()
        .resideInAPackage(own + "..")
        .andShould()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            own + "..",
            "io.jshmem",
            "io.jshmem.spi..",
            "java..",
            "javax..",
            "jdk.net",
            "com.hazelcast..",
            "io.microraft..",
            "net.openhft.chronicle.map",
            "org.jspecify..",
            "org.osgi..",
            "")
        .check(
            new ClassFileImporter()
                // The libraries that a bundle carries are not held to this.
                .withImportOption(location -> location.contains("/classes/io/jshmem/"))
                .importPath(module.resolve("target/classes")));
    try (JarFile jar =
        new JarFile(
            module
                .resolve(
                    "target/jshmem-"
                        + framework
                        + "-"
                        + module.getFileName()
                        + "-"
                        + Shmem.libraryVersion().split(" ", -1)[1]
                        + ".jar")
                .toFile())) {
      Attributes headers = jar.getManifest().getMainAttributes();
      assertThat(headers.getValue("Export-Package")).isNull();
      assertThat(headers.getValue("Service-Component")).isNotEmpty();
    }
  }

  /** So a whole job's control plane can be simulated on one thread. */
  @Test
  void theControlBundleKnowsNoRuntimeAndHasNoThreadSocketOrFile() {
    JavaClasses control =
        new ClassFileImporter()
            .importPath(Command.CHECKOUT.resolve("bundles/control/target/classes"));
    classes()
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "io.jshmem.control..",
            "io.jshmem",
            "io.jshmem.spi..",
            "java..",
            "org.jspecify..",
            "org.osgi.annotation..",
            "")
        .check(control);
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.net..", "java.nio.channels..", "java.nio.file..")
        .orShould()
        .dependOnClassesThat()
        .areAssignableTo(Thread.class)
        .check(control);
  }

  @Test
  void theRuntimeKnowsNoComponent() {
    classes()
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "io.jshmem.runtime..",
            "io.jshmem.control..",
            "io.jshmem.names..",
            "io.jshmem",
            "io.jshmem.internal",
            "io.jshmem.spi..",
            "java..",
            "javax..",
            "jdk.jfr",
            "jdk.net",
            "org.jspecify..",
            "org.osgi..",
            "")
        .check(
            new ClassFileImporter()
                .importPath(Command.CHECKOUT.resolve("bundles/runtime/target/classes")));
  }
}
