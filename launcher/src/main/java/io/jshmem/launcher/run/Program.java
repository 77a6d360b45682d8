package io.jshmem.launcher.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.jshmem.internal.Values;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.jar.Attributes;
import java.util.jar.JarFile;

/** What the user asked to run: a source file, a jar or a class. */
final class Program {
  static final String VECTOR_API = "jdk.incubator.vector";

  private final String name;
  private final Optional<String> classPath;

  Program(String name, Optional<String> classPath) {
    this.name = name;
    this.classPath = classPath.map(Program::expandWildcards);
    if ((isSource() || isJar()) && !Files.isRegularFile(Path.of(name))) {
      throw new LaunchException("there is no file " + name);
    }
    if (isJar() && name.contains(File.pathSeparator)) {
      throw new LaunchException(
          "Java cannot put %s on a class path, because of the '%s' in it"
              .formatted(name, File.pathSeparator));
    }
  }

  /**
   * Returns the program's part of the class path, given the folder that a source file is compiled
   * to.
   */
  String classPath(Path classes) {
    if (!isSource() && !isJar()) {
      return classPath.orElse(".");
    }
    return (isJar() ? name : classes.toString())
        + classPath.map(more -> File.pathSeparator + more).orElse("");
  }

  /** Compiles what needs it, and returns the classes that may have the main method. */
  List<String> prepare(Path classes, String runtimeClassPath) throws IOException {
    if (!isSource()) {
      return List.of(isJar() ? mainClassOfJar() : name);
    }
    // Nothing tells whether the user's class path has changed, whose constants javac copies.
    Optional<CompiledSources> cache =
        Caches.ofThisLauncher().filter(_ -> classPath.isEmpty()).map(Caches::programs);
    Optional<List<String>> known =
        cache.flatMap(programs -> programs.restore(Path.of(name), classes));
    if (known.isPresent()) {
      return known.get();
    }
    Instant began = Instant.now();
    String path = runtimeClassPath + classPath.map(more -> File.pathSeparator + more).orElse("");
    SourceCompiler.Compilation compiled =
        SourceCompiler.compile(Path.of(name), path, classes, moduleOptions());
    cache.ifPresent(programs -> programs.keep(Path.of(name), compiled, classes, began));
    return compiled.mainClasses();
  }

  /**
   * Returns the options, for the compiler and for the JVM, of a source file that names the Vector
   * API.
   */
  List<String> moduleOptions() throws IOException {
    return isSource() && Files.readString(Path.of(name), ISO_8859_1).contains(VECTOR_API)
        ? List.of("--add-modules=" + VECTOR_API)
        : List.of();
  }

  private String mainClassOfJar() {
    try (JarFile jar = new JarFile(name)) {
      return Optional.ofNullable(jar.getManifest())
          .map(manifest -> manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS))
          .orElseThrow(
              () ->
                  new LaunchException(
                      name
                          + " has no Main-Class in its manifest; give the jar with -cp, and name the class"))
          .strip();
    } catch (IOException e) {
      throw new LaunchException("cannot read " + name + " as a jar: " + e.getMessage(), e);
    }
  }

  /**
   * The {@code java} command reads {@code lib/*} as that folder's jars, but a class loader and the
   * compiler's API do not.
   */
  private static String expandWildcards(String classPath) {
    List<String> entries = new ArrayList<>();
    for (String written : classPath.split(File.pathSeparator, -1)) {
      // A shell expands only the first.
      String entry = Values.expandHome(written);
      Path folder = Path.of(entry.replaceFirst("\\*$", ""));
      if (entry.endsWith("*") && Files.isDirectory(folder)) {
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(folder, "*.{jar,JAR}")) {
          jars.forEach(jar -> entries.add(jar.toString()));
        } catch (IOException e) {
          throw new LaunchException("cannot list " + entry + " of the class path: " + e, e);
        }
      } else {
        entries.add(entry);
      }
    }
    return String.join(File.pathSeparator, entries);
  }

  private boolean isSource() {
    return name.toLowerCase(Locale.ROOT).endsWith(".java");
  }

  private boolean isJar() {
    return name.toLowerCase(Locale.ROOT).endsWith(".jar");
  }
}
