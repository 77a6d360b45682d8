package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.programs.Stores;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * A job that creates and removes names is killed at random moments, and each next run checks the
 * store.
 */
final class KillIT {
  private static final int KILLS = Command.THOROUGH ? 100 : 10;

  @TempDir Path store;

  @Test
  @Timeout(value = 1, unit = TimeUnit.HOURS) // Each run of the job has its own limit.
  void afterEveryKillEachCreationIsWholeOrAbsent() throws InterruptedException {
    Random random = new Random(1);
    long acknowledged = 0;
    for (int kill = 0; kill < KILLS; kill++) {
      // Mostly as threads, which start sooner; as processes, the PEs stop at different moments.
      String options = kill % 10 == 0 ? "-n 2" : "-n 2 --threads";
      try (Command job =
          Command.job(options, Stores.class, "churn", Long.toString(acknowledged))
              .env("JSHMEM_MEMHEAP_PATH", store.toString())
              .start()) {
        // Every fifth dies while it starts or opens the store.
        if (kill % 5 == 1) {
          job.awaitChildren(1);
          Thread.sleep(random.nextInt(800));
        } else {
          job.awaitLines(1);
          Thread.sleep(random.nextInt(100));
        }
        job.handle().children().forEach(ProcessHandle::destroyForcibly);
        Command.Result result = job.finish();
        assertThat(result.failed(137)).doesNotContain("Assertion");
        acknowledged = result.out().lines().mapToLong(Long::parseLong).max().orElse(acknowledged);
      }
    }
    assertThat(acknowledged).isGreaterThan(KILLS / 4);
  }
}
