package io.jshmem.itests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** One of the example's servers, used through its console. */
final class Karaf {
  private static final Path EXAMPLE = Path.of(System.getProperty("checkout"), "examples/karaf");
  private static final String LISTEN = "0A";

  private final Path home;
  private Process process;
  private int commands;
  private int consoleRead;

  Karaf(Path home) throws Exception {
    this.home = home;
    run(EXAMPLE.resolve("create-server").toString(), home.toString());
  }

  void append(String file, String line) throws IOException {
    Files.writeString(home.resolve(file), "\n" + line + "\n", APPEND);
  }

  /**
   * Edits a file in one step. Karaf writes a configuration that it has read back into its file, so
   * it could undo the second of two steps.
   */
  void edit(String file, UnaryOperator<String> change) throws IOException {
    Path next =
        Files.writeString(
            home.resolve("edited"), change.apply(Files.readString(home.resolve(file))));
    Files.move(next, home.resolve(file), StandardCopyOption.ATOMIC_MOVE);
  }

  void start() throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(home.resolve("bin/karaf").toString())
            .redirectErrorStream(true)
            .redirectOutput(home.resolve("console").toFile());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    // So that the process is the JVM itself.
    builder.environment().put("KARAF_EXEC", "exec");
    builder
        .environment()
        .put(
            "JAVA_OPTS",
            "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:SoftRefLRUPolicyMSPerMB=0 -Duser.home="
                + home);
    process = builder.start();
  }

  /** Types a command, and returns what it prints. */
  String shell(String command) throws Exception {
    // Typed with two spaces, so that the console's echo of it does not look like its output.
    String end = "end " + commands++ + "\n";
    String typed = command + "\necho " + end.replace(" ", "  ");
    process.getOutputStream().write(typed.getBytes(UTF_8));
    process.getOutputStream().flush();
    Eventually.eventually(() -> assertThat(console().substring(consoleRead)).contains(end));
    String all = console();
    String output = all.substring(consoleRead, all.indexOf(end, consoleRead));
    consoleRead += output.length() + end.length();
    // The console redraws its prompt at any moment, so output may share a line with one.
    return output
        .replaceAll("karaf@root\\(\\)> *", "")
        .lines()
        .filter(line -> typed.lines().noneMatch(line.strip()::equals))
        .collect(Collectors.joining("\n"))
        .strip();
  }

  String log() throws IOException {
    Path log = home.resolve("data/log/karaf.log");
    return Files.exists(log) ? Files.readString(log) : "";
  }

  String jcmd(String command) throws Exception {
    return run(System.getProperty("java.home") + "/bin/jcmd", "" + process.pid(), command);
  }

  /** Returns the TCP addresses that the server listens on, in the kernel's hexadecimal. */
  List<String> listeners() throws IOException {
    Path proc = Path.of("/proc/" + process.pid());
    Set<String> open = new HashSet<>();
    for (File descriptor : proc.resolve("fd").toFile().listFiles()) {
      try {
        open.add(Files.readSymbolicLink(descriptor.toPath()).toString());
      } catch (NoSuchFileException e) {
        // It was closed meanwhile.
      }
    }
    List<String> sockets = new ArrayList<>();
    for (Path table : List.of(proc.resolve("net/tcp"), proc.resolve("net/tcp6"))) {
      if (Files.exists(table)) {
        sockets.addAll(Files.readAllLines(table));
      }
    }
    return sockets.stream()
        .map(line -> line.strip().split(" +", -1))
        .filter(socket -> socket[3].equals(LISTEN) && open.contains("socket:[" + socket[9] + "]"))
        .map(socket -> socket[1])
        .toList();
  }

  /** Stops it as a service manager would, and returns whether it ended by itself. */
  boolean stop() throws InterruptedException {
    if (process == null) {
      return true;
    }
    process.toHandle().destroy();
    boolean ended = process.waitFor(30, TimeUnit.SECONDS);
    process.destroyForcibly().waitFor();
    return ended;
  }

  private String console() throws IOException {
    return new String(Files.readAllBytes(home.resolve("console")), UTF_8)
        .replaceAll("\\e\\[[0-9;?]*[a-zA-Z]|\r", "");
  }

  private static String run(String... command) throws Exception {
    Process tool = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(tool.getInputStream().readAllBytes(), UTF_8);
    assertThat(tool.waitFor()).as(output).isZero();
    return output;
  }
}
