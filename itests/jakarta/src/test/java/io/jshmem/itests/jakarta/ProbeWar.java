package io.jshmem.itests.jakarta;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Packs the package {@code probe} as a user's WAR. */
final class ProbeWar {
  static final Path TEST_CLASSES = Path.of("target/test-classes").toAbsolutePath();

  private static final String PACKAGE = "io/jshmem/itests/jakarta/probe/";

  private ProbeWar() {}

  /** With no settings, the WAR has no config file at all. */
  static void write(Path war, String... settings) throws IOException {
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(war))) {
      zip.setLevel(Deflater.NO_COMPRESSION);
      add(zip, "WEB-INF/lib/", Example.LIBRARIES);
      add(zip, "WEB-INF/classes/" + PACKAGE, TEST_CLASSES.resolve(PACKAGE));
      if (settings.length > 0) {
        zip.putNextEntry(new ZipEntry("WEB-INF/classes/META-INF/jshmem.cfg"));
        zip.write(String.join("\n", settings).getBytes(UTF_8));
      }
    }
  }

  private static void add(ZipOutputStream zip, String prefix, Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        zip.putNextEntry(new ZipEntry(prefix + file.getFileName()));
        Files.copy(file, zip);
      }
    }
  }
}
