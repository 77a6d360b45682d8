package io.jshmem.itests.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The processes of a job of {@link ChaosProgram}s. */
final class ChaosJob {
  /**
   * It includes the start of a JVM, which takes a minute beside the other tests of a thorough run.
   */
  private static final Duration LONGEST_RECOVERY = Duration.ofMinutes(4);

  final HistoryChecker checker = new HistoryChecker();
  final List<PeProcess> all = new ArrayList<>();
  final boolean spansHosts;

  private final Path folder;

  /** Takes the host of each PE, and the options that all get. */
  ChaosJob(Path folder, List<String> hosts, List<String> options) throws IOException {
    this.folder = folder;
    this.spansHosts = !hosts.contains("-");
    for (int pe = 0; pe < hosts.size(); pe++) {
      all.add(new PeProcess(pe, hosts.get(pe), command(pe, hosts, options), checker, log(pe)));
    }
  }

  List<PeProcess> started() {
    return all.stream().filter(PeProcess::isStarted).toList();
  }

  Set<Member> members() {
    return all.stream().map(PeProcess::member).collect(Collectors.toSet());
  }

  /** Starts those that were killed, and waits until all work together again. */
  void recover() throws IOException, InterruptedException {
    for (PeProcess pe : all) {
      if (!pe.isStarted()) {
        pe.start();
      }
    }
    List<HistoryChecker.Doubt> doubts = checker.takeDoubts();
    awaitWork(all, "[]"::equals);
    // Each has changed names since, so none of these can have been expelled before.
    checker.settle(doubts, members());
    checker.requireClean();
  }

  /** Waits until some PEs have done all their tasks anew, with a list of failed PEs that fits. */
  void awaitWork(List<PeProcess> workers, Predicate<String> failed) throws InterruptedException {
    awaitWork(workers, workers.size(), failed);
  }

  /** Waits until so many of those PEs have. */
  void awaitWork(List<PeProcess> workers, int enough, Predicate<String> failed)
      throws InterruptedException {
    Instant limit = Instant.now().plus(LONGEST_RECOVERY);
    List<BooleanSupplier> working = workers.stream().map(pe -> pe.worksWithout(failed)).toList();
    do {
      Thread.sleep(20);
      checker.requireClean();
      all.forEach(PeProcess::requireRunning);
      assertThat(Instant.now()).as("the job hangs").isBefore(limit);
    } while (working.stream().filter(BooleanSupplier::getAsBoolean).count() < enough);
  }

  /** Prints the end of each PE's log, with the stacks of its threads. */
  void showLogs() throws IOException, InterruptedException {
    for (PeProcess pe : started()) {
      pe.askStacks();
    }
    Thread.sleep(1000);
    for (PeProcess pe : all) {
      String log = Files.readString(log(pe.number));
      System.err.println(
          "PE " + pe.number + " has logged:\n" + log.substring(Math.max(0, log.length() - 60_000)));
    }
  }

  private Path log(int pe) {
    return folder.resolve(pe + ".log");
  }

  private List<String> command(int pe, List<String> hosts, List<String> options)
      throws IOException {
    Ports ports = new Ports(pe);
    List<String> command = new ArrayList<>();
    if (spansHosts) {
      command.addAll(Network.enter(hosts.get(pe)));
      command.addAll(List.of("env", "UCX_TCP_PORT_RANGE=" + ports.ucx()));
    }
    command.addAll(
        List.of(
            ProcessHandle.current().info().command().orElseThrow(),
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-Xmn32m",
            "-XX:ErrorFile=" + folder.resolve("crash-%p.log"),
            "-Djava.io.tmpdir=" + folder,
            "-Dobserver=" + folder.resolve("observer"),
            "-Djshmem.job.name=" + folder.getFileName(),
            // Only so that the file goes with the folder, as the PEs end by being killed.
            "-Djshmem.bootstrap.local.directory=" + folder,
            "-Djshmem.job.on-failure=continue",
            "-Djshmem.job.pe=" + pe,
            "-Djshmem.job.size=" + hosts.size(),
            "-Djshmem.memheap.path=" + folder.resolve("store")));
    if (spansHosts) {
      command.add("-Djshmem.spml.tcp.ports=" + ports.tcp());
      command.add("-Djshmem.consensus.raft.ports=" + ports.log());
    }
    command.addAll(options);
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), ChaosProgram.class.getName()));
    return command;
  }
}
