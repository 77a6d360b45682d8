package io.jshmem.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.jshmem.launcher.embed.Folders;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/**
 * Keeps the classes of source programs from one run to the next. Each program has a zip file, which
 * only its user can read, and which is replaced whole. It is used only while its sources are
 * unchanged byte for byte, and their folders have the same Java files. Any trouble is a miss.
 */
record CompiledSources(Path folder) {
  private static final int MOST_PROGRAMS = 100;

  /** A file's date may lag behind the clock by this much. */
  private static final Duration CLOCK_TICK = Duration.ofMillis(50);

  // The zip's first entries, of which the second is the state of the sources. The classes follow.
  private static final String SOURCES = "sources";
  private static final String STATE = "state";
  private static final String MAIN_CLASSES = "main";

  /** Writes a program's classes to a folder and returns its main classes, unless it is stale. */
  Optional<List<String>> restore(Path program, Path classes) {
    try (ZipInputStream zip =
        new ZipInputStream(new BufferedInputStream(Files.newInputStream(fileOf(program))))) {
      List<Path> sources = lines(next(zip, SOURCES)).stream().map(Path::of).toList();
      if (!sources.getFirst().equals(program.toAbsolutePath())
          || !Arrays.equals(next(zip, STATE), state(sources))) {
        return Optional.empty();
      }
      Map<Path, byte[]> files = new HashMap<>();
      // The main classes come last, so a file that was cut short is a miss.
      for (ZipEntry entry = zip.getNextEntry();
          !requireNonNull(entry).getName().equals(MAIN_CLASSES);
          entry = zip.getNextEntry()) {
        files.put(classes.resolve(entry.getName()), zip.readAllBytes());
      }
      List<String> main = lines(zip.readAllBytes());
      for (Map.Entry<Path, byte[]> file : files.entrySet()) {
        Files.createDirectories(requireNonNull(file.getKey().getParent()));
        Files.write(file.getKey(), file.getValue());
      }
      return Optional.of(main);
    } catch (IOException | RuntimeException _) {
      return Optional.empty();
    }
  }

  /** Keeps what a compilation that began at a time has made, unless a source has changed since. */
  void keep(Path program, SourceCompiler.Compilation compiled, Path classes, Instant began) {
    Path draft = null;
    try {
      byte[] state = state(compiled.sources());
      for (Path source : compiled.sources()) {
        if (Files.getLastModifiedTime(source).toInstant().isAfter(began.minus(CLOCK_TICK))) {
          return;
        }
      }
      draft = Files.createTempFile(Files.createDirectories(folder), "draft", "");
      try (ZipOutputStream zip =
              new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(draft)));
          Stream<Path> files = Files.walk(classes)) {
        add(zip, SOURCES, text(compiled.sources().stream().map(Path::toString).toList()));
        add(zip, STATE, state);
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          add(zip, classes.relativize(file).toString(), Files.readAllBytes(file));
        }
        add(zip, MAIN_CLASSES, text(compiled.mainClasses()));
      }
      Files.move(draft, fileOf(program), StandardCopyOption.ATOMIC_MOVE);
      removeOldest();
    } catch (IOException | UncheckedIOException _) {
      Optional.ofNullable(draft).ifPresent(Folders::delete);
    }
  }

  private void removeOldest() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      Map<Path, Long> dates =
          files.collect(Collectors.toMap(file -> file, file -> -file.toFile().lastModified()));
      dates.keySet().stream()
          .sorted(Comparator.comparing(dates::get))
          .skip(MOST_PROGRAMS)
          .forEach(Folders::delete);
    }
  }

  private Path fileOf(Path program) {
    return folder.resolve(
        Integer.toHexString(
            Objects.hash(System.getProperty("user.name"), program.toAbsolutePath().toString())));
  }

  /** Returns all that a compilation depends on. A new file could hide a class of the same name. */
  private static byte[] state(List<Path> sources) throws IOException {
    ByteArrayOutputStream state = new ByteArrayOutputStream();
    state.writeBytes(
        text(
            List.of(
                Runtime.version().toString(),
                "" + new File(JvmCommand.ownClassPath()).lastModified())));
    for (Path source : sources) {
      byte[] bytes = Files.readAllBytes(source);
      state.writeBytes(text(List.of("" + bytes.length)));
      state.writeBytes(bytes);
      try (Stream<Path> siblings = Files.list(requireNonNull(source.getParent()))) {
        state.writeBytes(
            text(
                siblings
                    .map(Path::toString)
                    .filter(name -> name.endsWith(".java"))
                    .sorted()
                    .toList()));
      }
    }
    return state.toByteArray();
  }

  private static byte[] next(ZipInputStream zip, String name) throws IOException {
    ZipEntry entry = zip.getNextEntry();
    if (entry == null || !entry.getName().equals(name)) {
      throw new ZipException("expected " + name);
    }
    return zip.readAllBytes();
  }

  private static void add(ZipOutputStream zip, String name, byte[] bytes) throws IOException {
    zip.putNextEntry(new ZipEntry(name));
    zip.write(bytes);
  }

  /** No path contains the separator. */
  private static byte[] text(List<String> lines) {
    return (String.join("\0", lines) + "\0").getBytes(UTF_8);
  }

  private static List<String> lines(byte[] text) {
    return Arrays.stream(new String(text, UTF_8).split("\0", -1))
        .filter(line -> !line.isEmpty())
        .toList();
  }
}
