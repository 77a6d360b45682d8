package io.jshmem.bootstrap.hazelcast;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.jshmem.spi.Rendezvous;
import java.io.IOException;
import java.io.Serializable;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The component on real members and clients, all on loopback. */
@Timeout(240)
final class HazelcastComponentTest {
  private static final AtomicBoolean DESERIALIZED = new AtomicBoolean();

  private final HazelcastComponent component = new HazelcastComponent();

  @AfterEach
  void nothingOfHazelcastStillRuns() {
    assertThat(Hazelcast.getAllHazelcastInstances()).isEmpty();
    assertThat(HazelcastClient.getAllHazelcastClients()).isEmpty();
  }

  @Test
  void membersThatStartAtOnceAndAClientMeet() throws IOException {
    String members =
        MemberAddresses.show(freeAddress()) + ", " + MemberAddresses.show(freeAddress());
    assertThat(
            Pes.start(
                "a",
                component::join,
                TestJob.of(0, 3).at(members, ""),
                TestJob.of(1, 3).at(members, ""),
                TestJob.of(2, 3).at(members, "")))
        .containsOnly("joined");
  }

  @Test
  void hazelcastRunsOnlyWhileThereIsANoticeAndOutlastsItsMember() throws IOException {
    String members = MemberAddresses.show(freeAddress());
    try (Rendezvous survivor = component.join(TestJob.of(1, 3).at(members, ""))) {
      assertThat(survivor.networkAddress()).as("loopback").isEmpty();
      survivor.joined();
      nothingOfHazelcastStillRuns();
      try (Rendezvous host = component.join(TestJob.of(0, 3).at(members, ""))) {
        host.joined();
        host.announce(Map.of("pe", "0"));
        Pes.await(() -> !Hazelcast.getAllHazelcastInstances().isEmpty());
        survivor.announce(Map.of("pe", "1"));
        Pes.await(() -> !HazelcastClient.getAllHazelcastClients().isEmpty());
      }
      try (Rendezvous again = component.join(TestJob.of(0, 3).at(members, ""))) {
        assertThat(again.exchange(Map.of())).isEmpty();
        assertThat(again.notices()).containsExactly(Map.of("pe", "1"));
        survivor.announce(Map.of());
        again.joined();
      }
      Pes.await(
          () ->
              Hazelcast.getAllHazelcastInstances().isEmpty()
                  && HazelcastClient.getAllHazelcastClients().isEmpty());
    }
  }

  @Test
  void aTaskThatAStoppedMemberRejectsDoesNotReachTheProgramsHandler() throws IOException {
    List<Throwable> uncaught = new ArrayList<>();
    Thread.UncaughtExceptionHandler before = Thread.getDefaultUncaughtExceptionHandler();
    Thread.setDefaultUncaughtExceptionHandler((_, thrown) -> uncaught.add(thrown));
    InetSocketAddress address = freeAddress();
    HazelcastInstance member = HazelcastInstances.member("test", address, List.of(address));
    Error other = new Error();
    try {
      Pes.await(() -> workers(member).findAny().isPresent());
      Thread worker = workers(member).findFirst().orElseThrow();
      for (Throwable thrown : List.of(new RejectedExecutionException(), other)) {
        worker.getUncaughtExceptionHandler().uncaughtException(worker, thrown);
      }
    } finally {
      Thread.setDefaultUncaughtExceptionHandler(before);
      member.getLifecycleService().terminate();
    }
    assertThat(uncaught).containsExactly(other);
  }

  @Test
  void aUsersClusterIsLeftCleanAndNothingInItIsDeserialized() throws IOException {
    InetSocketAddress address = freeAddress();
    HazelcastInstance cluster = HazelcastInstances.member("theirs", address, List.of(address));
    try {
      String map = "jshmem-" + UUID.nameUUIDFromBytes("test".getBytes(UTF_8));
      cluster.getMap(map).set("0/value", new Tripwire());
      cluster.getMap(map).set(new Tripwire(), "key");
      cluster.getMap(map).set(JoinSummary.KEY, new Tripwire());
      String members = MemberAddresses.show(address);
      assertThat(
              Pes.start(
                  "a",
                  component::join,
                  TestJob.of(0, 2).at(members, "theirs"),
                  TestJob.of(1, 2).at(members, "theirs")))
          .containsOnly("joined");
      assertThat(DESERIALIZED).isFalse();
      assertThat(cluster.getDistributedObjects()).isEmpty();

      assertThat(
              Pes.start("a", component::join, TestJob.of(0, 2).at(members, "theirs").impatient()))
          .allMatch(error -> error.startsWith("PEs [1]"));
      assertThat(cluster.getDistributedObjects()).isEmpty();
    } finally {
      cluster.getLifecycleService().terminate();
    }
  }

  @Test
  void aCallThatHangsIsGivenUpAndTheNextConnectsAnew() throws IOException {
    InetSocketAddress address = freeAddress();
    HazelcastInstance cluster = HazelcastInstances.member("theirs", address, List.of(address));
    try (SharedMap map =
        new HazelcastSharedMap(
            TestJob.of(0, 2).at(MemberAddresses.show(address), "theirs"), null)) {
      cluster.getMap("jshmem-" + UUID.nameUUIDFromBytes("test".getBytes(UTF_8))).lock("held");
      assertThat(map.putAndGetAll("held", "text")).isEmpty();
      assertThat(map.problem().orElseThrow()).contains("a call took over 15 s");
      assertThat(map.putAndGetAll("free", "text")).containsOnlyKeys("free");
    } finally {
      cluster.getLifecycleService().terminate();
    }
  }

  @Test
  void aClusterThatDoesNotAnswerIsNamed() throws IOException {
    String members = MemberAddresses.show(freeAddress());
    assertThat(
            Pes.start("a", component::join, TestJob.of(0, 2).at(members, "theirs").impatient())
                .getFirst())
        .contains("no Hazelcast member of the cluster 'theirs' answers at " + members);
  }

  @Test
  void whatIsMissingIsNamed() {
    assertThat(component.obstacle(TestJob.of(0, 2)).orElseThrow())
        .contains("set bootstrap.hazelcast.members");
    assertThat(component.obstacle(TestJob.of(0, 1).at("localhost", ""))).isPresent();
    assertThatThrownBy(() -> component.join(TestJob.of(0, 2).at("localhost", "").withSecret("")))
        .hasMessageContaining("needs job.secret");
    assertThatThrownBy(() -> component.join(TestJob.of(0, 2).at("", "theirs")))
        .hasMessageContaining("set bootstrap.hazelcast.members");
  }

  @Test
  void addressesAreReadAsPeopleTypeThem() {
    assertThat(MemberAddresses.parse(" Node1 ,10.0.0.5 : 80,, [FD00::5]:7 node1:5701"))
        .map(MemberAddresses::show)
        .containsExactly("node1:5701", "10.0.0.5:80", "[fd00::5]:7");
    for (String bad : List.of("a:0", "a:65536", "a:b", "0.0.0.0", "[::]", "10.0.0.*")) {
      assertThatThrownBy(() -> MemberAddresses.parse(bad))
          .isInstanceOf(IllegalArgumentException.class);
    }
  }

  private static InetSocketAddress freeAddress() throws IOException {
    try (Socket socket = new Socket()) {
      socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      return (InetSocketAddress) socket.getLocalSocketAddress();
    }
  }

  private static Stream<Thread> workers(HazelcastInstance member) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("hz." + member.getName() + ".cached"));
  }

  private record Tripwire() implements Serializable {
    private Object readResolve() {
      DESERIALIZED.set(true);
      return this;
    }
  }
}
