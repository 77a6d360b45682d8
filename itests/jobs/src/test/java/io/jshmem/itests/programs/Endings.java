package io.jshmem.itests.programs;

import io.jshmem.Compare;
import io.jshmem.Messages;
import io.jshmem.Shmem;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/**
 * Ends in the way that its first argument names, on the last PE, while the others wait in the way
 * of its second.
 */
public final class Endings {
  private Endings() {}

  public static void main(String[] args) throws InterruptedException {
    try (Shmem shmem = Shmem.init()) {
      SymmetricLongs flag = shmem.heap().longs(1);
      SymmetricLock lock = shmem.heap().lock();
      int last = shmem.nPes() - 1;
      if (shmem.myPe() == last) {
        lock.lock();
      }
      shmem.barrierAll();
      System.out.println(shmem.myPe() + " " + ProcessHandle.current().pid());
      shmem.barrierAll();
      if (shmem.myPe() == last) {
        end(args[0], shmem);
        return;
      }
      switch (args[1]) {
        case "barrier" -> shmem.barrierAll();
        case "outlive" -> shmem.membership().livingTeam().barrier();
        case "flag" -> flag.local().waitUntil(0, Compare.EQ, 1);
        case "lock" -> lock.lock();
        case "receive" -> shmem.messages().receive(last, 5, MemorySegment.NULL);
        case "receive-any" -> shmem.messages().receive(Messages.ANY_SOURCE, 5, MemorySegment.NULL);
        case "probe" -> shmem.messages().probe(last, 5);
        case "send" -> shmem.messages().sendSynchronous(last, 5, MemorySegment.NULL);
        default -> Thread.sleep(Duration.ofMinutes(5));
      }
    }
  }

  private static void end(String how, Shmem shmem) throws InterruptedException {
    switch (how) {
      case "throw" -> {
        // Open requests must not keep a failing PE in its close.
        var _ = shmem.messages().startSend(0, 0, new byte[1 << 20], 0, 1 << 20);
        throw new IllegalStateException("planted");
      }
      case "throw-in-thread" -> {
        Thread.ofPlatform().name("helper").start(() -> Integer.parseInt("planted"));
        Thread.sleep(Duration.ofMinutes(5));
      }
      case "exit-7" -> System.exit(7);
      case "exit-0" -> System.exit(0);
      case "halt-9" -> Runtime.getRuntime().halt(9);
      case "close-and-exit-3" -> {
        shmem.close();
        System.exit(3);
      }
      case "global-0" -> shmem.globalExit(0);
      case "global-42" -> shmem.globalExit(42);
      case "leave" -> shmem.close();
      default -> Thread.sleep(Duration.ofMinutes(5));
    }
  }
}
