package io.jshmem;

/**
 * This PE cannot reach a majority of its job's hosts, and so changes nothing that is shared. The
 * same {@link Shmem} works again once it can, unless the others have gone on without it. As
 * thread-safe as any exception; nothing here blocks or is collective.
 */
public final class NoMajorityException extends ShmemException {
  /** Creates one with a message that says who is missing. */
  public NoMajorityException(String message) {
    super(message);
  }
}
