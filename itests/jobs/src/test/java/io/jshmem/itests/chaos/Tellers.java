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

/** The processes of a job of {@link Teller}s. */
final class Tellers {
  private static final Duration LONGEST_RECOVERY = Duration.ofSeconds(100);

  final Auditor auditor = new Auditor();
  final List<Victim> all = new ArrayList<>();
  final boolean spansHosts;

  private final Path folder;

  /** Takes the host of each PE, and the options that all get. */
  Tellers(Path folder, List<String> hosts, List<String> options) throws IOException {
    this.folder = folder;
    this.spansHosts = !hosts.contains("-");
    for (int pe = 0; pe < hosts.size(); pe++) {
      all.add(new Victim(pe, hosts.get(pe), command(pe, hosts, options), auditor, log(pe)));
    }
  }

  List<Victim> started() {
    return all.stream().filter(Victim::isStarted).toList();
  }

  Set<Member> members() {
    return all.stream().map(Victim::member).collect(Collectors.toSet());
  }

  /** Starts those that were killed, and waits until all work together again. */
  void recover() throws IOException, InterruptedException {
    for (Victim pe : all) {
      if (!pe.isStarted()) {
        pe.start();
      }
    }
    List<Auditor.Doubt> doubts = auditor.takeDoubts();
    awaitWork(all, "[]"::equals);
    // Each has changed names since, so none of these can have been expelled before.
    auditor.settle(doubts, members());
    auditor.requireClean();
  }

  /** Waits until some PEs have done all their tasks anew, with a list of failed PEs that fits. */
  void awaitWork(List<Victim> workers, Predicate<String> failed) throws InterruptedException {
    Instant limit = Instant.now().plus(LONGEST_RECOVERY);
    List<BooleanSupplier> working = workers.stream().map(pe -> pe.worksWithout(failed)).toList();
    do {
      Thread.sleep(20);
      auditor.requireClean();
      all.forEach(Victim::requireRunning);
      assertThat(Instant.now()).as("the job hangs").isBefore(limit);
    } while (!working.stream().allMatch(BooleanSupplier::getAsBoolean));
  }

  /** Prints the end of each PE's log, with the stacks of its threads. */
  void showLogs() throws IOException, InterruptedException {
    for (Victim pe : started()) {
      pe.askStacks();
    }
    Thread.sleep(1000);
    for (Victim pe : all) {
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
            "-Dwitness=" + folder.resolve("witness"),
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
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Teller.class.getName()));
    return command;
  }
}
