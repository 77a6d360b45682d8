package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Shmem;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ways in which jshmem reaches a user, each tried outside the checkout. */
final class InstallIT {
  private static final String RUN =
      """
      [ "$(id -u)" != 0 ] || as='setpriv --reuid=65534 --regid=65534 --clear-groups'
      cd /
      $as env -i PATH=/usr/bin:/bin JAVA_HOME="$JAVA_HOME" HOME="$1/home" \\
        "$1/link" run -n 2 "$1/my programs/examples/Hello.java"
      """;

  private static final String VERSION = Shmem.libraryVersion().split(" ", -1)[1];

  /** Unpacks the archive, and runs its example from the root folder. Root first becomes nobody. */
  private static final String INSTALL_AND_RUN =
      """
      set -e
      mkdir "$1/my programs" "$1/home"
      tar -xzf "$2" -C "$1/my programs" --strip-components=1
      ln -s "my programs/bin/jshmem" "$1/link"
      chmod -R a-w "$1/my programs"
      chmod a+rx "$1"
      chmod "$3" "$1/home"
      """
          + RUN;

  private static final String RUN_WITH_A_CACHE_CUT_SHORT =
      """
      set -e
      find "$1/home" -name classes.jar -exec truncate -s 1000 {} +
      """
          + RUN;

  /** Makes the caches those of another version, which the user cannot renew. */
  private static final String RUN_WITH_STALE_CACHES =
      """
      set -e
      find "$1/home" -name 'jshmem-*.jar' -exec truncate -s 0 {} + -o -name jar -exec touch {} +
      chmod -R a-w "$1/home"
      """
          + RUN;

  @TempDir Path folder;

  @Test
  void theArchiveRunsReadOnlyThroughALinkAsAUserWhoCanWriteNowhere() {
    assertThat(installAndRun("555")).isEqualTo("2 PEs, sum 1\n");
    assertThat(folder.resolve("my programs/licenses/launcher.txt"))
        .content()
        .contains("org.apache.felix.framework");
    assertThat(folder.resolve("my programs/licenses/LICENSE-slf4j")).isNotEmptyFile();
    assertThat(folder.resolve("my programs/licenses/NOTICE-chronicle")).isNotEmptyFile();
    assertThat(folder.resolve("my programs/docs/api/io/jshmem/SymmetricLongs.html")).exists();
  }

  @Test
  void everyJarHasItsLicenceAndChroniclesHasThoseOfWhatItHolds() throws IOException {
    try (FileSystem launcher = FileSystems.newFileSystem(Command.LAUNCHER_JAR);
        Stream<Path> files = Files.walk(launcher.getPath("/"))) {
      assertThat(launcher.getPath("META-INF/LICENSE")).content().contains("Apache License");
      List<Path> jars = files.filter(file -> file.toString().endsWith(".jar")).toList();
      assertThat(jars).anyMatch(jar -> jar.endsWith("jshmem-chronicle.jar"));
      for (Path jar : jars) {
        try (FileSystem bundle = FileSystems.newFileSystem(jar)) {
          assertThat(bundle.getPath("META-INF/LICENSE")).content().contains("Apache License");
          if (jar.endsWith("jshmem-chronicle.jar")) {
            assertThat(bundle.getPath("META-INF/NOTICE"))
                .content()
                .contains("Chronicle Map Contributors");
            assertThat(bundle.getPath("META-INF/LICENSE-slf4j"))
                .content()
                .contains("Permission is hereby granted");
          }
        }
      }
    }
  }

  @Test
  void aModuleThatRequiresJshmemRunsOnTheModulePath() throws IOException {
    Path descriptor =
        Files.writeString(folder.resolve("module-info.java"), "module app { requires io.jshmem; }");
    Path main =
        Files.writeString(
            folder.resolve("Main.java"),
            """
            package app;

            public class Main {
              public static void main(String[] args) {
                io.jshmem.Shmem.runThreads(2, java.util.Map.of("spml", "tcp"), shmem -> {
                  shmem.heap().longs("sold", 1).at(0).fetchAdd(0, 1);
                  shmem.barrierAll();
                  IO.println(shmem.heap().longs("sold", 1).at(0).get(0) + " " + Main.class.getModule());
                });
              }
            }
            """);
    String lib = Command.LAUNCHER_JAR.getParent().toString();
    String classes = folder.resolve("classes").toString();
    String[] options = {
      "-Xlint:all", "-p", lib, "-d", classes, descriptor.toString(), main.toString()
    };
    assertThat(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, options))
        .isZero();
    assertThat(runJava("-p", lib + ":" + classes, "-m", "app/app.Main"))
        .isEqualTo("2 module app\n".repeat(2));
  }

  @Test
  void aJobGetsItsLateBundlesAfterTheInstallationHasMoved() throws IOException {
    Path lib = folder.resolve("lib");
    Command.of("cp", "-r", Command.LAUNCHER_JAR.getParent().toString(), lib.toString())
        .finish()
        .good();
    Path main =
        Files.writeString(
            folder.resolve("Main.java"),
            """
            void main(String[] args) throws IOException {
              try (var shmem = io.jshmem.Shmem.init()) {
                Files.move(Path.of(args[0]), Path.of(args[0] + "-old"));
                shmem.components().set("lock.ticket.priority", "");
                IO.println(shmem.heap().longs("named", 1).length());
              }
            }
            """);
    assertThat(runJava("-cp", lib + "/*", main.toString(), lib.toString())).isEqualTo("1\n");
  }

  /** So it is if the cache is removed as the JVM starts, and another job then writes it anew. */
  @Test
  void aCacheWhoseClassesAreNotOnTheClassPathIsNotUsed() {
    String jar = Command.LAUNCHER_JAR.toString();
    String cache = folder.resolve("bundles").toString();
    assertThat(runJava("-cp", jar, "io.jshmem.launcher.embed.BundleCache", cache)).isEmpty();
    assertThat(runJava("-Dio.jshmem.bundles=" + cache, "-cp", jar, "examples/Hello.java"))
        .isEqualTo("1 PEs, sum 0\n");
  }

  @Test
  @Tag("thorough")
  void anInstallationKeepsItsCachesInTheUsersHomeAndUsesNoDamagedOrStaleOne() throws IOException {
    assertThat(installAndRun("777")).isEqualTo("2 PEs, sum 1\n");
    try (Stream<Path> files = Files.walk(folder.resolve("home/.cache/jshmem"))) {
      assertThat(files.map(file -> file.getFileName().toString()))
          .contains("pe.aot", "launcher.aot");
    }
    for (String script : List.of(RUN_WITH_A_CACHE_CUT_SHORT, RUN_WITH_STALE_CACHES)) {
      assertThat(Command.of("sh", "-c", script, "-", folder.toString()).finish().good())
          .isEqualTo("2 PEs, sum 1\n");
    }
  }

  @Test
  @Tag("thorough")
  void aFreshCloneRunsTheMainJobFromAnotherFolder() {
    Command.requireTool("a git checkout", "git", "rev-parse");
    String script =
        "git clone -q \"$2\" \"$1/a clone\" && cd / && \"$1/a clone/bin/jshmem\" run -n 4 \"$1/a clone/examples/WordCount.java\" \"$1/a clone/LICENSE\"";
    assertThat(
            Command.of(
                    "sh", "-c", script, "-", folder.toString(), Command.CHECKOUT.toUri().toString())
                .finish()
                .good())
        .isEqualTo(Cluster.wordsOfTheLicence());
  }

  @Test
  void aProjectWithOneDependencyTestsFourPesAsThreads() throws IOException {
    Path project = folder.resolve("project");
    Command.of("cp", "-r", "examples/maven-project", project.toString()).finish().good();
    assertThat(
            Command.of(
                    "mvn",
                    "-B",
                    "-f",
                    project.toString(),
                    "-Dmaven.repo.local=" + repositoryWithThisBuild(),
                    "test")
                .env("MAVEN_OPTS", Command.COMPILER)
                .finish()
                .succeeded())
        .contains("Tests run: 1, Failures: 0, Errors: 0, Skipped: 0");
  }

  /** Runs a JVM with no launcher, and returns its output. */
  private static String runJava(String... arguments) {
    Stream<String> java =
        Stream.of(
            Command.JAVA.toString(),
            Command.COMPILER,
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow");
    return Command.of(Stream.concat(java, Stream.of(arguments)).toArray(String[]::new))
        .finish()
        .good();
  }

  private String installAndRun(String homeMode) {
    Path archive = Command.CHECKOUT.resolve("dist/target/jshmem-" + VERSION + ".tar.gz");
    return Command.of(
            "sh", "-c", INSTALL_AND_RUN, "-", folder.toString(), archive.toString(), homeMode)
        .finish()
        .good();
  }

  /**
   * Returns the user's repository as it would be after {@code mvn install}, which it does not
   * change.
   */
  private Path repositoryWithThisBuild() throws IOException {
    Path repository = Files.createDirectory(folder.resolve("repository"));
    try (Stream<Path> groups = Files.list(Path.of(System.getProperty("repository")))) {
      for (Path group : groups.filter(group -> !group.endsWith("io")).toList()) {
        Files.createSymbolicLink(repository.resolve(group.getFileName()), group);
      }
    }
    install(repository, "parent", "pom.xml");
    install(repository, "bundles", "bundles/pom.xml");
    install(repository, "api", "bundles/api/pom.xml", "launcher/target/lib/jshmem-api.jar");
    install(repository, "launcher", "launcher/pom.xml", "launcher/target/lib/jshmem-launcher.jar");
    return repository;
  }

  private static void install(Path repository, String module, String... files) throws IOException {
    String artifact = "jshmem-" + module;
    Path place = Files.createDirectories(repository.resolve("io/jshmem", artifact, VERSION));
    for (String file : List.of(files)) {
      Files.copy(
          Command.CHECKOUT.resolve(file),
          place.resolve(artifact + "-" + VERSION + (file.endsWith(".jar") ? ".jar" : ".pom")));
    }
  }
}
