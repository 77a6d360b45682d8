package io.jshmem.itests.programs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Compare;
import io.jshmem.HeapExhaustedException;
import io.jshmem.Messages;
import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.SymmetricBytes;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import io.jshmem.Team;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Small programs for the launcher's tests; the first argument picks one. */
@SuppressWarnings({"LockNotBeforeTry", "MustBeClosedChecker"}) // A failure ends the process.
public final class Programs {
  private static int counter;

  private Programs() {}

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "rejoin" -> rejoin();
      case "one-skips-init" -> oneSkipsInit(Path.of(args[1]));
      case "never-closes" -> neverCloses();
      default -> {
        boolean last;
        try (Shmem shmem = Shmem.init()) {
          last = shmem.myPe() == shmem.nPes() - 1;
          run(args, shmem);
        }
        if (args[0].equals("exits")) {
          System.exit(last && args.length > 1 ? 5 : 0);
        }
      }
    }
  }

  private static void run(String[] args, Shmem shmem) throws Exception {
    int me = shmem.myPe();
    switch (args[0]) {
      case "chatter" -> chatter(me);
      case "unfinished" -> System.out.print("end of " + me);
      case "input" ->
          System.out.println(me + " read " + new String(System.in.readAllBytes(), UTF_8).strip());
      case "arguments" -> System.out.println(Arrays.toString(args) + System.getProperty("probe"));
      case "describe" ->
          System.out.println(
              me
                  + " of "
                  + shmem.nPes()
                  + " "
                  + shmem.components().selected("memheap")
                  + " "
                  + shmem.heap().size()
                  + " "
                  + shmem.world().reduce(Reduction.SUM, shmem.heap().longs(3).length()));
      case "statics" -> {
        counter += me;
        shmem.barrierAll();
        // From a thread of the common pool, which no PE has started.
        CompletableFuture.runAsync(
                () -> {
                  try (Shmem own = Shmem.init()) {
                    System.out.println(own.myPe() + " has " + counter);
                  }
                })
            .join();
      }
      case "exits" -> {
        Thread.sleep(200L * me);
        System.out.println("done " + me);
      }
      case "reenter" -> {
        SymmetricLock lock = shmem.heap().lock();
        lock.lock();
        System.out.println(
            assertThatThrownBy(lock::lock)
                .isInstanceOf(IllegalStateException.class)
                .actual()
                .getMessage());
        lock.unlock();
        assertThat(lock.isHeldByCurrentThread()).isFalse();
      }
      case "leaves-messages" -> leavesMessages(shmem);
      case "huge" -> huge(shmem);
      case "fill-folder" -> fillFolder(shmem);
      case "heap-file" -> heapFile(shmem);
      case "garbage" -> garbage(shmem);
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  private static void chatter(int me) {
    for (int line = 0; line < 2000; line++) {
      PrintStream stream = line % 10 == 0 ? System.err : System.out;
      stream.print(me + " ");
      stream.flush();
      stream.println(line + " " + "x".repeat(line % 500 == 1 ? 200_000 : 10));
    }
  }

  private static void rejoin() {
    for (int round = 0; round < 3; round++) {
      assertThat(Shmem.isInitialized()).isFalse();
      Shmem outer = Shmem.init();
      Shmem inner = Shmem.init();
      SymmetricLongs array = outer.heap().longs(1);
      outer.close();
      outer.close();
      assertThatThrownBy(outer::barrierAll).isInstanceOf(IllegalStateException.class);
      array.at(0).add(0, 1);
      inner.barrierAll();
      System.out.println(array.at(0).get(0));
      Team world = inner.world();
      Messages messages = inner.messages();
      MemorySegment segment = array.local().segment();
      CompletableFuture.runAsync(inner::close).join();
      for (Runnable use :
          List.<Runnable>of(
              () -> array.at(0).get(0),
              () -> segment.fill((byte) 1),
              world::sync,
              () -> messages.send(0, 0, MemorySegment.NULL),
              array::free)) {
        assertThatThrownBy(use::run).isInstanceOf(IllegalStateException.class);
      }
    }
  }

  private static void oneSkipsInit(Path claim) throws IOException {
    if (!claim.toFile().createNewFile()) {
      Shmem.init().close();
    }
  }

  /** PE 0 returns at once, and the others go on using its memory and each other. */
  private static void neverCloses() throws InterruptedException {
    Shmem shmem = Shmem.init();
    SymmetricLongs array = shmem.heap().longs(1);
    if (shmem.myPe() == 1) {
      while (shmem.isAccessible(0)) {
        Thread.sleep(10);
      }
      array.at(0).put(0, 5);
      Thread.sleep(400);
      array.at(2).put(0, array.at(0).get(0));
    } else if (shmem.myPe() == 2) {
      System.out.println(array.local().waitUntil(0, Compare.NE, 0));
    }
  }

  /** PE 0 sends more than a window and closes, and only then does PE 1 receive. */
  private static void leavesMessages(Shmem shmem) throws InterruptedException {
    long[] value = new long[1];
    while (shmem.myPe() == 1 && shmem.isAccessible(0)) {
      Thread.sleep(10);
    }
    for (int i = 0; i < 20_000; i++) {
      if (shmem.myPe() == 0) {
        shmem.messages().send(1, 0, new long[] {i}, 0, 1);
      } else {
        shmem.messages().receive(0, 0, value, 0, 1);
        assertThat(value[0]).isEqualTo(i);
      }
    }
    System.out.println("ok");
  }

  /** An array, a transfer and a message, each past 2 GiB. */
  private static void huge(Shmem shmem) {
    long length = (1L << 31) + 4096;
    SymmetricBytes array = shmem.heap().bytes(length);
    if (shmem.myPe() == 0) {
      array.local().put(length - 1, (byte) 7);
      array.at(1).put(0, array.local().segment());
    }
    shmem.barrierAll();
    assertThat(array.at(1).get(length - 1)).isEqualTo((byte) 7);
    shmem.barrierAll();
    try (Arena arena = Arena.ofConfined()) {
      if (shmem.myPe() == 0) {
        MemorySegment data = arena.allocate(length);
        data.set(JAVA_BYTE, length - 1, (byte) 9);
        shmem.messages().send(1, 0, data);
      } else {
        System.out.println(
            shmem.messages().receive(0, 0, array.local().segment()).bytes()
                + " "
                + array.local().get(length - 1));
      }
    }
  }

  private static void fillFolder(Shmem shmem) {
    try {
      shmem.heap().bytes(40 << 20).local().segment().fill((byte) 1);
      System.out.println("fits");
    } catch (HeapExhaustedException e) {
      shmem.heap().bytes(24 << 20).local().segment().fill((byte) 1);
      System.out.println(e.getMessage());
    }
  }

  private static void heapFile(Shmem shmem) throws IOException {
    shmem.barrierAll();
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      for (Path descriptor : descriptors.toList()) {
        if (Files.exists(descriptor)
            && Files.readSymbolicLink(descriptor).toString().contains(".heap")) {
          System.out.println(
              PosixFilePermissions.toString(Files.getPosixFilePermissions(descriptor))
                  + " "
                  + Files.readSymbolicLink(descriptor));
        }
      }
    }
  }

  /** Prints the fewest bytes that any round of 2,000 times each operation has allocated. */
  private static void garbage(Shmem shmem) {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    SymmetricLongs array = shmem.heap().longs(2);
    SymmetricLock lock = shmem.heap().lock();
    MemorySegment confined = Arena.ofConfined().allocate(100);
    long[] values = new long[2];
    int me = shmem.myPe();
    long fewest = Long.MAX_VALUE;
    for (int round = 0; round < 300 && shmem.world().reduce(Reduction.MAX, fewest) > 0; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 2000; i++) {
        array.at(1 - me).put(0, array.at(me).get(0) + array.at(0).fetchAdd(1, 1));
        shmem.barrierAll();
        lock.lock();
        lock.unlock();
        shmem.world().reduce(Reduction.SUM, i);
        shmem.messages().send(1 - me, i % 7, confined);
        shmem.messages().receive(i % 2 == 0 ? Messages.ANY_SOURCE : 1 - me, i % 7, confined);
        shmem.messages().send(1 - me, 0, values, 0, 1);
        shmem.messages().receive(1 - me, 0, values, 1, 1);
      }
      fewest = Math.min(fewest, (threads.getCurrentThreadAllocatedBytes() - before) / 2000);
    }
    System.out.println(fewest);
  }
}
