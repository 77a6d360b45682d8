package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Shmem;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** While the other PEs ask for one change after another, the leader and a member get their turn. */
final class FairnessIT {
  private static final int PES = 4;

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void namesAreMadeListedAndRemovedAmidSets(int pe) {
    amid(
        FairnessIT::set,
        pe,
        shmem -> {
          for (int round = 0; round < 5; round++) {
            shmem.heap().longs("name", 40_000);
            assertThat(shmem.heap().names()).containsExactly("name");
            assertThat(shmem.heap().remove("name")).isTrue();
          }
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void aSetEndsAmidChangesOfNames(int pe) {
    amid(FairnessIT::makeAndRemove, pe, FairnessIT::set);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void aPeLeavesAmidSets(int pe) {
    amid(FairnessIT::set, pe, Shmem::close);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void aPeLeavesAmidBoth(int pe) {
    amid(
        shmem -> {
          if (shmem.myPe() == 1) {
            makeAndRemove(shmem);
          } else {
            set(shmem);
          }
        },
        pe,
        Shmem::close);
  }

  private static void set(Shmem shmem) {
    shmem.components().set("spml", "shm");
  }

  private static void makeAndRemove(Shmem shmem) {
    shmem.heap().longs("of " + shmem.myPe(), 1);
    shmem.heap().remove("of " + shmem.myPe());
  }

  /** The others repeat their call until one PE has done its work, or give up on it. */
  private static void amid(Consumer<Shmem> call, int pe, Consumer<Shmem> work) {
    CountDownLatch underWay = new CountDownLatch(PES - 1);
    AtomicBoolean done = new AtomicBoolean();
    Instant deadline = Instant.now().plusSeconds(30);
    Shmem.runThreads(
        PES,
        Map.of("spml", "shm"),
        shmem -> {
          if (shmem.myPe() == pe) {
            underWay.await();
            work.accept(shmem);
            done.set(true);
            return;
          }
          while (!done.get() && Instant.now().isBefore(deadline)) {
            call.accept(shmem);
            underWay.countDown();
          }
          assertThat(done).as("PE %d has had its turn", pe).isTrue();
        });
  }
}
