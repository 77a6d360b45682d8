package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.chaos.Chaos;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs {@link Chaos}: briefly, and with {@code -Dthorough} for hundreds of faults. There {@code
 * -Dchaos.faults} sets how many each run has, and {@code -Dchaos.seed} which.
 */
final class ChaosIT {
  private static final String SOAK =
      "seed=" + Long.getLong("chaos.seed", 2) + " faults=" + Integer.getInteger("chaos.faults", 40);

  /** Far more than a fault takes. The driver itself notices a hang. */
  private static final Duration SOAK_LIMIT =
      Duration.ofMinutes(5L + Integer.getInteger("chaos.faults", 40));

  @TempDir Path folder;

  @Test
  void theLedgerSurvivesOnOneHost() {
    assertThat(onOneHost("seed=1 faults=1").finish().succeeded()).contains("survived");
  }

  @Test
  void theLedgerSurvivesOneWayAndPartialCutsOverTcp() {
    assertThat(acrossHosts("tcp", "seed=1 faults=2 kinds=ONE_WAY|CUT").finish().succeeded())
        .contains("ONE_WAY=1, CUT=1");
  }

  @Tag("thorough")
  @Test
  void theLedgerSurvivesAOneWayCutOverRdma() {
    assertThat(acrossHosts("rdma", "seed=1 faults=1 kinds=ONE_WAY_CUT").finish().succeeded())
        .contains("ONE_WAY_CUT=1");
  }

  @ParameterizedTest
  @MethodSource("plantedFaults")
  void aPlantedFaultIsCaught(String planted) {
    assertThat(onOneHost("seed=1 faults=20 kinds=KILL planted=" + planted).finish().failed(1))
        .contains("the findings");
  }

  @Tag("thorough")
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  @ParameterizedTest
  @ValueSource(strings = {"jshmem.lock=queue", "jshmem.lock=ticket", "jshmem.atomic=basic"})
  void manyFaultsOnOneHost(String component) {
    assertThat(onOneHost(SOAK + " " + component).finish(SOAK_LIMIT).succeeded())
        .contains("survived");
  }

  @Tag("thorough")
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  @ParameterizedTest
  @ValueSource(strings = {"tcp", "rdma"})
  void manyFaultsAcrossHosts(String network) {
    assertThat(acrossHosts(network, SOAK).finish(SOAK_LIMIT).succeeded()).contains("survived");
  }

  @Tag("thorough")
  @Timeout(value = 60, unit = TimeUnit.MINUTES)
  @Test
  void halfAnHourAcrossHostsLeavesUsageFlat() {
    assertThat(
            acrossHosts("tcp", "seed=3 faults=40 minutes=30 spared=1")
                .finish(Duration.ofMinutes(55))
                .succeeded())
        .contains("survived");
  }

  static Stream<String> plantedFaults() {
    return Command.ifThoroughAlso(Stream.of("no-lock"), Stream.of("lost-store"));
  }

  private Command onOneHost(String properties) {
    return chaos("- - - -", "shm tcp", properties);
  }

  /** Here rdma is UCX's own tcp. */
  private Command acrossHosts(String network, String properties) {
    if (network.equals("rdma")) {
      Command.requireUcx();
    }
    return Cluster.withFaults(
            "a b c",
            chaos(
                "a a b c",
                "shm," + network + " " + network,
                properties
                    + " jshmem.bootstrap.hazelcast.members=a,b,c jshmem.spml=shm,"
                    + network))
        .env("UCX_TLS", "tcp");
  }

  private Command chaos(String hosts, String transports, String properties) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Command.JAVA.toString(),
                Command.COMPILER,
                "-XX:-UsePerfData",
                "-Dhosts=" + hosts,
                "-Dtransports=" + transports));
    Stream.of(properties.split(" ", -1)).forEach(property -> command.add("-D" + property));
    command.addAll(
        List.of(
            "-cp",
            Command.LAUNCHER_JAR + File.pathSeparator + Command.PROGRAMS,
            Chaos.class.getName(),
            folder.toString()));
    return new Command(command);
  }
}
