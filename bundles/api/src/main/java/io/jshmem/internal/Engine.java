package io.jshmem.internal;

import io.jshmem.Shmem;

/** The service through which whoever embeds the OSGi framework reaches the runtime. Thread-safe. */
public interface Engine {
  /**
   * The framework property that tells the runtime to wait for its embedder, and not join by itself.
   */
  String EMBEDDED = "io.jshmem.embedded";

  /** Returns a PE that has not joined yet. */
  Seat seat(Host host);

  /** Returns the text of {@code jshmem info}. */
  String describe(Host host);

  /** One PE, through any number of inits and closes. */
  interface Seat extends ShmemProvider {
    /**
     * Leaves the job, however many inits are still open, and blocks while others need its memory.
     */
    void leave();

    /** Joins, and returns a handle that cannot be closed: the PE stays until it leaves. */
    Shmem initForGuests();

    /** Leaves the job, and stops serving its memory to the PEs that have not. */
    void leaveAtOnce();
  }
}
