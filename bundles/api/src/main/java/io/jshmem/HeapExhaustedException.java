package io.jshmem;

/**
 * There is no room for an allocation, or in a replicated object. Every PE that asked gets it, and
 * the job can go on.
 */
public final class HeapExhaustedException extends ShmemException {
  /**
   * Creates one whose message says how much was requested, how much is free and which parameter to
   * raise.
   */
  public HeapExhaustedException(String message) {
    super(message);
  }
}
