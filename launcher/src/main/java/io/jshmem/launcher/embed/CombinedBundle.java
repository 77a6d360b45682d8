package io.jshmem.launcher.embed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import org.osgi.framework.Constants;

/**
 * Several bundles as one: their classes, the SPI's exports, and their component descriptions in one
 * file. Felix then installs and resolves one bundle, and Declarative Services parses once. It
 * imports nothing, and so works only where it delegates to a copy of itself on the class path.
 */
final class CombinedBundle {
  static final String DESCRIPTIONS = "OSGI-INF/jshmem-combined.xml";

  private final SortedMap<String, byte[]> classes = new TreeMap<>();
  private final StringBuilder descriptions = new StringBuilder();
  private final Manifest manifest = new Manifest();

  CombinedBundle() {
    Attributes headers = manifest.getMainAttributes();
    headers.putValue("Manifest-Version", "1.0");
    headers.putValue(Constants.BUNDLE_MANIFESTVERSION, "2");
    headers.putValue(Constants.BUNDLE_SYMBOLICNAME, NestedBundles.JOB);
    headers.putValue("Service-Component", DESCRIPTIONS);
  }

  void addClasses(JarFile bundle) throws IOException {
    for (JarEntry entry : Collections.list(bundle.entries())) {
      if (entry.getName().endsWith(".class") && entry.getName().contains("/")) {
        classes.put(entry.getName(), bundle.getInputStream(entry).readAllBytes());
      }
    }
  }

  /** Components are enabled in the order in which they are added. */
  void addComponents(JarFile bundle) throws IOException {
    Attributes headers = bundle.getManifest().getMainAttributes();
    if (headers.getValue(Constants.BUNDLE_SYMBOLICNAME).equals("io.jshmem.spi")) {
      manifest
          .getMainAttributes()
          .putValue(Constants.EXPORT_PACKAGE, headers.getValue(Constants.EXPORT_PACKAGE));
    }
    for (JarEntry entry : Collections.list(bundle.entries())) {
      if (entry.getName().matches("OSGI-INF/.*\\.xml")) {
        String xml = new String(bundle.getInputStream(entry).readAllBytes(), UTF_8);
        descriptions.append(xml.replaceFirst("<\\?xml.*\\?>", ""));
      }
    }
  }

  /** Returns the packages of the classes, separated by commas. */
  String packages() {
    return classes.keySet().stream()
        .map(name -> name.substring(0, name.lastIndexOf('/')).replace('/', '.'))
        .distinct()
        .collect(Collectors.joining(","));
  }

  void writeTo(Path file) throws IOException {
    try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(file), manifest)) {
      jar.putNextEntry(new JarEntry(DESCRIPTIONS));
      jar.write(("<components>" + descriptions + "</components>").getBytes(UTF_8));
      for (Map.Entry<String, byte[]> each : classes.entrySet()) {
        jar.putNextEntry(new JarEntry(each.getKey()));
        jar.write(each.getValue());
      }
    }
  }
}
