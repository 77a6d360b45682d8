package io.jshmem.itests.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** One PE through all its processes. */
final class PeProcess {
  final int number;
  final String host;

  private final List<String> command;
  private final HistoryChecker checker;
  private final Path log;
  private final List<Usage> usages = new CopyOnWriteArrayList<>();
  private final AtomicInteger rounds = new AtomicInteger();
  private volatile String failed = "";
  private volatile Member member;
  private Process process;
  private Thread reader;

  PeProcess(int number, String host, List<String> command, HistoryChecker checker, Path log) {
    this.number = number;
    this.host = host;
    this.command = command;
    this.checker = checker;
    this.log = log;
  }

  void start() throws IOException {
    Process next =
        new ProcessBuilder(command)
            .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .start();
    process = next;
    reader =
        Thread.ofPlatform().daemon().start(() -> next.inputReader().lines().forEach(this::read));
  }

  void kill() throws InterruptedException {
    // Through the handle, which leaves its last lines in the pipe.
    process.toHandle().destroyForcibly();
    process.waitFor();
    reader.join();
    process = null;
  }

  boolean isStarted() {
    return process != null;
  }

  void requireRunning() {
    assertThat(process == null || process.isAlive()).as("PE %d is running", number).isTrue();
  }

  /** Returns the incarnation that has last joined. */
  Member member() {
    return member;
  }

  void signal(String name) throws IOException, InterruptedException {
    String script = "kill -s " + name + " " + process.pid();
    assertThat(new ProcessBuilder("sh", "-c", script).inheritIO().start().waitFor()).isZero();
  }

  void askStacks() throws IOException, InterruptedException {
    if (process.isAlive()) {
      signal("QUIT");
    }
  }

  /** Returns a test of whether it has done all its tasks anew since now, with those PEs failed. */
  BooleanSupplier worksWithout(Predicate<String> expected) {
    int before = rounds.get();
    return () -> rounds.get() > before + 1 && expected.test(failed);
  }

  void askUsage() throws IOException {
    process.outputWriter().append("usage\n").flush();
  }

  List<Usage> usages() {
    return usages;
  }

  @Override
  public String toString() {
    return "PE " + number;
  }

  private void read(String line) {
    String[] words = line.split(" ", 2);
    switch (words[0]) {
      case "transfer" -> {
        String[] fields = words[1].split(" ", -1);
        checker.transfer(fields[0], Long.parseLong(fields[1]), Long.parseLong(fields[2]));
      }
      case "call", "result", "settled" -> checker.calls.read(number, line.split(" ", -1));
      case "round" -> {
        failed = words[1];
        rounds.incrementAndGet();
      }
      case "joined" -> member = Member.decode(Integer.parseInt(words[1]));
      case "doubt" -> checker.doubt(words[1]);
      case "usage" -> usages.add(Usage.parse(words[1]));
      case "wrong" -> checker.find("on PE " + number + ", " + words[1]);
      default -> System.err.println(number + ": " + line);
    }
  }
}
