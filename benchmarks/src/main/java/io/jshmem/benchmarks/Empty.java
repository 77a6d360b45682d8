package io.jshmem.benchmarks;

import io.jshmem.Shmem;

/** Starts and ends, and does nothing else. */
public final class Empty {
  private Empty() {}

  public static void main(String[] args) {
    Shmem.init().close();
  }
}
