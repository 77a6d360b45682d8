package io.jshmem.itests.rdma;

import io.jshmem.Shmem;
import io.jshmem.SymmetricBytes;
import io.jshmem.SymmetricLongs;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** Puts and gets that must complete while the target's process is stopped. */
public final class StoppedTarget {
  private StoppedTarget() {}

  /** Runs on two processes, and prints how much memory PE 0 has pinned. Takes the largest size. */
  public static void main(String[] args) throws IOException, InterruptedException {
    try (Shmem shmem = Shmem.init()) {
      run(shmem, Integer.parseInt(args[0]));
    }
  }

  private static void run(Shmem shmem, int largest) throws IOException, InterruptedException {
    SymmetricBytes remote = shmem.heap().bytes(largest + 3L);
    SymmetricBytes own = shmem.heap().bytes(2L * largest);
    long target = shmem.world().broadcast(1, ProcessHandle.current().pid());
    if (shmem.myPe() == 0) {
      signal("STOP", target);
      while (!status(target, "State").startsWith("T")) {
        Thread.sleep(10);
      }
      Random random = new Random(1);
      for (int size : new int[] {1, 8, 4096, 40_000, largest}) {
        MemorySegment heap = own.local().segment();
        MemorySegment global = Arena.global().allocate(2L * size);
        MemorySegment auto = Arena.ofAuto().allocate(2L * size);
        for (MemorySegment buffer :
            List.of(MemorySegment.ofArray(new byte[2 * size]), heap, heap, global, auto)) {
          byte[] bytes = new byte[size];
          random.nextBytes(bytes);
          MemorySegment sent = buffer.asSlice(0, size).copyFrom(MemorySegment.ofArray(bytes));
          MemorySegment back = buffer.asSlice(size, size);
          remote.at(1).put(3, sent);
          shmem.quiet();
          remote.at(1).get(3, back);
          requireSame(MemorySegment.ofArray(bytes), back);
          remote.at(1).startPut(0, sent);
          shmem.quiet();
          remote.at(1).startGet(0, back.fill((byte) 0));
          shmem.quiet();
          requireSame(MemorySegment.ofArray(bytes), back);
        }
      }
      System.out.println(
          "done in state "
              + status(target, "State")
              + ", pinned "
              + status(ProcessHandle.current().pid(), "VmPin"));
      putFromBuffersThatComeAndGo(shmem, remote, largest);
      signal("CONT", target);
    }
    shmem.barrierAll();
    remote.free();
    own.free();
    // More than an ordinary limit lets a PE pin, which must work all the same.
    SymmetricLongs large = shmem.heap().longs(1 << 20);
    large.at(1 - shmem.myPe()).put(large.length() - 1, 42);
    shmem.barrierAll();
    if (large.local().get(large.length() - 1) != 42) {
      throw new AssertionError("a put beyond the limit was lost");
    }
  }

  /** Each buffer is likely to get the address of the last, whose registration must be gone. */
  private static void putFromBuffersThatComeAndGo(Shmem shmem, SymmetricBytes remote, int size)
      throws IOException {
    MemorySegment back = MemorySegment.ofArray(new byte[size]);
    long before = pinnedBytes();
    for (int round = 1; round <= 4; round++) {
      try (Arena arena = Arena.ofShared()) {
        MemorySegment sent = arena.allocate(40 << 20).asSlice(0, size).fill((byte) round);
        remote.at(1).startPut(0, sent);
        shmem.quiet();
        remote.at(1).put(0, sent);
        shmem.quiet();
        remote.at(1).get(0, back);
        requireSame(sent, back);
        if (pinnedBytes() - before >= size) {
          throw new AssertionError("a buffer is still pinned after its put");
        }
      }
    }
  }

  private static long pinnedBytes() throws IOException {
    return 1024 * Long.parseLong(status(ProcessHandle.current().pid(), "VmPin").replace(" kB", ""));
  }

  private static void requireSame(MemorySegment expected, MemorySegment actual) {
    if (expected.mismatch(actual) >= 0) {
      throw new AssertionError(
          "byte " + expected.mismatch(actual) + " of " + expected.byteSize() + " is wrong");
    }
  }

  private static void signal(String name, long pid) throws IOException, InterruptedException {
    if (new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid).start().waitFor() != 0) {
      throw new AssertionError("no " + name + " for " + pid);
    }
  }

  private static String status(long pid, String field) throws IOException {
    return Files.readAllLines(Path.of("/proc/" + pid + "/status")).stream()
        .filter(line -> line.startsWith(field + ":"))
        .map(line -> line.substring(field.length() + 1).strip())
        .findFirst()
        .orElseThrow();
  }
}
