package io.jshmem.itests.jakarta;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What jshmem and its libraries hold in a server, as the kernel and the collector see it. */
final class Traces {
  private static final Pattern FILE = Pattern.compile("(?i).*(jshmem|chronicle|felix).*");
  private static final Pattern THREAD =
      Pattern.compile("(?i).*(jshmem|felix|scr |cm |chronicle|background|timer-).*");
  private static final Pattern LOADER = Pattern.compile(".*\\$BundleClassLoader$");

  private Traces() {}

  /** Returns a line for each thing, which starts with its kind. */
  static List<String> in(Server server) throws IOException, InterruptedException {
    Path process = Path.of("/proc/" + server.pid());
    List<String> traces = new ArrayList<>();
    // Before the collection, which would close what has merely been forgotten.
    add(traces, "thread", THREAD, each(process.resolve("task"), Traces::threadName));
    add(traces, "descriptor", FILE, each(process.resolve("fd"), Traces::target));
    add(traces, "mapping", FILE, Files.readAllLines(process.resolve("maps")));
    add(traces, "file", FILE, each(server.temporary, file -> file.getFileName().toString()));
    add(traces, "class loaders", LOADER, server.histogram());
    return traces;
  }

  /** Returns how many class loaders of web applications there are, the server's own included. */
  static int applicationLoaders(Server server) throws IOException, InterruptedException {
    return server.histogram().stream()
        .filter(line -> line.endsWith(".WebappClassLoader"))
        .mapToInt(line -> Integer.parseInt(line.strip().split(" +", -1)[1]))
        .sum();
  }

  private interface Reader {
    String read(Path entry) throws IOException;
  }

  private static List<String> each(Path folder, Reader reader) throws IOException {
    List<String> texts = new ArrayList<>();
    try (Stream<Path> entries = Files.list(folder)) {
      for (Path entry : entries.toList()) {
        try {
          texts.add(reader.read(entry));
        } catch (IOException e) {
          if (Files.exists(entry)) {
            throw e;
          }
        }
      }
    }
    return texts;
  }

  private static String threadName(Path task) throws IOException {
    return Files.readString(task.resolve("comm")).strip();
  }

  private static String target(Path descriptor) throws IOException {
    return Files.readSymbolicLink(descriptor).toString();
  }

  /** The checkout's own path may hold any word. */
  private static void add(List<String> traces, String kind, Pattern ours, List<String> texts) {
    texts.stream()
        .map(text -> text.replace(System.getProperty("checkout"), ""))
        .filter(ours.asMatchPredicate())
        .forEach(text -> traces.add(kind + ": " + text));
  }
}
