package io.jshmem.itests.programs;

import io.jshmem.Compare;
import io.jshmem.Shmem;
import io.jshmem.SymmetricBytes;
import java.lang.foreign.MemorySegment;

/** Frees an array and reuses its memory while another thread is inside a put from it. */
public final class FreedSource {
  /** So much that the call has to wait for the network. */
  private static final int BYTES = 100 << 20;

  private FreedSource() {}

  public static void main(String[] args) throws InterruptedException {
    try (Shmem shmem = Shmem.init()) {
      SymmetricBytes target = shmem.heap().bytes(BYTES);
      SymmetricBytes array = shmem.heap().bytes(BYTES);
      MemorySegment source = array.local().segment().fill((byte) 7);
      shmem.barrierAll();
      Thread sender = Thread.ofPlatform().unstarted(() -> target.at(1).startPut(0, source));
      if (shmem.myPe() == 0) {
        sender.start();
      } else {
        target.local().waitUntil(0, Compare.EQ, (byte) 7);
      }
      array.free();
      shmem.heap().bytes(BYTES).local().segment().fill((byte) 9);
      sender.join();
      shmem.barrierAll();
      if (shmem.myPe() == 1) {
        MemorySegment expected = MemorySegment.ofArray(new byte[BYTES]).fill((byte) 7);
        System.out.println("first wrong byte: " + target.local().segment().mismatch(expected));
      }
    }
  }
}
