package io.jshmem.bootstrap.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class FileRendezvousTest {
  private static final Map<String, String> NOTICE = Map.of("member", "yes");

  @TempDir Path folder;
  @TempDir Path elsewhere;

  private final List<Rendezvous> opened = new ArrayList<>();

  @AfterEach
  void closeAll() {
    opened.forEach(Rendezvous::close);
  }

  @Test
  void aPeThatIsInterruptedAsItEntersLeavesNoFile() {
    assertThatThrownBy(
            () -> {
              Thread.currentThread().interrupt();
              try (var rendezvous = join(0, 2)) {
                rendezvous.exchange(Map.of());
              } finally {
                Thread.interrupted();
              }
            })
        .hasMessageContaining("interrupted while waiting for PEs [1]");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void theOthersWaitOnForAPeThatWithdraws() throws Exception {
    Rendezvous first = join(0, 3);
    Rendezvous withdrawing = join(1, 3);
    var infos = exchange(first);
    awaitWaitingFor(first, "PEs [2]");
    withdrawing.close();
    var others = exchange(join(2, 3));
    awaitWaitingFor(first, "PEs [1]");
    assertThat(join(1, 3).exchange(Map.of())).hasSize(3);
    assertThat(List.of(infos.get(), others.get())).allMatch(all -> all.size() == 3);
  }

  @Test
  void anInterruptThatComesWhenAllAreThereFailsNobody() throws Exception {
    Rendezvous first = join(0, 2);
    Rendezvous second = join(1, 2);
    var infos = exchange(first);
    Thread.currentThread().interrupt();
    try {
      assertThat(second.exchange(Map.of())).hasSize(2);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(infos.get()).hasSize(2);
  }

  @Test
  void aJobFormsAlthoughItsFolderIsRemovedWhileAPeWaits() throws Exception {
    var infos = exchange(join(0, 2));
    clean();
    assertThat(join(1, 2).exchange(Map.of())).hasSize(2);
    assertThat(infos.get()).hasSize(2);
  }

  @Test
  void aPeFindsItsRunningJobAfterEachCleaningAndNobodyIsTakenForDead() throws Exception {
    Rendezvous first = join(0, 3);
    Rendezvous slow = join(1, 3);
    first.announce(NOTICE);
    slow.announce(NOTICE);
    for (int cleanings = 0; cleanings < 3; cleanings++) {
      clean();
      first.refresh();
      assertThat(List.of(first.isAlive(1), slow.isAlive(0))).containsOnly(true);
      assertThat(first.notices()).containsExactly(NOTICE);
      try (Rendezvous returning = join(2, 3)) {
        assertThat(returning.exchange(Map.of())).isEmpty();
        returning.announce(Map.of("request", "2"));
        assertThat(slow.notices()).containsExactly(NOTICE, Map.of("request", "2"));
        assertThat(returning.notices()).containsExactly(NOTICE, NOTICE);
        assertThat(slow.isAlive(2)).isTrue();
      }
      assertThat(slow.isAlive(2)).isFalse();
    }
    closeAll();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void isAliveGivesTheLastAnswerWhileAnotherThreadUsesTheFile() throws Exception {
    Rendezvous first = join(0, 3);
    join(1, 3);
    join(2, 3).close();
    assertThat(first.isAlive(2)).isFalse();
    assertThat(isAliveWhileLocked(first, 1)).isTrue();
    assertThat(isAliveWhileLocked(first, 2)).isFalse();
  }

  @Test
  void aPeThatHasRejoinedIsNotTakenForDeadByAnOldAnswer() throws Exception {
    Rendezvous first = join(0, 2);
    first.announce(NOTICE);
    assertThat(first.isAlive(1)).isFalse();
    join(1, 2);
    assertThat(isAliveWhileLocked(first, 1)).isTrue();
  }

  @Test
  void isAliveDoesNotWaitForAMoveToANewFile() throws Exception {
    Rendezvous first = join(0, 3);
    first.announce(NOTICE);
    join(1, 3);
    clean();
    Job job = job(2, 3);
    Thread mover = Thread.ofPlatform().daemon().unstarted(first::refresh);
    try (RendezvousFile next =
        RendezvousFile.enter(FileLocator.in(job, folder), job, job.pe(), null)) {
      try (var _ = next.lockMembership()) {
        mover.start();
        while (mover.getState() != Thread.State.TIMED_WAITING) {
          Thread.sleep(1);
        }
        assertThat(isAliveOnVirtualThread(first, 1)).isTrue();
      }
      mover.join();
    }
  }

  @Test
  void withNoNoticeTheFileGoesOnceAPeHasJoined() throws Exception {
    var infos = exchange(join(0, 2));
    Rendezvous second = join(1, 2);
    second.exchange(Map.of());
    infos.get();
    second.joined();
    assertThat(folder).isEmptyDirectory();
    assertThat(second.isAlive(0)).isTrue();
  }

  @Test
  void aNoticeKeepsTheFileAndTheLastPeerInfo() throws Exception {
    FileLocator locator = FileLocator.in(job(1, 2), folder);
    try (RendezvousFile slow = RendezvousFile.enter(locator, job(1, 2), 1, null)) {
      slow.publish(1, Map.of());
      Rendezvous fast = join(0, 2);
      fast.exchange(Map.of("last", "info"));
      fast.announce(NOTICE);
      fast.joined();
      assertThat(slow.read(0, 1)).hasValue(Map.of("last", "info"));
    }
    Rendezvous rejoining = join(1, 2);
    assertThat(rejoining.exchange(Map.of())).isEmpty();
    assertThat(rejoining.notices()).containsExactly(NOTICE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"folder", "symbolic link", "hard link", "readable file"})
  void whatElseHasTheNameIsLeftAloneAndItsRemovalSplitsNoJob(String kind) throws Exception {
    Path name;
    try (var _ = join(0, 2);
        Stream<Path> files = Files.list(folder)) {
      name = files.findFirst().orElseThrow();
    }
    Path target = Files.createTempFile(elsewhere, "", "");
    switch (kind) {
      case "folder" -> Files.createDirectory(name);
      case "symbolic link" -> Files.createSymbolicLink(name, target);
      case "hard link" -> Files.createLink(name, target);
      default -> {
        target = Files.createFile(name);
        Files.setPosixFilePermissions(name, PosixFilePermissions.fromString("rw-r--r--"));
      }
    }
    var infos = exchange(join(0, 2));
    assertThat(target).isEmptyFile();
    Files.delete(name);
    assertThat(join(1, 2).exchange(Map.of())).hasSize(2);
    assertThat(infos.get()).hasSize(2);
    closeAll();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void pesMeetInTheSecondFolderWhereTheFirstIsMissing() throws IOException {
    Job job = job(0, 2);
    FileLocator locator = new FileLocator(job, List.of(elsewhere.resolve("none"), folder), "");
    assertThat(locator.findOrCreate().path()).hasParent(folder);
  }

  private Rendezvous join(int pe, int size) throws IOException {
    Job job = job(pe, size);
    opened.add(new FileRendezvous(job, FileLocator.in(job, folder)));
    return opened.getLast();
  }

  private static boolean isAliveWhileLocked(Rendezvous rendezvous, int pe) throws Exception {
    RendezvousFile.TESTING.lock();
    try {
      synchronized (rendezvous) {
        return isAliveOnVirtualThread(rendezvous, pe);
      }
    } finally {
      RendezvousFile.TESTING.unlock();
    }
  }

  private static boolean isAliveOnVirtualThread(Rendezvous rendezvous, int pe) throws Exception {
    return CompletableFuture.supplyAsync(() -> rendezvous.isAlive(pe), Thread::startVirtualThread)
        .get(10, TimeUnit.SECONDS);
  }

  private void clean() throws IOException {
    Files.move(folder, Files.createTempDirectory(elsewhere, "").resolve("removed"));
  }

  private static CompletableFuture<List<Map<String, String>>> exchange(Rendezvous rendezvous) {
    return CompletableFuture.supplyAsync(
        () -> rendezvous.exchange(Map.of()), Thread.ofPlatform().daemon()::start);
  }

  private static void awaitWaitingFor(Rendezvous rendezvous, String pes)
      throws InterruptedException {
    while (!rendezvous.awaited().orElse("").startsWith(pes)) {
      Thread.sleep(1);
    }
  }

  private static Job job(int pe, int size) {
    Map<String, Object> answers =
        Map.ofEntries(
            Map.entry("name", "shop"),
            Map.entry("pe", pe),
            Map.entry("size", size),
            Map.entry("isOpen", false),
            Map.entry("joinTimeout", Duration.ofSeconds(30)));
    return (Job)
        Proxy.newProxyInstance(
            Job.class.getClassLoader(),
            new Class<?>[] {Job.class},
            (_, method, _) -> answers.get(method.getName()));
  }
}
