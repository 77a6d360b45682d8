package io.jshmem.itests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A process that a test starts, with a temporary folder of its own, and that cannot outlive the
 * test.
 */
final class Command implements AutoCloseable {
  static final Path CHECKOUT = Path.of(System.getProperty("checkout"));
  static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");
  static final Path LAUNCHER_JAR = CHECKOUT.resolve("launcher/target/lib/jshmem-launcher.jar");

  /** The test programs and their libraries, and nothing of jshmem. */
  static final String PROGRAMS =
      location(Command.class)
          + File.pathSeparator
          + location(org.assertj.core.api.Assertions.class)
          + File.pathSeparator
          + location(io.jshmem.testkit.CallHistory.class);

  /** With {@code -Dthorough}, more combinations run, and all JVMs have both of their compilers. */
  static final boolean THOROUGH = Boolean.getBoolean("thorough");

  /** The option for a job whose hot paths are to be optimized as a user's are. */
  static final String OPTIMIZED = "-J -XX:TieredStopAtLevel=4";

  /** In a short job on few cores, the optimizing compiler takes more time than all else. */
  static final String COMPILER = "-XX:TieredStopAtLevel=" + (THOROUGH ? 4 : 1);

  private static final Duration LIMIT = Duration.ofMinutes(THOROUGH ? 12 : 4);

  /** What a PE says if another is slow to start, as any may be on a busy machine. */
  private static final Pattern SLOW_JOIN =
      Pattern.compile(".*PE \\d+: has waited \\d+ s for PEs \\[.*] to join the job .*\n");

  /** How a process ended. */
  record Result(int status, String out, String err) {
    /** Returns the output of a run that must have been good, and silent otherwise. */
    String good() {
      assertThat(SLOW_JOIN.matcher(err).replaceAll(""))
          .as("standard error, after:%n%s", out)
          .isEmpty();
      assertThat(status).isZero();
      return out;
    }

    /** Returns the output of a run that must have been good, and may have told of its progress. */
    String succeeded() {
      failed(0);
      return out;
    }

    /** Returns what a run that must have ended with this status has said about it. */
    String failed(int expected) {
      assertThat(status).as("the status of:%n%s%s", out, err).isEqualTo(expected);
      return err;
    }
  }

  private final ProcessBuilder builder;
  private final Path scratch;
  private final Set<ProcessHandle> family = new HashSet<>();
  private Process process;

  Command(List<String> command) {
    scratch = unchecked(() -> Files.createTempDirectory("itest-"));
    builder =
        new ProcessBuilder(new ArrayList<>(command))
            .directory(CHECKOUT.toFile())
            .redirectOutput(scratch.resolve("out").toFile())
            .redirectError(scratch.resolve("err").toFile());
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("J?SHMEM_.*|.*JAVA.*_OPTIONS|CLASSPATH"));
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder
        .environment()
        .put("TMPDIR", unchecked(() -> Files.createDirectory(scratch.resolve("tmp"))).toString());
  }

  static <T> Stream<T> ifThoroughAlso(Stream<T> always, Stream<T> more) {
    return THOROUGH ? Stream.concat(always, more) : always;
  }

  static Command of(String... command) {
    return new Command(List.of(command));
  }

  static Command jshmem(String... arguments) {
    List<String> command = new ArrayList<>(List.of(arguments));
    if (!command.isEmpty() && List.of("run", "exec").contains(command.getFirst())) {
      command.addAll(1, List.of("-J", COMPILER));
    }
    command.addFirst(CHECKOUT.resolve("bin/jshmem").toString());
    return new Command(command);
  }

  /** Returns a job of a test program; the options are split at spaces. */
  static Command job(String options, Class<?> program, String... arguments) {
    return jshmem(
        Stream.of(
                new String[] {"run", "-cp", PROGRAMS},
                options.split(" +", -1),
                new String[] {program.getName()},
                arguments)
            .flatMap(Stream::of)
            .toArray(String[]::new));
  }

  /** Returns one PE of a test program on a plain class path, with no launcher. */
  static Command plain(List<String> parameters, Class<?> program, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                JAVA.toString(),
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                COMPILER,
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData"));
    parameters.forEach(parameter -> command.add("-Djshmem." + parameter));
    command.addAll(List.of("-cp", LAUNCHER_JAR + File.pathSeparator + PROGRAMS, program.getName()));
    command.addAll(List.of(arguments));
    Command plain = new Command(command);
    plain.builder.command().add(1, "-Djava.io.tmpdir=" + plain.scratch.resolve("tmp"));
    return plain;
  }

  /** Runs this command from a shell script, in which it is {@code "$@"}. */
  Command within(String... wrapper) {
    builder.command().addAll(0, List.of(wrapper));
    return this;
  }

  Command env(String name, String value) {
    builder.environment().put(name, value);
    return this;
  }

  Command input(String text) {
    builder.redirectInput(unchecked(() -> Files.writeString(scratch.resolve("in"), text)).toFile());
    return this;
  }

  Command start() {
    process = unchecked(builder::start);
    return this;
  }

  /** Writes a line to its input. */
  void say(String line) {
    unchecked(
        () -> {
          process.outputWriter().append(line).append('\n').flush();
          return line;
        });
  }

  void signal(String name) {
    of("sh", "-c", "kill -s " + name + " " + process.pid()).finish().good();
  }

  /** Kills the process alone, and waits until it has ended. */
  void kill() {
    process.toHandle().destroyForcibly();
    unchecked(process::waitFor);
  }

  /** Returns what it has written to its error output so far, or nothing once it is closed. */
  String errorOutput() {
    return Files.exists(scratch) ? read("err") : "";
  }

  ProcessHandle handle() {
    return process.toHandle();
  }

  /** Waits until the output has so many lines, and returns them. */
  List<String> awaitLines(int count) {
    await(
        () ->
            read("out").chars().filter(character -> character == '\n').count() >= count
                || !process.isAlive());
    process.descendants().forEach(family::add);
    assertThat(read("out").lines()).as(read("err")).hasSizeGreaterThanOrEqualTo(count);
    return read("out").lines().toList();
  }

  /** Waits until it has started so many JVMs. */
  void awaitChildren(int count) {
    await(
        () ->
            process
                    .children()
                    .filter(
                        child ->
                            child.info().commandLine().orElse("").matches(".*(Pe|Threads)Main.*"))
                    .count()
                >= count);
    process.descendants().forEach(family::add);
  }

  /** Waits until the error output has a text. */
  void awaitError(String text) {
    await(() -> read("err").contains(text) || !process.isAlive());
    assertThat(read("err")).contains(text);
  }

  /** Runs it to its end, and asserts that no process and no file of it is left. */
  Result finish() {
    return finish(LIMIT);
  }

  Result finish(Duration limit) {
    try (this) {
      if (process == null) {
        start();
      }
      assertThat(unchecked(() -> process.waitFor(limit)))
          .as("it ended in time, after:%n%s%s", read("out"), read("err"))
          .isTrue();
      await(() -> family.stream().noneMatch(Command::isRunning));
      assertThat(scratch.resolve("tmp"))
          .as("the temporary folder, after:%n%s", read("err"))
          .isEmptyDirectory();
      return new Result(process.exitValue(), read("out"), read("err"));
    }
  }

  @Override
  public void close() {
    if (process != null) {
      process.descendants().forEach(family::add);
      process.destroyForcibly();
      family.forEach(ProcessHandle::destroyForcibly);
    }
    io.jshmem.launcher.embed.Folders.delete(scratch);
  }

  static void await(BooleanSupplier condition) {
    long deadline = System.nanoTime() + LIMIT.toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(deadline - System.nanoTime()).as("the time left to wait").isPositive();
      LockSupport.parkNanos(10_000_000);
    }
  }

  static <T> T unchecked(Callable<T> action) {
    try {
      return action.call();
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  /** Skips a test on a user's machine that lacks something, and fails it in CI. */
  static void requireTool(String what, String... probe) {
    boolean works = Command.of(probe).within("sh", "-c", "\"$@\"", "-").finish().status() == 0;
    assertThat(works || System.getenv("CI") == null).as("CI has %s", what).isTrue();
    org.junit.jupiter.api.Assumptions.assumeTrue(works, "needs " + what);
  }

  static void requireUcx() {
    requireTool("UCX", "sh", "-c", "PATH=$PATH:/sbin ldconfig -p | grep libucp");
  }

  /** An orphan that has exited may stay a zombie, which has no command. */
  private static boolean isRunning(ProcessHandle handle) {
    return handle.isAlive() && handle.info().command().isPresent();
  }

  private String read(String name) {
    return new String(unchecked(() -> Files.readAllBytes(scratch.resolve(name))), UTF_8);
  }

  private static String location(Class<?> type) {
    return Path.of(
            unchecked(() -> type.getProtectionDomain().getCodeSource().getLocation().toURI()))
        .toString();
  }
}
