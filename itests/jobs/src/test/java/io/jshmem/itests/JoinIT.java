package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Shmem;
import io.jshmem.StartupException;
import io.jshmem.itests.programs.Joins;
import io.jshmem.itests.programs.Programs;
import io.jshmem.itests.programs.ScriptedPe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** How PEs come together, with no setting beyond those that the manual asks for. */
final class JoinIT {
  private final String name = "job-" + UUID.randomUUID();

  @Test
  void pesWithOwnTemporaryFoldersMeetSayWhomTheyAwaitAndReturnAfterACleaning() throws IOException {
    try (Command first = scripted(0);
        Command second = scripted(1);
        Command again = scripted(1)) {
      first.start().awaitError("PE 0: has waited 5 s for PEs [1] to join the job '" + name + "'");
      assertThat(second.start().awaitLines(1)).containsExactly("incarnation 0");
      Path rendezvousFile = rendezvousFileOf(first);
      Files.delete(rendezvousFile);
      second.signal("KILL");
      second.handle().onExit().join();

      assertThat(again.start().awaitLines(1)).containsExactly("incarnation 1");
      assertThat(Command.jshmem("top", name).finish().good())
          .contains("PE 0  running", "PE 1  running");
      Stream.of(first, again).forEach(pe -> pe.say("close"));
      Stream.of(first, again).forEach(pe -> pe.finish().succeeded());
      assertThat(rendezvousFile).doesNotExist();
    }
  }

  @Test
  void aPeThatNoLauncherStartedNeedsTheNameOfItsJob() {
    assertThat(
            Command.plain(List.of("job.size=2", "job.pe=0"), Programs.class, "describe")
                .finish()
                .failed(1))
        .contains("job.name is not set");
  }

  @Test
  void anInterruptedInitHarmsNeitherTheNextNorTheOtherPes() {
    assertThat(Command.job("-n 2", Joins.class).finish().good().lines())
        .containsExactly("joined every time", "joined every time");
  }

  @Test
  @Timeout(120)
  void aPeThatHasClosedWaitsOnlySoLongForTheOthersAndJoinsOnceTheyHave() {
    CountDownLatch refused = new CountDownLatch(1);
    Shmem.runThreads(
        2,
        Map.of("job.on-failure", "continue", "job.join-timeout", "3s"),
        shmem -> {
          if (shmem.myPe() == 0) {
            shmem.close();
            try {
              assertThatThrownBy(Shmem::init)
                  .isInstanceOf(StartupException.class)
                  .hasMessageContaining("PEs [1] did not close the job within 3000 ms");
            } finally {
              refused.countDown();
            }
          } else {
            refused.await();
            shmem.close();
          }
          try (Shmem next = Shmem.init()) {
            next.barrierAll();
          }
        });
  }

  private Command scripted(int pe) {
    return Command.plain(
        List.of("job.name=" + name, "job.size=2", "job.pe=" + pe, "job.on-failure=continue"),
        ScriptedPe.class);
  }

  private static Path rendezvousFileOf(Command pe) throws IOException {
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/" + pe.handle().pid() + "/fd"))) {
      return descriptors
          .map(descriptor -> Command.unchecked(() -> descriptor.toFile().getCanonicalFile()))
          .filter(file -> file.getName().endsWith(".rendezvous"))
          .findFirst()
          .orElseThrow()
          .toPath();
    }
  }
}
