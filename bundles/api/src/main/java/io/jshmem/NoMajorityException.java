package io.jshmem;

/**
 * This PE cannot reach a majority of its job's hosts, so it may not change shared state. The same
 * {@link Shmem} works again once the majority is reachable, unless the others have expelled this PE
 * meanwhile.
 */
public final class NoMajorityException extends ShmemException {
  /** Creates one with a message that says who is missing. */
  public NoMajorityException(String message) {
    super(message);
  }
}
