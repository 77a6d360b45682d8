package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.programs.Swaps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Components change under jobs that notice nothing. */
final class SwapIT {
  @TempDir Path folder;

  /**
   * The code is optimized, as a user's is. In a thorough run these are 1,000 swaps, with those of
   * {@link #swapsInFreshJvmsKeepEveryCountExact}.
   */
  @Test
  void manySwapsKeepEveryCountExact() {
    int swaps = Command.THOROUGH ? 800 : 100;
    assertThat(storm("-n 4 " + Command.OPTIMIZED, 1, swaps, "spml", "shm,tcp"))
        .isEqualTo("exact after " + swaps + " swaps\n");
  }

  /** Interpreted code races in other ways than compiled code. */
  @ParameterizedTest
  @MethodSource("seeds")
  void swapsInFreshJvmsKeepEveryCountExact(int seed) {
    String options =
        "-n 4 "
            + (seed % 4 == 0 ? "-p atomic=basic -p lock=ticket" : seed % 4 == 1 ? "--threads" : "");
    assertThat(storm(options, seed, 25, "spml", "shm,tcp,delayed"))
        .isEqualTo("exact after 25 swaps\n");
  }

  @Test
  void rdmaIsSwappedInEveryDirection() {
    Command.requireUcx();
    assertThat(storm("-n 3", 10, 30, "spml", "shm,tcp,rdma")).isEqualTo("exact after 30 swaps\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"shm", "tcp"})
  void swappableAtomicsChangeUnderLoad(String transport) {
    assertThat(
            storm(
                "-n 3 -p atomic.swappable=true -p spml=" + transport,
                11,
                30,
                "atomic",
                "hardware,basic"))
        .isEqualTo("exact after 30 swaps\n");
  }

  @Test
  void pesThatAskAtOnceAgree() {
    assertThat(Command.job("-n 4", Swaps.class, "all-at-once").finish().good())
        .isEqualTo("agreed\n");
  }

  @Test
  void theMemoryOfPesThatHaveLeftStaysInReach() {
    assertThat(Command.job("-n 4", Swaps.class, "after-leaving").finish().good())
        .isEqualTo("read\nread\n");
  }

  @Test
  void aSavedConfigFileMovesTheJobAndABadOneChangesNothing() throws IOException {
    Path config = Files.writeString(folder.resolve("job.cfg"), "spml = shm\n");
    Path end = folder.resolve("end");
    try (Command job =
        Command.job("-n 2 --config " + config, Swaps.class, "follow", end.toString()).start()) {
      job.awaitLines(1);
      Files.writeString(config, "\uFEFFSPML : Tcp \r\n");
      job.awaitLines(2);
      Files.writeString(config, "spml = sh");
      job.awaitError("job.cfg:1: bad value 'sh' for spml");
      assertThat(job.awaitLines(2)).containsExactly("shm", "tcp");
      Files.move(
          Files.writeString(folder.resolve("job.new"), "spml.tcp.priority = 1\n"),
          config,
          StandardCopyOption.REPLACE_EXISTING);
      job.awaitLines(3);
      Files.writeString(config, "spml.tcp.priority = 99\n");
      job.awaitLines(4);
      Files.createFile(end);
      Command.Result result = job.finish();
      assertThat(result.status()).as(result.err()).isZero();
      assertThat(result.out()).isEqualTo("shm\ntcp\nshm\ntcp\n");
    }
  }

  @Test
  void aBrokenRouteFailsOverWithEveryCountExact() {

    String[] ownNetwork = {
      "unshare", "--map-root-user", "--net", "sh", "-c", "ip link set lo up  && exec \"$@\"", "-"
    };
    Command.requireTool(
        "network namespaces",
        Stream.concat(Stream.of(ownNetwork), Stream.of("true")).toArray(String[]::new));
    Command.Result result =
        Command.job(
                "-n 3 -p spml.tcp.priority=99 -p spml.tcp.timeout=2s", Swaps.class, "breaks", "tcp")
            .within(ownNetwork)
            .finish();
    assertThat(result.failed(0))
        .contains("PE 0: the route to PE 1 over tcp broke; it now goes over shm");
    assertThat(result.out()).isEqualTo("exact after the failover\n");
  }

  @Test
  void aPausedNeighbourLosesNoRoute() throws Exception {
    Path end = folder.resolve("end");
    try (Command job =
        Command.job(
                "-n 2 -p spml=tcp -p spml.tcp.timeout=500ms", Swaps.class, "follow", end.toString())
            .start()) {
      job.awaitLines(1);
      String pid = Long.toString(job.handle().children().findFirst().orElseThrow().pid());
      Command.of("sh", "-c", "kill -STOP $0 && sleep 4 && kill -CONT $0", pid).finish().good();
      Files.createFile(end);
      assertThat(job.finish().good()).isEqualTo("tcp\n");
    }
  }

  static IntStream seeds() {
    return IntStream.rangeClosed(4, Command.THOROUGH ? 11 : 4);
  }

  private static String storm(
      String options, int seed, int swaps, String framework, String choices) {
    return Command.job(
            "-p component.path=itests/delayed/target " + options.strip(),
            Swaps.class,
            "storm",
            "" + seed,
            "" + swaps,
            framework,
            choices)
        .env("UCX_TLS", "tcp")
        .env("UCX_NET_DEVICES", "lo")
        .finish()
        .good();
  }
}
