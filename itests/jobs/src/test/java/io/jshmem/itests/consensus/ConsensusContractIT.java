package io.jshmem.itests.consensus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.consensus.fixed.FixedComponent;
import io.jshmem.consensus.host.HostComponent;
import io.jshmem.consensus.raft.RaftComponent;
import io.jshmem.spi.Consensus;
import io.jshmem.spi.ConsensusComponent;
import io.jshmem.spi.ConsensusComponent.FaultModel;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The contract of the consensus framework. One thread polls the ends of three PEs in turn. */
@Timeout(60)
final class ConsensusContractIT {
  private static final int PES = 3;
  private static final Duration REPEAT = Duration.ofMillis(100);

  private record End(Consensus log, ListMachine machine) {}

  @TempDir Path folder;
  private final MemoryChannels channels = new MemoryChannels(PES);

  /** The ends that are polled. */
  private final SortedMap<Integer, End> running = new TreeMap<>();

  private final Set<Consensus> open = new HashSet<>();

  static Stream<Named<ConsensusComponent>> components() {
    return Stream.of(new FixedComponent(), new HostComponent(), new RaftComponent())
        .map(component -> Named.of(component.name(), component));
  }

  static Stream<Named<ConsensusComponent>> survivors() {
    return components().filter(named -> named.getPayload().faultModel() != FaultModel.NONE);
  }

  @AfterEach
  void closeAll() {
    open.forEach(Consensus::close);
    open.clear();
  }

  @ParameterizedTest
  @MethodSource("components")
  void allApplyEveryRepeatedProposalInOneOrder(ConsensusComponent component) throws Exception {
    found(component);
    commitFromAll("first", 50);
    commit(Map.of(1, List.of("large " + "x".repeat(300_000))));
    commitFromAll("second", 5);
  }

  @ParameterizedTest
  @MethodSource("components")
  void aPausedPeHoldsNobodyUpAndCatchesUp(ConsensusComponent component) throws Exception {
    found(component);
    commitFromAll("before", 1);
    End paused = end(2);
    running.remove(2);
    commitFromAll("meanwhile", 20);
    running.put(2, paused);
    commitFromAll("after", 1);
  }

  @ParameterizedTest
  @MethodSource("components")
  void pesLeaveOneByOneAndTheLastGoesOn(ConsensusComponent component) throws Exception {
    found(component);
    for (int pe = 0; pe < PES; pe++) {
      commitFromAll("before " + pe + " leaves", 3);
      if (pe < PES - 1) {
        leave(pe);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("components")
  void aPeThatSleptThroughAChangeOfLeaderGetsAllInOrder(ConsensusComponent component)
      throws Exception {
    found(component);
    commitFromAll("before", 1);
    End paused = end(2);
    running.remove(2);
    commitFromAll("under the first", 3);
    // A majority of the two that remain includes the paused one.
    if (component.faultModel() == FaultModel.PARTITION) {
      running.put(2, paused);
    }
    leave(0);
    commitFromAll("under the second", 3);
    running.put(2, paused);
    commitFromAll("after", 1);
  }

  @ParameterizedTest
  @MethodSource("survivors")
  void theOthersOutliveACrashAndAJoinerGetsTheState(ConsensusComponent component) throws Exception {
    found(component);
    commitFromAll("before", 5);
    List<String> contacts = running.values().stream().map(end -> end.log.address()).toList();
    running.remove(0);
    commit(Map.of(1, List.of("remove 0")));
    commitFromAll("without", 5);

    End joiner = new End(component.join(context(0), contacts), new ListMachine());
    open.add(joiner.log);
    assertThat(joiner.log.address()).isNotIn(contacts);
    joiner.log.start(joiner.machine);
    running.put(0, joiner);
    pollUntil(() -> joiner.machine.index() >= 0);
    commit(Map.of(0, List.of("add 0 1 " + joiner.log.address())));
    commitFromAll("with", 5);
  }

  @ParameterizedTest
  @MethodSource("components")
  void nothingIsLeftAfterClose(ConsensusComponent component) throws Exception {
    Set<Thread> threads = Thread.getAllStackTraces().keySet();
    Set<String> descriptors = socketsAndFiles();
    found(component);
    commitFromAll("some", 5);
    closeAll();
    assertThat(folder).isEmptyDirectory();
    assertThat(socketsAndFiles()).isSubsetOf(descriptors);
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> thread.getName().startsWith("jshmem"))
        .isSubsetOf(threads);
    assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain(folder.toString());
  }

  private void found(ConsensusComponent component) {
    List<Consensus> logs =
        IntStream.range(0, PES).mapToObj(pe -> component.create(context(pe))).toList();
    open.addAll(logs);
    List<String> addresses = logs.stream().map(Consensus::address).toList();
    assertThat(addresses).doesNotHaveDuplicates();
    for (int pe = 0; pe < PES; pe++) {
      End end = new End(logs.get(pe), ListMachine.founded(addresses));
      end.log.start(end.machine);
      running.put(pe, end);
    }
  }

  private void leave(int pe) throws InterruptedException {
    commit(Map.of(pe, List.of("remove " + pe)));
    Consensus log = end(pe).log;
    pollUntil(log::handOver);
    running.remove(pe);
    open.remove(log);
    log.close();
    channels.close(pe);
  }

  private void commitFromAll(String label, int each) throws InterruptedException {
    Map<Integer, List<String>> proposals = new TreeMap<>();
    for (int pe : running.keySet()) {
      proposals.put(
          pe, IntStream.range(0, each).mapToObj(i -> label + ": " + pe + "/" + i).toList());
    }
    commit(proposals);
  }

  /** Has PEs repeat their proposals until all have applied them, and compares the orders. */
  private void commit(Map<Integer, List<String>> proposals) throws InterruptedException {
    List<String> all = proposals.values().stream().flatMap(List::stream).toList();
    BooleanSupplier isDone =
        () -> running.values().stream().allMatch(end -> end.machine.commands.containsAll(all));
    for (int attempt = 1; !isDone.getAsBoolean(); attempt++) {
      proposals.forEach(
          (pe, commands) ->
              commands.stream()
                  .filter(command -> !end(pe).machine.commands.contains(command))
                  .forEach(command -> end(pe).log.propose(command.getBytes(UTF_8))));
      long repeatAt = System.nanoTime() + attempt * REPEAT.toNanos();
      pollUntil(() -> isDone.getAsBoolean() || System.nanoTime() - repeatAt > 0);
    }
    List<String> first = end(running.firstKey()).machine.commands;
    assertThat(running.values()).allMatch(end -> end.machine.commands.equals(first));
  }

  private void pollUntil(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      running.values().forEach(end -> end.log.poll());
      Thread.sleep(1);
    }
  }

  private End end(int pe) {
    return requireNonNull(running.get(pe));
  }

  private TestContext context(int pe) {
    return new TestContext(pe, PES, folder, channels.of(pe));
  }

  private Set<String> socketsAndFiles() {
    Set<String> targets = new HashSet<>();
    for (File descriptor : requireNonNull(new File("/proc/self/fd").listFiles())) {
      try {
        targets.add(Files.readSymbolicLink(descriptor.toPath()).toString());
      } catch (IOException closedMeanwhile) {
        // The listing's own.
      }
    }
    targets.removeIf(target -> !target.startsWith("socket:") && !target.startsWith(folder + "/"));
    return targets;
  }
}
