package io.jshmem;

/**
 * The thread was interrupted while it waited. Its interrupt flag is still set. As thread-safe as
 * any exception; nothing here blocks or is collective.
 */
public final class WaitInterruptedException extends ShmemException {
  /** Creates one whose message says what the thread waited for. */
  public WaitInterruptedException(String message) {
    super(message);
  }
}
