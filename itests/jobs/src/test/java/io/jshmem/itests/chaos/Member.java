package io.jshmem.itests.chaos;

import io.jshmem.Shmem;

/** One incarnation of a PE. */
record Member(int pe, int incarnation) {
  static Member of(Shmem shmem) {
    return new Member(shmem.myPe(), shmem.membership().incarnation(shmem.myPe()));
  }

  static Member decode(int code) {
    return new Member((code & 0xff) - 1, code >> 8);
  }

  /** Returns a positive number. */
  int encode() {
    return incarnation << 8 | (pe + 1);
  }
}
