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

/** Runs {@link Chaos}: briefly, and with {@code -Dthorough} for over 200 faults and a soak. */
final class ChaosIT {
  @TempDir Path folder;

  @Test
  void theLedgerSurvivesOnOneHost() {
    assertThat(onOneHost("seed=1 faults=1").finish().succeeded()).contains("survived");
  }

  @Test
  void theLedgerSurvivesAPartitionAndAKillAcrossHosts() {
    assertThat(acrossHosts("seed=1 faults=2 kinds=PARTITION|KILL").finish().succeeded())
        .contains("PARTITION=1");
  }

  @ParameterizedTest
  @MethodSource("plantedFaults")
  void aPlantedFaultIsCaught(String planted) {
    assertThat(onOneHost("seed=1 faults=20 kinds=KILL planted=" + planted).finish().failed(1))
        .contains("the findings");
  }

  @Tag("thorough")
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  @ParameterizedTest
  @ValueSource(strings = {"jshmem.lock=queue", "jshmem.lock=ticket", "jshmem.atomic=basic"})
  void manyFaultsOnOneHost(String component) {
    assertThat(
            onOneHost("seed=2 faults=40 " + component).finish(Duration.ofMinutes(25)).succeeded())
        .contains("survived");
  }

  @Tag("thorough")
  @Timeout(value = 60, unit = TimeUnit.MINUTES)
  @Test
  void halfAnHourAcrossHostsLeavesUsageFlat() {
    assertThat(
            acrossHosts("seed=3 faults=120 minutes=30 spared=1")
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

  private Command acrossHosts(String properties) {
    return Cluster.beside(
            "a b c",
            chaos(
                "a a b c",
                "shm,tcp tcp",
                properties
                    + " jshmem.bootstrap.hazelcast.members=a,b,c jshmem.job.failure-timeout=4s"))
        .env("CLUSTER_KEEP_ROOT", "1")
        .env("JSHMEM_JOB_SECRET", "chaos");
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
