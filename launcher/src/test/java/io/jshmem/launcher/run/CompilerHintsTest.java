package io.jshmem.launcher.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/**
 * The JVM silently ignores a hint that matches nothing. The bundles are on this test's class path.
 */
final class CompilerHintsTest {
  @Test
  void everyPatternOfClassesMatchesSome() throws IOException {
    Set<String> names = knownNames();
    assertThat(Stream.concat(CompilerHints.EARLY.stream(), CompilerHints.LATE.stream()))
        .allSatisfy(
            pattern -> {
              String prefix = pattern.replace("*", "");
              if (prefix.endsWith(".")) {
                assertThat(names.stream().anyMatch(name -> name.startsWith(prefix)))
                    .as(pattern)
                    .isTrue();
              } else {
                assertThat(load(prefix)).isNotNull();
              }
            });
  }

  @Test
  void everyPatternOfPollingMethodsMatchesSome() throws IOException {
    Set<String> names = knownNames();
    assertThat(CompilerHints.POLLING)
        .allSatisfy(
            pattern -> {
              String[] parts = pattern.replace("*", ".*").split("::", -1);
              List<Method> methods = new ArrayList<>();
              for (String name : names) {
                if (name.matches(parts[0] + "\\.class")) {
                  methods.addAll(List.of(load(name.replace(".class", "")).getDeclaredMethods()));
                }
              }
              assertThat(methods)
                  .as(pattern)
                  .anyMatch(method -> method.getName().matches(parts[1]));
            });
  }

  @Test
  void everyMethodWithAHintExists() throws ClassNotFoundException {
    for (String pattern :
        Stream.of(
                CompilerHints.NOT_INLINED, CompilerHints.LEFT_TO_C1, CompilerHints.SCALED.keySet())
            .flatMap(Collection::stream)
            .toList()) {
      String[] parts = pattern.split("::", -1);
      assertThat(load(parts[0]).getDeclaredMethods())
          .as(pattern)
          .extracting(Method::getName)
          .anyMatch(name -> name.matches(parts[1].replace("*", ".*")));
    }
  }

  private static Class<?> load(String name) throws ClassNotFoundException {
    return Class.forName(name, false, CompilerHintsTest.class.getClassLoader());
  }

  /** Returns the JDK's packages, each with a final dot, and the classes on the class path. */
  private static Set<String> knownNames() throws IOException {
    Set<String> names = new HashSet<>();
    ModuleLayer.boot()
        .modules()
        .forEach(module -> module.getPackages().forEach(name -> names.add(name + ".")));
    List<String> files = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      Path root = Path.of(entry);
      if (Files.isRegularFile(root)) {
        try (ZipFile jar = new ZipFile(entry)) {
          jar.stream().map(ZipEntry::getName).forEach(files::add);
        }
      } else if (!entry.isEmpty() && Files.isDirectory(root)) {
        try (Stream<Path> tree = Files.walk(root)) {
          tree.forEach(file -> files.add(root.relativize(file).toString()));
        }
      }
    }
    files.stream()
        .filter(file -> file.endsWith(".class"))
        .forEach(file -> names.add(file.replace('/', '.')));
    return names;
  }
}
