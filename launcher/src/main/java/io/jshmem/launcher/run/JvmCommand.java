package io.jshmem.launcher.run;

import io.jshmem.launcher.embed.BundleCache;
import io.jshmem.launcher.pe.PeMain;
import io.jshmem.launcher.pe.ThreadsMain;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Builds the command line of the JVM that runs a PE. */
final class JvmCommand {
  /** Options that choose a collector, or read more options from a file. */
  private static final Pattern COLLECTOR =
      Pattern.compile("-XX:.Use\\w+GC\\b|^@|-XX:(Flags|VMOptionsFile)=");

  private static final Pattern TEMPORARY_FOLDER = Pattern.compile("-Djava\\.io\\.tmpdir=");

  /** Options that the JVM refuses beside our cache of classes. */
  private static final Pattern OWN_CACHE =
      Pattern.compile(
          "^-Xshare|^-XX:.?(AOT|Shared|ArchiveClasses|AutoCreateShared|DumpLoadedClassList)");

  private JvmCommand() {}

  /** Returns this jar, the first on the launcher's class path. Programs must not see the others. */
  static String ownClassPath() {
    return System.getProperty("java.class.path").split(File.pathSeparator, 2)[0];
  }

  private static boolean hasJvmOption(LaunchSpec launch, Pattern option) {
    return Stream.concat(
            launch.jvm().common().stream(),
            Stream.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
                .map(System::getenv)
                .filter(Objects::nonNull))
        .anyMatch(option.asPredicate());
  }

  /** Returns the command of one PE's process. */
  static List<String> of(
      LaunchSpec launch,
      Path folder,
      int pe,
      int pesOnHost,
      String programClassPath,
      List<String> modules) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("--enable-native-access=ALL-UNNAMED");
    command.add("--sun-misc-unsafe-memory-access=allow"); // Felix uses it.
    command.add("-XX:+PerfDisableSharedMem"); // Or a killed PE leaves a file in /tmp.
    if (!hasJvmOption(launch, TEMPORARY_FOLDER)) {
      // A JVM ignores TMPDIR. bin/jshmem has passed it to this one.
      command.add("-Djava.io.tmpdir=" + folder.getParent());
    }
    if (!launch.threads()
        && Runtime.getRuntime().availableProcessors() < 2 * pesOnHost
        && !hasJvmOption(launch, COLLECTOR)) {
      // Each PE has less than two cores here, for which a JVM would choose this collector itself.
      command.add("-XX:+UseSerialGC");
    }
    command.add("-XX:CompileCommandFile=" + CompilerHints.fileIn(folder));
    List<String> diagnostics =
        launch.jvm().perPe().stream()
            .filter(option -> launch.threads() || option.pe() == pe)
            .map(PeJvmOption::jvmOption)
            .toList();
    command.addAll(diagnostics);
    command.addAll(modules);
    Optional<BundleCache> bundles = Caches.ofThisLauncher().flatMap(Caches::bundles);
    bundles.ifPresent(
        unpacked -> command.add("-D" + BundleCache.PROPERTY + "=" + unpacked.folder()));
    String own =
        ownClassPath()
            + bundles.map(unpacked -> File.pathSeparator + unpacked.classes()).orElse("");
    Path cache = Caches.ofThisLauncher().flatMap(Caches::classes).orElse(null);
    if (cache != null
        && diagnostics.isEmpty()
        && launch.jvm().common().stream().noneMatch(OWN_CACHE.asPredicate())) {
      // Without the training run's profiles, which know nothing of this program's hot paths.
      command.addAll(
          List.of(
              "-XX:AOTCache=" + cache,
              "-Xlog:aot=off",
              "-Xlog:cds=off",
              "-XX:+UnlockDiagnosticVMOptions",
              "-XX:-AOTReplayTraining"));
    }
    command.addAll(launch.jvm().common());
    launch.jvm().properties().forEach((name, value) -> command.add("-D" + name + "=" + value));
    command.add("-cp");
    if (launch.threads()) {
      command.addAll(
          List.of(
              own,
              ThreadsMain.class.getName(),
              folder.toString(),
              programClassPath,
              Integer.toString(launch.pes()),
              Boolean.toString(launch.tagOutput())));
    } else {
      command.addAll(
          List.of(
              own + File.pathSeparator + programClassPath,
              PeMain.class.getName(),
              folder.toString(),
              Integer.toString(pe),
              Integer.toString(launch.pes())));
    }
    command.addAll(launch.arguments());
    return command;
  }
}
