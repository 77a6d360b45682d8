package io.jshmem.itests.jakarta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarFile;

/** A Payara Micro process on loopback, whose files are all in one folder. */
final class Server {
  final Output log;
  final Path temporary;

  private final Path folder;
  private final int port = Loopback.freePorts()[0];
  private final Process process;

  Server(Path folder, Map<String, String> environment) throws IOException {
    this.folder = folder;
    temporary = Files.createDirectory(folder.resolve("tmp"));
    Path loopback =
        Files.writeString(
            folder.resolve("loopback"),
            "set configs.config.server-config.network-config.network-listeners"
                + ".network-listener.http-listener.address=127.0.0.1\n");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin/java").toString());
    command.addAll(List.of(Example.QUICK_START.split(" ", -1)));
    // Started side by side, Payara's services now and then deadlock in HK2's locks.
    command.add("-Dorg.glassfish.startupThreadPolicy=USE_NO_THREADS");
    command.addAll(optionsOfManifest());
    command.addAll(
        List.of(
            "@" + Example.JVM_OPTIONS,
            // What only a cache holds softly is no leak.
            "-XX:SoftRefLRUPolicyMSPerMB=0",
            "-Xms512m",
            "-Djava.io.tmpdir=" + temporary,
            "-Djshmem.memheap.directory=" + temporary,
            "-cp",
            Example.PAYARA + ":" + mainClassAlone(),
            ServerMain.class.getName(),
            "--nohazelcast",
            "--disablephonehome",
            "--prebootcommandfile",
            loopback.toString(),
            "--port",
            Integer.toString(port)));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(environment);
    process = builder.start();
    log = new Output(process);
  }

  long pid() {
    return process.pid();
  }

  void deploy(String name, String... settings) throws IOException, InterruptedException {
    Path war = folder.resolve(name + ".war");
    ProbeWar.write(war, settings);
    order("deploy " + war);
  }

  void undeploy(String name) throws IOException, InterruptedException {
    order("undeploy " + name);
  }

  String get(String path) throws IOException, InterruptedException {
    return Loopback.get(port, path).body();
  }

  /** Collects garbage, and returns a line for each class with the number of its objects. */
  List<String> histogram() throws IOException, InterruptedException {
    Path file = folder.resolve("histogram");
    order("histogram " + file);
    return Files.readAllLines(file);
  }

  void stop() throws IOException, InterruptedException {
    try {
      process.getOutputStream().close();
      assertThat(process.waitFor(Duration.ofSeconds(30))).as("the server has ended").isTrue();
    } finally {
      process.destroyForcibly().waitFor();
    }
  }

  private void order(String order) throws IOException, InterruptedException {
    int mark = log.mark();
    process.getOutputStream().write((order + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
    log.await(mark, ServerMain.DONE + order);
  }

  /** The probe lies beside it, and must come from its WAR and not from the server's class path. */
  private Path mainClassAlone() throws IOException {
    String name = ServerMain.class.getName().replace('.', '/') + ".class";
    Path classes = folder.resolve("classes");
    Files.createDirectories(classes.resolve(name).getParent());
    Files.copy(ProbeWar.TEST_CLASSES.resolve(name), classes.resolve(name));
    return classes;
  }

  /** What {@code java -jar} would do by itself. */
  private static List<String> optionsOfManifest() throws IOException {
    List<String> options = new ArrayList<>();
    try (JarFile jar = new JarFile(Example.PAYARA.toFile())) {
      Attributes manifest = jar.getManifest().getMainAttributes();
      for (String option : List.of("add-opens", "add-exports")) {
        for (String target : manifest.getValue(option).split(" ", -1)) {
          options.add("--" + option + "=" + target + "=ALL-UNNAMED");
        }
      }
    }
    return options;
  }
}
