package io.jshmem.itests;

import static io.jshmem.itests.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The life of a job of two Karaf servers. They are slow to start, so the tests share them. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class KarafIT {
  private static final String CONFIG = "etc/io.jshmem.cfg";

  /** Not the example's own, which may be running on this host. */
  private static final String JOB = "tickets-" + UUID.randomUUID();

  @TempDir static Path folder;

  /** Starts without jshmem, and so becomes PE 1. */
  private static Karaf plain;

  /** PE 0, which boots as the example does. Its console's user is no administrator. */
  private static Karaf example;

  @BeforeAll
  static void start() throws Exception {
    plain = new Karaf(folder.resolve("plain"));
    example = new Karaf(folder.resolve("example"));
    plain.edit("etc/org.apache.karaf.features.cfg", text -> text.replace("tickets, ", ""));
    example.append("etc/system.properties", "karaf.local.roles = viewer");
    for (Karaf server : List.of(plain, example)) {
      server.append(CONFIG, "job.name = " + JOB);
      server.start();
    }
    for (Karaf server : List.of(plain, example)) {
      eventually(() -> assertThat(server.log()).contains("| Done."));
    }
  }

  @AfterAll
  static void stop() throws InterruptedException {
    assertThat(List.of(plain.stop(), example.stop())).containsOnly(true);
  }

  @Test
  @Order(1)
  void theFirstServerServesAlone() throws Exception {
    eventually(() -> assertThat(example.shell("tickets:report")).startsWith("0 requests"));
    assertThat(example.shell("tickets:sell 7")).isEqualTo("PE 0 sold 7");
  }

  @Test
  @Order(2)
  void installingTheFeaturesJoinsTheJobAndActivatesTheUsersComponent() throws Exception {
    assertThat(plain.shell("feature:install tickets")).doesNotContain("Error");
    for (Karaf server : List.of(plain, example)) {
      eventually(() -> assertThat(server.shell("tickets:report")).startsWith("7 requests"));
      assertThat(server.listeners()).isEmpty();
    }
    assertThat(plain.shell("jshmem:ps")).endsWith(JOB + "  PE 1 of 32");
    assertThat(example.shell("jshmem:ps")).endsWith(JOB + "  PE 0 of 32");
    assertThat(example.log()).contains("joined the job " + JOB + " as PE 0 of 32");
  }

  @Test
  @Order(3)
  void bothServersCountExactlyWithACounterAMapAndALock() throws Exception {
    try (var threads = Executors.newSingleThreadExecutor()) {
      Future<String> other = threads.submit(() -> example.shell("tickets:sell 6000"));
      assertThat(sold(plain.shell("tickets:sell 6000")) + sold(other.get())).isEqualTo(10_000 - 7);
    }
    assertThat(plain.shell("tickets:report"))
        .isEqualTo("12007 requests, 10000 of 10000 seats sold");
  }

  @Test
  @Order(4)
  void editingTheFilesSwapsTheTransport() throws Exception {
    example.append(CONFIG, "spml = tcp");
    eventually(() -> assertThat(plain.shell("jshmem:top")).contains("tcp to PE 0", "tcp to PE 1"));
    // The other server still runs shm, which now carries nothing.
    assertThat(plain.shell("jshmem:top")).doesNotContain("spml=shm");
    plain.append(CONFIG, "spml = tcp");
    assertThat(example.shell("tickets:sell 5")).isEqualTo("PE 0 sold 0");
    assertThat(example.shell("tickets:report")).startsWith("12012 requests");
    String loopback = "0100007F:";
    assertThat(plain.listeners()).isNotEmpty().allMatch(address -> address.contains(loopback));
  }

  @Test
  @Order(5)
  void onlyAnAdministratorMaySet() throws Exception {
    assertThat(example.shell("jshmem:set 'spml=shm'")).containsAnyOf("not found", "credentials");
    assertThat(example.shell("jshmem:evict 9")).containsAnyOf("not found", "credentials");
    assertThat(example.shell("bundle:stop io.jshmem.runtime"))
        .containsAnyOf("not found", "credentials");
    assertThat(example.shell("jshmem:top --json")).doesNotContain("\"spml\":\"shm\"");
    assertThat(plain.shell("jshmem:set 'spml=shm'")).isEmpty();
    assertThat(example.shell("jshmem:top --json"))
        .contains("\"spml\":\"shm\"")
        .doesNotContain("\"spml\":\"tcp\"");
  }

  @Test
  @Order(6)
  void uninstallingLeavesNoThreadAndNoClassLoader() throws Exception {
    assertThat(plain.jcmd("VM.classes")).contains("io.jshmem.runtime.", "net.openhft.");
    assertThat(plain.shell("feature:uninstall tickets")).doesNotContain("Error");
    assertThat(plain.jcmd("Thread.print")).doesNotContain("\"jshmem");
    eventually(
        () -> {
          plain.jcmd("GC.run");
          assertThat(plain.jcmd("VM.classes").lines())
              .noneMatch(line -> line.matches(".*(io\\.jshmem\\.(?!karaf)|net\\.openhft\\.).*"));
        });
    assertThat(plain.log()).doesNotContain("| ERROR |");
    assertThat(example.shell("tickets:report"))
        .isEqualTo("12012 requests, 10000 of 10000 seats sold");
  }

  @Test
  @Order(7)
  void theOtherFeaturesInstallAndHazelcastRuns() throws Exception {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String added =
          """

          job.name = far
          job.size = 1
          job.secret = secret
          bootstrap = hazelcast
          bootstrap.hazelcast.members = 127.0.0.1:%d"""
              .formatted(free.getLocalPort());
      plain.edit(CONFIG, text -> text + "\n" + added);
    }
    assertThat(plain.shell("feature:install jshmem-rdma jshmem-hazelcast")).doesNotContain("Error");
    eventually(() -> assertThat(plain.shell("jshmem:ps")).endsWith("far  PE 0 of 1"));
    assertThat(plain.shell("bundle:list -s | grep spml.rdma")).contains("Active");
  }

  private static int sold(String answer) {
    assertThat(answer).matches("PE . sold \\d+");
    return Integer.parseInt(answer.substring(answer.lastIndexOf(' ') + 1));
  }
}
