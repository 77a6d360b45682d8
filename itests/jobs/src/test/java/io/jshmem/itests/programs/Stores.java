package io.jshmem.itests.programs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Heap;
import io.jshmem.HeapExhaustedException;
import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.ShmemException;
import io.jshmem.SymmetricLongs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SortedSet;
import java.util.stream.IntStream;

/** Programs with named objects, most for a {@code memheap.path}; the first argument picks one. */
@SuppressWarnings("LockNotBeforeTry") // One is left held on purpose.
public final class Stores {
  private static final int KEPT = 20;

  private final Shmem shmem;
  private final Heap heap;
  private final int me;

  private Stores(Shmem shmem) {
    this.shmem = shmem;
    this.heap = shmem.heap();
    this.me = shmem.myPe();
  }

  public static void main(String[] args) throws Exception {
    try (Shmem shmem = Shmem.init()) {
      Stores program = new Stores(shmem);
      switch (args[0]) {
        case "visit" -> program.visit();
        case "stay" -> program.stay();
        case "many" -> program.many(Integer.parseInt(args[1]));
        case "late" -> program.late();
        case "churn" -> program.churn(Long.parseLong(args[1]));
        case "fill" -> program.fill();
        case "squeeze" -> program.squeeze(Path.of(args[1]));
        case "crash" -> program.crash();
        case "overtake" -> program.overtake();
        default -> throw new IllegalArgumentException(args[0]);
      }
    }
  }

  /** Counts this run on every PE, and leaves a lock held. */
  private void visit() {
    SymmetricLongs visits = heap.longs("visits", 2);
    visits.at((me + 1) % shmem.nPes()).add(1, 1);
    heap.doubles("größe \uD83D\uDE00", 1).local().put(0, 0.5 + me);
    shmem.barrierAll();
    if (me == 0) {
      assertThat(heap.lock("leader").tryLock()).as("the lock is free").isTrue();
      heap.force();
      System.out.println(
          IntStream.range(0, shmem.nPes()).mapToObj(pe -> visits.at(pe).get(1)).toList());
    }
  }

  private void stay() throws InterruptedException {
    System.out.println("started");
    Thread.currentThread().join();
  }

  private void many(int count) {
    for (int number = me; number < count; number += shmem.nPes()) {
      assertThat(heap.longs("name " + number, 1).at(0).swap(0, number + 1)).isIn(0L, number + 1L);
    }
    shmem.barrierAll();
    for (int number = 0; number < count; number++) {
      assertThat(heap.longs("name " + number, 1).at(0).get(0)).isEqualTo(number + 1);
    }
    if (me == 0) {
      System.out.println(heap.names().size());
    }
  }

  /** The last PE makes a name when all others have closed. */
  private void late() throws InterruptedException {
    if (me == shmem.nPes() - 1) {
      while (IntStream.range(0, me).anyMatch(shmem::isAccessible)) {
        Thread.sleep(10);
      }
      System.out.println(heap.longs("late", 100_000).at(0).fetchAdd(99_999, 1));
    }
  }

  private void fill() {
    if (me == 0) {
      System.out.println(
          assertThatThrownBy(() -> heap.bytes("large", 20 << 20))
              .isInstanceOf(HeapExhaustedException.class)
              .actual()
              .getMessage());
      heap.bytes("small", 2 << 20).at(1).put((2 << 20) - 1, (byte) 1);
      System.out.println(heap.names());
    }
  }

  /** Changes names while the store's disk is full and afterwards, or checks that run's result. */
  private void squeeze(Path filler) throws IOException {
    if (me != 0) {
      return;
    }
    if (heap.names().isEmpty()) {
      heap.bytes("zeros", 1 << 20);
      heap.longs("made", 1);
      try (OutputStream out = Files.newOutputStream(filler)) {
        assertThatThrownBy(() -> out.write(new byte[16 << 20])).isInstanceOf(IOException.class);
      }
      String name = "x".repeat(200);
      assertThatThrownBy(() -> IntStream.range(0, 100).forEach(n -> heap.longs(name + n, 1)))
          .isInstanceOf(ShmemException.class)
          .hasMessageContaining("cannot record");
      SortedSet<String> made = heap.names();
      assertThatThrownBy(() -> heap.remove(name + 0)).hasMessageContaining("cannot record");
      assertThat(heap.names()).isEqualTo(made);
      heap.longs(name + 0, 1).at(1).put(0, 7);
      Files.delete(filler);
      heap.longs("afterwards", 1);
      heap.longs("made", 1).at(1).put(0, made.size() + 1);
    }
    assertThat(heap.longs("made", 1).at(1).get(0)).isEqualTo(heap.names().size());
    System.out.println(heap.longs("x".repeat(200) + 0, 1).at(1).get(0));
  }

  /** Creates and writes an array while PE 1 is paused and kills both, or checks what that left. */
  private void overtake() throws IOException, InterruptedException {
    SymmetricLongs pids = heap.longs("pids", 1);
    boolean isFirstRun = pids.local().swap(0, ProcessHandle.current().pid()) == 0;
    shmem.barrierAll();
    if (me == 0 && isFirstRun) {
      long paused = pids.at(1).get(0);
      assertThat(new ProcessBuilder("sh", "-c", "kill -s STOP " + paused).start().waitFor())
          .isZero();
      heap.longs("new", 100_000).at(1).put(99_999, 42);
      ProcessHandle.of(paused).orElseThrow().destroyForcibly();
      Runtime.getRuntime().halt(0);
    }
    shmem.barrierAll();
    if (me == 1) {
      System.out.println(heap.names() + " " + heap.longs("new", 100_000).local().get(99_999));
    }
  }

  /** Leaves five arrays and files that were never forced. */
  private void crash() {
    IntStream.range(0, 5).forEach(number -> heap.longs("a" + number, 1).local().put(0, 42));
    shmem.barrierAll();
    Runtime.getRuntime().halt(0);
  }

  /**
   * Checks what the last run has left, and then for ever creates the next number, fills it, prints
   * it and removes an old one.
   *
   * @param acknowledged the last number that any run has printed
   */
  private void churn(long acknowledged) {
    SortedSet<String> names = heap.names();
    assertThat(shmem.world().reduce(Reduction.MIN, names.hashCode()))
        .isEqualTo(shmem.world().reduce(Reduction.MAX, names.hashCode()));
    long last = names.stream().mapToLong(Long::parseLong).max().orElse(0);
    assertThat(last).isBetween(acknowledged, acknowledged + 2);
    for (long number = Math.max(1, last - KEPT + 1); number <= last; number++) {
      assertThat(names).contains(Long.toString(number));
      long found = numbered(number).local().get(length(number) - 1);
      assertThat(found == number || (found == 0 && number > acknowledged))
          .as("%d holds %d", number, found)
          .isTrue();
    }
    shmem.barrierAll();
    if (me == shmem.nPes() - 1) {
      for (long number = acknowledged + 1; ; number++) {
        for (int pe = 0; pe < shmem.nPes(); pe++) {
          assertThat(numbered(number).at(pe).swap(length(number) - 1, number)).isIn(0L, number);
        }
        System.out.println(number);
        heap.remove(Long.toString(number - KEPT));
        if (number % 50 == 0) {
          heap.force();
        }
      }
    }
  }

  private SymmetricLongs numbered(long number) {
    return heap.longs(Long.toString(number), length(number));
  }

  private static long length(long number) {
    return 1 + number * 7919 % 20_000;
  }
}
