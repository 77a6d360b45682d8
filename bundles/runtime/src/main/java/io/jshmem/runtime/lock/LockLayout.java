package io.jshmem.runtime.lock;

import io.jshmem.runtime.memory.PrivateLayout;

/**
 * The runtime's words of one lock, which have the same offsets on every PE and start as zero. A
 * {@link LockRecoveryState} follows them if the job survives deaths, and then the component's
 * bytes.
 */
record LockLayout(long start) {
  static final long HEADER_BYTES = PrivateLayout.ALIGNMENT;

  /** On each PE: whether it waits for the lock or holds it; see {@link LockUsers}. */
  long intent() {
    return start;
  }

  /** On each PE: 1 + the epoch in which it waits for the lock or holds it, or else 0. */
  long epochInUse() {
    return start + 8;
  }

  /** On the home: the next fencing token. */
  long nextToken() {
    return start + 16;
  }

  /** On each PE: nonzero if it was the last holder at a home that failed, and has released. */
  long releasedWithoutHome() {
    return start + 24;
  }

  long afterHeader() {
    return start + HEADER_BYTES;
  }
}
