package io.jshmem;

/**
 * There is no room for an allocation. Every PE that asked gets it, and the job can go on. As
 * thread-safe as any exception; nothing here blocks or is collective.
 */
public final class HeapExhaustedException extends ShmemException {
  /** Creates one whose message says what was asked, what is free and what to raise. */
  public HeapExhaustedException(String message) {
    super(message);
  }
}
