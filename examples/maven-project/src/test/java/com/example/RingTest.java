package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.jshmem.Shmem;
import io.jshmem.SymmetricLongs;
import org.junit.jupiter.api.Test;

final class RingTest {
  @Test
  void eachPeHearsFromTheOneBefore() {
    Shmem.runThreads(
        4,
        shmem -> {
          SymmetricLongs inbox = shmem.heap().longs(1);
          inbox.at((shmem.myPe() + 1) % 4).put(0, 100 + shmem.myPe());
          shmem.barrierAll();
          assertEquals(100 + (shmem.myPe() + 3) % 4, inbox.local().get(0));
        });
  }
}
