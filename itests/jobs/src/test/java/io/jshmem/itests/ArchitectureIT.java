package io.jshmem.itests;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.jshmem.Shmem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules of docs/architecture.md about what may depend on what. */
final class ArchitectureIT {
  private static final JavaClasses PRODUCT = importProduct();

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
    String own = packageOf(module);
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
            "org.wildfly.security.x500.cert",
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

  @Test
  void noPackagesDependOnEachOtherInACycle() {
    slices().matching("io.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void noTwoClassesShareAName() {
    assertThat(topLevelClasses().map(JavaClass::getSimpleName)).doesNotHaveDuplicates();
  }

  @Test
  void everyPackageSaysWhatItIsFor() {
    assertThat(topLevelClasses().map(JavaClass::getPackageName).distinct())
        .allMatch(name -> PRODUCT.contain(name + ".package-info"), "has a package-info");
  }

  @Test
  void onlyItsBootstrapComponentUsesHazelcast() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.jshmem.bootstrap.hazelcast")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("com.hazelcast..")
        .check(PRODUCT);
  }

  @Test
  void nothingUsesAComponent() throws IOException {
    for (Path module : components().toList()) {
      noClasses()
          .that()
          .resideOutsideOfPackages(packageOf(module) + "..")
          .should()
          .dependOnClassesThat()
          .resideInAPackage(packageOf(module) + "..")
          .check(PRODUCT);
    }
  }

  /** So that a whole job's control plane can be simulated on one thread. */
  @ParameterizedTest
  @ValueSource(strings = {"io.jshmem.control", "io.jshmem.names", "io.jshmem.replicated"})
  void theStateMachineKnowsNoRuntimeAndHasNoThreadSocketOrFile(String stateMachine) {
    noClasses()
        .that()
        .resideInAPackage(stateMachine)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.jshmem.runtime..", "java.net..", "java.nio.channels..", "java.nio.file..")
        .orShould()
        .dependOnClassesThat()
        .areAssignableTo(Thread.class)
        .check(PRODUCT);
  }

  /** It leads to every part of a PE, so each other class is handed only the parts that it needs. */
  @Test
  void onlyWhatPutsAPeTogetherHoldsTheDataPlane() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.jshmem.runtime", "io.jshmem.job")
        .and()
        .haveNameNotMatching(".*\\.(ControlParts|Names|Management)")
        .should()
        .dependOnClassesThat()
        .haveSimpleName("DataPlane")
        .check(PRODUCT);
  }

  private static Stream<JavaClass> topLevelClasses() {
    return PRODUCT.stream()
        .filter(type -> type.isTopLevelClass() && !type.getSimpleName().endsWith("-info"));
  }

  private static String packageOf(Path component) {
    return "io.jshmem." + component.getParent().getFileName() + "." + component.getFileName();
  }

  /** Reads our own classes from the bundles and the launcher, without the libraries they carry. */
  private static JavaClasses importProduct() {
    try (Stream<Path> folders =
        Files.find(
            Command.CHECKOUT.resolve("bundles"), 4, (path, _) -> path.endsWith("target/classes"))) {
      return new ClassFileImporter()
          .withImportOption(location -> location.contains("/classes/io/jshmem/"))
          .importPaths(
              Stream.concat(folders, Stream.of(Command.CHECKOUT.resolve("launcher/target/classes")))
                  .toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
