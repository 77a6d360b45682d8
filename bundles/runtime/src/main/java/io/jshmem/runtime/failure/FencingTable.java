package io.jshmem.runtime.failure;

import io.jshmem.runtime.pe.Incarnation;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.route.Peer;

/**
 * Each PE's record of the incarnations that can write nothing more to its region. The others read
 * it there, and take a lock from the dead only once its home says so.
 */
public final class FencingTable {
  private final LocalPe pe;
  private final Peer own;
  private final long base;

  /**
   * Reserves the words, at the same offset on every PE. Those who failed before this PE joined have
   * never had its address.
   */
  public FencingTable(LocalPe pe) {
    this.pe = pe;
    this.own = pe.window(pe.job().pe());
    this.base = pe.reserve((long) Long.BYTES * pe.job().size());
    pe.members()
        .pes()
        .forEach(
            other -> {
              Incarnation life = pe.members().of(other);
              own.store(word(other), life.incarnation() + (life.hasFailed() ? 1L : 0L));
            });
  }

  /** Returns whether a PE has shut an incarnation of another out. Thread-safe. */
  public boolean holdAt(int where, int other, int incarnation) {
    return incarnation < pe.window(where).load(word(other));
  }

  /** Returns whether this PE has shut out all that another has. Thread-safe. */
  public boolean includeThoseAt(int where) {
    return pe.members()
        .pes()
        .filter(other -> other != pe.job().pe())
        .allMatch(other -> own.load(word(other)) >= pe.window(where).load(word(other)));
  }

  void add(int other, int incarnation) {
    pe.listeners().forEach(listener -> listener.onShutOut(other));
    own.publish(word(other), incarnation + 1L);
  }

  private long word(int other) {
    return base + (long) Long.BYTES * other;
  }
}
